"""A work folder beside the warehouse.

Tables as long as the corpus are kept here as Parquet, so that an ingest holds neither them in
memory nor the warehouse's lock while it works through them.
"""

import glob
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection as Connection
from filelock import FileLock, Timeout

from isophone.ingest.store.connection import CONFIG, reading, writing

MEMORY_LIMIT = "800MB"  # DuckDB spills to disk past this
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class WorkTable:
    """Rows that one step hands to the next."""

    file: Path
    n_rows: int

    def batches(self, size: int = ROWS_AT_ONCE) -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(self.file) as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group).to_batches(size)

    def rows(self) -> Iterator[dict[str, Any]]:
        for batch in self.batches(2000):
            yield from batch.to_pylist()


@dataclass(frozen=True)
class Workspace:
    """Opens connections in which each table given as a keyword can be queried by that name."""

    db: Path
    folder: Path

    @contextmanager
    def in_memory(self, **tables: WorkTable) -> Iterator[Connection]:
        with duckdb.connect(config=CONFIG) as con:
            yield self._prepare(con, tables)

    @contextmanager
    def reading(self, **tables: WorkTable) -> Iterator[Connection]:
        with reading(self.db) as con:
            yield self._prepare(con, tables)

    @contextmanager
    def writing(self, **tables: WorkTable) -> Iterator[Connection]:
        with writing(self.db) as con:
            yield self._prepare(con, tables)

    def save(self, con: Connection, query: str, **parameters: object) -> WorkTable:
        with con.sql(query, params=parameters).to_arrow_reader(ROWS_AT_ONCE) as batches:
            return self.write(batches.schema, batches)

    def write(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> WorkTable:
        file, n_rows = self.folder / f"{uuid4().hex}.parquet", 0
        with pq.ParquetWriter(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
                n_rows += len(batch)
        return WorkTable(file, n_rows)

    def _prepare(self, con: Connection, tables: dict[str, WorkTable]) -> Connection:
        con.execute(f"set memory_limit = '{MEMORY_LIMIT}'")
        # Each thread needs its own share of that memory.
        con.execute("set threads = 2")
        con.execute("set temp_directory = ?", [str(self.folder / "spill")])
        for name, table in tables.items():
            con.register(name, con.read_parquet(glob.escape(str(table.file))))
        return con


@contextmanager
def open_workspace(db: Path) -> Iterator[Workspace]:
    root = db.absolute().with_name(f"{db.name}.work")
    root.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(root)
    folder = Path(mkdtemp(dir=root))
    try:
        with FileLock(folder / "lock"):
            yield Workspace(db, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            root.rmdir()


def _clear_abandoned(root: Path) -> None:
    """A killed run leaves its folder behind, with any audio that it had unpacked."""
    for lock in list(root.glob("*/lock")):
        with suppress(Timeout):
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent, ignore_errors=True)
