"""Storing embedded batches: each is saved to disk at once, and to the warehouse when it is free."""

import json
import os
import time
from collections import ChainMap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection as Connection
from more_itertools import chunked, map_reduce

from isophone.base.errors import WarehouseBusyError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.ingest.store.clips import store_acoustics, store_measurements
from isophone.ingest.store.connection import mark_changed, writing

if TYPE_CHECKING:
    from isophone.ingest.encoders.embedder import EmbeddedBatch

# Closing the warehouse rewrites its last row group, which gets slower as it fills. Waiting this
# many times as long as the last write took keeps the cost and the lock to a small share of the run.
WAIT_PER_WRITE_TIME = 100
FINDINGS = ("failures", "measurements", "acoustics")  # kept as JSON, beside the vectors
NO_VECTORS = pa.table({"clip_id": pa.array([], pa.string())})


class Spool:
    """Finished batches wait here, on disk, until the warehouse can be written."""

    def __init__(self, db: Path) -> None:
        self._db = db
        self._folder = db.with_name(f"{db.name}.pending")
        self._next_write = 0.0
        self._warned = False

    def add(self, fingerprint: str, batch: "EmbeddedBatch", drafts: Path) -> None:
        """The batch is written in `drafts` first, so that none is ever half there."""
        draft = drafts / "batch"
        found = {name: json.dumps(getattr(batch.decoded, name)) for name in FINDINGS}
        table = (batch.table or NO_VECTORS).replace_schema_metadata(
            {"fingerprint": fingerprint, **found}
        )
        with draft.open("wb") as stream:
            pq.write_table(table, stream, use_dictionary=False, compression="none")
            stream.flush()
            os.fsync(stream.fileno())
        self._folder.mkdir(exist_ok=True)
        draft.rename(self._folder / f"{time.time_ns()}-{uuid4().hex}.parquet")
        if time.monotonic() >= self._next_write:
            self._try_to_drain()

    def drain(self, wait_s: float | None = None) -> None:
        """Move every waiting batch into the warehouse. Storing one twice does no harm."""
        for files in chunked(sorted(self._folder.glob("*.parquet")), 100):
            with writing(self._db, wait_s) as con:
                _store(con, [pq.ParquetFile(file).read() for file in files if file.exists()])
            for file in files:
                file.unlink(missing_ok=True)

    def close(self) -> None:
        self.drain()
        with suppress(OSError):
            self._folder.rmdir()

    def _try_to_drain(self) -> None:
        started = time.monotonic()
        try:
            self.drain(wait_s=0)
        except WarehouseBusyError as error:
            if not self._warned:
                notify(f"{error.holder}. Embedding goes on; results wait in {self._folder}.")
            self._warned = True
        self._next_write = time.monotonic() + WAIT_PER_WRITE_TIME * (time.monotonic() - started)


def _store(con: Connection, batches: list[pa.Table]) -> None:
    """All at once, since each statement scans a table that may hold millions of rows."""
    # Measurements go first, as one that corrects an earlier one deletes the old vectors.
    for name, store in (("measurements", store_measurements), ("acoustics", store_acoustics)):
        if rows := [row for batch in batches for row in _finding(batch, name) or ()]:
            store(con, pa.Table.from_pylist(rows))
    by_encoder = map_reduce(batches, lambda batch: batch.schema.metadata[b"fingerprint"].decode())
    for fingerprint, own in by_encoder.items():
        query = "select encoder from raw.encoders where fingerprint = ?"
        # There is none for a batch left by a warehouse of the same name that has been deleted.
        if encoder := scalar(con, query, [fingerprint]):
            failures = dict(ChainMap(*(_finding(batch, "failures") for batch in own)))
            _store_failures(con, encoder, failures)
            if tables := list(filter(len, own)):
                store_vectors(con, encoder, pa.concat_tables(tables))
            if tables or failures:
                mark_changed(con)


def _finding(batch: pa.Table, name: str) -> Any:
    return json.loads(batch.schema.metadata.get(name.encode(), "null"))


def _store_failures(con: Connection, encoder: str, failures: dict[str, str]) -> None:
    for clip_id, reason in failures.items():
        con.execute(
            "delete from raw.failures where encoder = ? and clip_id = ?", [encoder, clip_id]
        )
        con.execute("insert into raw.failures values (?, ?, ?)", [encoder, clip_id, reason])


def store_vectors(con: Connection, encoder: str, table: pa.Table) -> None:
    """Store `clip_id`, optional `probabilities` and a column per vector, replacing older ones."""
    # Two ingests that run side by side may both have embedded a clip.
    rows = {clip_id: row for row, clip_id in enumerate(table["clip_id"].to_pylist())}
    if len(rows) < len(table):
        table = table.take(list(rows.values()))
    con.register("batch", table)
    for target in ("embeddings", "predictions", "failures"):
        con.execute(
            f"delete from raw.{target} "
            "where encoder = ? and clip_id in (select clip_id from batch)",
            [encoder],
        )
    for name in table.column_names[1:]:
        con.register("vectors", table.select(["clip_id", name]).rename_columns(["id", "vector"]))
        if name == "probabilities":
            con.execute("insert into raw.predictions select ?, id, vector from vectors", [encoder])
        else:
            con.execute(
                "insert into raw.embeddings select ?, id, ?, vector from vectors", [encoder, name]
            )
