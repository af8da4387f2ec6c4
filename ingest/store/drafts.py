"""Changing a copy of the warehouse, so that a failure or a kill leaves the original whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from isophone.base.errors import WarehouseBusyError
from isophone.ingest.store.connection import holding, reading
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.workspace import open_workspace


@contextmanager
def draft_of(db: Path) -> Iterator[Path]:
    """A copy that takes the warehouse's place if the block succeeds.

    Meanwhile others can read the warehouse, and nobody can write to it.
    """
    Spool(db).close()
    db = db.resolve()
    with holding(db) as con:
        con.execute("checkpoint")
    with open_workspace(db) as work, ExitStack() as opened:
        opened.enter_context(reading(db))
        # It stays open, since closing any handle of a file gives up the process's lock on it.
        original = opened.enter_context(db.open("rb"))
        # DuckDB names a database after its file.
        with (draft := work.folder / db.name).open("wb") as copy:
            shutil.copyfileobj(original, copy, 2**24)
        yield draft
        with draft.open("rb+") as copy:
            os.fsync(copy.fileno())
        shutil.copymode(db, draft)
        is_same = os.path.samestat(os.fstat(original.fileno()), db.stat())
        if not is_same or db.with_name(f"{db.name}.wal").exists():
            raise WarehouseBusyError(f"{db} was changed meanwhile by another command")
        if os.name == "nt":  # which replaces no open file, and so needs no lock to be safe
            opened.close()
        draft.replace(db)
