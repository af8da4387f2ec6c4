"""Naming the listed files by their bytes. Only those that have changed are read.

A file's stamp is its size and times. While the stamp stays the same, so does its stored hash.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from stat import S_ISREG

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import counted, notify, progress_bar
from isophone.base.sql import scalar
from isophone.ingest.problems import NO_SUCH_FILE
from isophone.ingest.spans import source_id
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.clips import store_hashes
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
