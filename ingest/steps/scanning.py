"""The first read of the listed files: hash those that changed, then measure those that are new.

A file's stamp is its size and times. While the stamp stays the same, so does its stored hash.
"""

import os
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from stat import S_ISREG
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from joblib import Parallel, cpu_count, delayed

from isophone.base.progress import counted, notify, progress_bar
from isophone.base.sql import scalar
from isophone.ingest.audio.measuring import measure_file
from isophone.ingest.problems import MISSING, NO_SUCH_FILE, kind_of
from isophone.ingest.spans import source_id
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.clips import store_hashes, store_measurements
from isophone.ingest.store.sources import Role
from isophone.ingest.store.workspace import Workspace, WorkTable

STAMPS = pa.schema([(name, pa.string()) for name in ("path", "container", "stamp", "problem")])
FAILURES = pa.schema([("path", pa.string()), ("problem", pa.string())])

# The recording id is `content_id` of one span. A file that has gone since it was ingested keeps
# its identity, so that an unplugged drive costs no stored clips. A row outside the sample is passed
# on only if it is already stored, so that it takes its new labels and does not pass for unlisted.
IDENTIFIED = """
    with
    faults as (
        select path, problem from stamps
        where problem != $missing
            or (problem = $missing and path not in (select path from raw.files))
        union all from unreadable
    ),
    sourced as (
        select
            listing.* exclude (problem),
            coalesce(listing.problem, faults.problem) as problem,
            if(coalesce(listing.problem, faults.problem) is null, source_id, null) as source_id
        from listing
        left join faults using (path)
        left join raw.files using (path)
        where is_sampled or ($role = 'reference' and source_id is not null)
    ),
    identified as (
        select
            *,
            if(source_id is null, null, left(sha256(concat(
                source_id, ':', round(coalesce(start_s, 0) * 1000)::bigint,
                ':', round(end_s * 1000)::bigint, ':' || channel
            )), 32)) as recording_id,
            null::double as stated_duration_s
        from sourced
    )
    from identified
    where is_sampled or recording_id in (
        select recording_id from raw.recordings where role = 'reference'
    )
"""

SAVE_EVERY_S = 10
MOST_WORKERS = 8
# Decoding holds the GIL, so it runs in processes. They are worth starting from this many files on.
PROCESSES_FROM = 150
# The decoded samples of this many recordings are kept on disk, to spare the encoder a second
# decode. That takes 3 GB for sentences, and 19 GB at most.
MOST_KEPT = 10_000
KEEP_FREE = 25 * 2**30

# The recordings to measure, by file: new ones, those whose file could not be opened last time, and
# those measured in format 1, which has no `is_mended`.
UNMEASURED = f"""
    with recordings as (
        select distinct on (recording_id) *
        from incoming
        anti join (
            from raw.measurements
            where is_mended is not null and {kind_of("problem")} != '{MISSING}'
        ) using (recording_id)
        where is_sampled and recording_id is not null
    )
    select
        path, container,
        list(
            struct_pack(id := recording_id, start_s, end_s, channel)
            order by start_s
        ) as parts
    from recordings
    group by path, container
"""


def identify_recordings(
    work: Workspace, listing: WorkTable, files: LocalFiles, role: Role
) -> WorkTable:
    """The listed rows, each with a `source_id` and `recording_id`, or else a `problem`."""
    with work.in_memory(listing=listing) as con:
        paths = work.save(
            con, "select distinct path, container from listing where is_sampled and problem is null"
        )
    stamps = work.write(STAMPS, map(_stamped, paths.batches()))
    with work.reading(stamps=stamps) as con:
        changed = work.save(
            con, "from stamps anti join raw.files using (path, stamp) where problem is null"
        )
    files.fetch(changed)
    unreadable = work.write(FAILURES, _hash_files(work, changed, files))
    with work.reading(listing=listing, stamps=stamps, unreadable=unreadable) as con:
        _report_missing(con)
        return work.save(con, IDENTIFIED, missing=NO_SUCH_FILE, role=role)


def _report_missing(con: Connection) -> None:
    query = "select count(*) from stamps semi join raw.files using (path) where problem = ?"
    if gone := scalar(con, query, [NO_SUCH_FILE]):
        notify(
            f"{counted(gone, 'file')} ingested earlier cannot be found; the stored clips are kept."
        )


def _stamped(paths: pa.RecordBatch) -> pa.RecordBatch:
    rows = zip(paths["path"].to_pylist(), paths["container"].to_pylist(), strict=True)
    stamps, problems = zip(*(_stamp(container or path) for path, container in rows), strict=True)
    return pa.record_batch([*paths.columns, stamps, problems], schema=STAMPS)


def _stamp(file: str) -> tuple[str | None, str | None]:
    """A file's size and times, or why it cannot be used."""
    try:
        status = os.stat(file)  # noqa: PTH116 - a million Path objects would take seconds
    except (OSError, ValueError) as error:
        return None, _problem(error)
    if not S_ISREG(status.st_mode):
        return None, "undecodable: not a file"
    if not status.st_size:
        return None, "empty: the file has no bytes"
    # The change time catches an edit whose modification time was put back, as `cp -p` does.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}", None


def _hash_files(work: Workspace, changed: WorkTable, files: LocalFiles) -> Iterator[pa.RecordBatch]:
    """Store the hashes, and give the files that could not be read."""
    with progress_bar("Hashing", changed.n_rows, "files") as bar, ThreadPoolExecutor(4) as pool:
        for batch in changed.batches(5000):
            results = []
            for result in pool.map(_hash, (files[path] for path in batch["path"].to_pylist())):
                results.append(result)
                bar.update()
            ids, problems = (pa.array(column, pa.string()) for column in zip(*results, strict=True))
            with work.writing() as con:
                store_hashes(con, pa.table(batch).append_column("source_id", ids))
            yield pa.record_batch([batch["path"], problems], FAILURES).filter(problems.is_valid())


def _hash(file: str) -> tuple[str | None, str | None]:
    try:
        return source_id(file), None
    except OSError as error:
        return None, _problem(error)


def _problem(error: OSError | ValueError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError | ValueError):
        return NO_SUCH_FILE
    return f"unreadable: {error.strerror}"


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
    workers = decoding_workers(unmeasured.n_rows)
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


def decoding_workers(n_files: int) -> int:
    return min(cpu_count(), MOST_WORKERS) if n_files >= PROCESSES_FROM else 1


def _jobs(unmeasured: WorkTable, files: LocalFiles, room: int) -> Iterator[Any]:
    for job in unmeasured.rows():
        for part in job["parts"]:
            room -= 1
            part["keep_in"] = files.samples_file(part["id"]) if room >= 0 else None
        yield delayed(measure_file)(files[job["path"]], job["parts"])


def _save(work: Workspace, rows: list[dict[str, Any]]) -> None:
    with work.writing() as con:
        store_measurements(con, pa.Table.from_pylist(rows))
