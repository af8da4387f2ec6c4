"""Measuring the recordings that the warehouse has not met before."""

import shutil
import time
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from joblib import Parallel, cpu_count, delayed

from isophone.base.progress import progress_bar
from isophone.ingest.audio.measuring import measure_file
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.clips import store_measurements
from isophone.ingest.store.workspace import Workspace, WorkTable

SAVE_EVERY_S = 10
MOST_WORKERS = 8
# Decoding holds the GIL between frames, so threads only slow it. Processes must repay their start.
PROCESSES_FROM = 150
# So many recordings' samples wait on disk for the encoder: 3 GB of sentences, and 19 GB at most.
MOST_KEPT = 10_000
KEEP_FREE = 25 * 2**30

# A file that could not be opened may be back next time, so that finding is not final. Nor is a
# measurement from format 1, which has no `is_mended`.
UNMEASURED = """
    with recordings as (
        select distinct on (recording_id) *
        from incoming
        anti join (
            from raw.measurements
            where is_mended is not null and not coalesce(starts_with(problem, 'missing'), false)
        ) using (recording_id)
        where is_sampled and recording_id is not null
    )
    select
        path, container,
        list(
            {'id': recording_id, 'start_s': start_s, 'end_s': end_s, 'channel': channel}
            order by start_s
        ) as parts
    from recordings
    group by path, container
"""


def measure_recordings(
    work: Workspace, incoming: WorkTable, files: LocalFiles, keep_samples: bool
) -> None:
    """Fill raw.measurements. With `keep_samples`, decoded audio waits on disk for the encoder."""
    with work.reading(incoming=incoming) as con:
        unmeasured = work.save(con, UNMEASURED)
    if not unmeasured.n_rows:
        return
    files.fetch(unmeasured)
    room = MOST_KEPT if keep_samples and shutil.disk_usage(work.folder).free > KEEP_FREE else 0
    workers = min(cpu_count(), MOST_WORKERS) if unmeasured.n_rows >= PROCESSES_FROM else 1
    held: list[dict[str, Any]] = []
    saved_at = time.monotonic()
    with progress_bar("Measuring", unmeasured.n_rows, "files") as bar:
        for rows in Parallel(workers, return_as="generator")(_jobs(unmeasured, files, room)):
            held.extend(rows)
            bar.update()
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                _save(work, held)
                held, saved_at = [], time.monotonic()
    if held:
        _save(work, held)


def _jobs(unmeasured: WorkTable, files: LocalFiles, room: int) -> Iterator[Any]:
    for job in unmeasured.rows():
        for part in job["parts"]:
            room -= 1
            part["keep_in"] = files.samples_file(part["id"]) if room >= 0 else None
        yield delayed(measure_file)(files[job["path"]], job["parts"])


def _save(work: Workspace, rows: list[dict[str, Any]]) -> None:
    with work.writing() as con:
        store_measurements(con, pa.Table.from_pylist(rows))
