"""Measuring the recordings that the warehouse has not met before."""

import shutil
import time
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from joblib import Parallel, cpu_count, delayed

from isophone.ingest.local_files import LocalFiles
from isophone.ingest.measuring import measure_file
from isophone.ingest.progress import progress_bar
from isophone.ingest.scratch import Scratch

SAVE_EVERY_S = 10
MOST_WORKERS = 8
# Decoding holds the GIL between frames, so threads only slow it. Processes must repay their start.
PROCESSES_FROM = 150
# So many recordings' samples wait on disk for the encoder: 3 GB of sentences, and 19 GB at most.
MOST_KEPT = 10_000
KEEP_FREE = 25 * 2**30

# A file that could not be opened may be back next time, so that finding is not final.
UNMEASURED = """
    with recordings as (
        select distinct on (recording_id) *
        from incoming
        anti join (
            from raw.measurements where not coalesce(starts_with(problem, 'missing'), false)
        ) using (recording_id)
        where recording_id is not null
    )
    select
        path, container,
        list({'id': recording_id, 'start_s': start_s, 'end_s': end_s} order by start_s) as parts
    from recordings
    group by path, container
"""


def measure_new(scratch: Scratch, files: LocalFiles, keep_samples: bool) -> None:
    with scratch.reading() as con:
        total = scratch.save(con, "unmeasured", UNMEASURED)
    if not total:
        return
    files.fetch("from unmeasured")
    room = MOST_KEPT if keep_samples and shutil.disk_usage(scratch.folder).free > KEEP_FREE else 0
    workers = min(cpu_count(), MOST_WORKERS) if total >= PROCESSES_FROM else 1
    held: list[dict[str, Any]] = []
    saved_at = time.monotonic()
    with progress_bar("Measuring", total, "files") as bar:
        for rows in Parallel(workers, return_as="generator")(_jobs(scratch, files, room)):
            held.extend(rows)
            bar.update()
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                _save(scratch, held)
                held, saved_at = [], time.monotonic()
    if held:
        _save(scratch, held)


def _jobs(scratch: Scratch, files: LocalFiles, room: int) -> Iterator[Any]:
    for job in scratch.rows("unmeasured"):
        for part in job["parts"]:
            room -= 1
            part["keep_in"] = files.samples_file(part["id"]) if room >= 0 else None
        yield delayed(measure_file)(files[job["path"]], job["parts"])


def _save(scratch: Scratch, rows: list[dict[str, Any]]) -> None:
    with scratch.writing() as con:
        con.register("measured", pa.Table.from_pylist(rows))
        con.execute(
            "delete from raw.measurements where recording_id in (select recording_id from measured)"
        )
        con.execute("insert into raw.measurements by name from measured")
