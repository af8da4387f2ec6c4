"""Storing embedded batches: each is saved to disk at once, and to the warehouse when it is free."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection as Connection
from more_itertools import chunked

from isophone.base.errors import WarehouseBusyError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.store.connection import mark_changed, writing

if TYPE_CHECKING:
    from isophone.ingest.encoders.embedder import EmbeddedBatch

# Closing the warehouse rewrites its last row group, which gets slower as it fills. Waiting this
# many times as long as the last write took keeps the cost and the lock to a small share of the run.
WAIT_PER_WRITE_TIME = 40


class Spool:
    """Finished batches wait here, on disk, until the warehouse can be written."""

    def __init__(self, db: Path) -> None:
        self._db = db
        self._folder = db.with_name(f"{db.name}.pending")
        self._next_write = 0.0
        self._warned = False

    def add(self, info: EncoderInfo, batch: "EmbeddedBatch", drafts: Path) -> None:
        """The batch is written in `drafts` first, so that none is ever half there."""
        draft = drafts / "batch"
        notes = {"fingerprint": info.fingerprint, "failures": json.dumps(batch.failures)}
        with draft.open("wb") as stream:
            pq.write_table(batch.table.replace_schema_metadata(notes), stream)
            stream.flush()
            os.fsync(stream.fileno())
        self._folder.mkdir(exist_ok=True)
        draft.rename(self._folder / f"{time.time_ns()}-{uuid4().hex}.parquet")
        if time.monotonic() >= self._next_write:
            self._try_to_drain()

    def drain(self, wait_s: float | None = None) -> None:
        """Move every waiting batch into the warehouse. Storing one twice does no harm."""
        for files in chunked(sorted(self._folder.glob("*.parquet")), 200):
            with writing(self._db, wait_s) as con:
                for file in filter(Path.exists, files):
                    _store_batch(con, pq.ParquetFile(file).read())
                mark_changed(con)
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


def _store_batch(con: Connection, table: pa.Table) -> None:
    notes = table.schema.metadata
    fingerprint = notes[b"fingerprint"].decode()
    encoder = scalar(con, "select encoder from raw.encoders where fingerprint = ?", [fingerprint])
    if encoder is None:  # left by a warehouse of the same name that has since been deleted
        return
    store_vectors(con, encoder, table)
    for clip_id, reason in json.loads(notes[b"failures"]).items():
        con.execute(
            "delete from raw.failures where encoder = ? and clip_id = ?", [encoder, clip_id]
        )
        con.execute("insert into raw.failures values (?, ?, ?)", [encoder, clip_id, reason])


def store_vectors(con: Connection, encoder: str, table: pa.Table) -> None:
    """Store `clip_id`, optional `probabilities` and a column per vector, replacing older ones."""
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
