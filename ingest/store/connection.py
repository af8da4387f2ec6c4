"""Opening the warehouse file: its format, its lock and its transactions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from isophone.base.errors import IsophoneError, WarehouseBusyError
from isophone.base.sql import scalar

FORMAT_VERSION = 4
LOCK_WAIT_S = 10.0
CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    # DuckDB 2's own file format does not open in 1.x clients.
    "storage_compatibility_version": "v1.0.0",
}
# DuckDB names a database after its file, and these collide with its catalogs or our schemas.
RESERVED_STEMS = {"main", "temp", "system", "raw", "staging", "intermediate", "information_schema"}


@contextmanager
def reading(db: Path) -> Iterator[Connection]:
    """A read-only connection. Writers wait while it is open, so keep it short."""
    with _opened(db, read_only=True) as con:
        yield con


@contextmanager
def holding(db: Path) -> Iterator[Connection]:
    """A writable connection to an existing warehouse, with no transaction. It locks others out."""
    with _opened(db, read_only=False) as con:
        yield con


@contextmanager
def writing(db: Path, wait_s: float | None = None) -> Iterator[Connection]:
    """One transaction on the warehouse, which is created if need be. Readers wait meanwhile."""
    if not db.exists():
        _create(db)
    with _opened(db, read_only=False, wait_s=wait_s) as con:
        con.begin()
        yield con
        con.commit()


def mark_changed(con: Connection) -> None:
    """Record that raw has changed, which makes the marts stale."""
    con.execute("update raw.meta set value = value::bigint + 1 where key = 'revision'")


def ensure_warehouse(db: Path) -> None:
    """Leave a warehouse of today's format at this path."""
    if not db.exists():
        _create(db)
    with reading(db) as con:
        is_old = check_format(con, db) < FORMAT_VERSION
    if is_old:
        with holding(db):  # opening it for writing upgrades it
            pass


def _create(db: Path) -> None:
    """A new file is made under another name, so that a crash leaves no half-made warehouse."""
    if db.stem.lower() in RESERVED_STEMS or re.search(r"['\"#?;]", db.name):
        raise IsophoneError(
            f"DuckDB and dbt cannot work with a warehouse named {db.name}. "
            "Choose another name, without quotes, #, ? or ;, such as study.duckdb."
        )
    db.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{db.name}.", dir=db.parent) as folder:
        draft = Path(folder) / "draft.duckdb"
        with duckdb.connect(draft, config=CONFIG) as con:
            create_raw_schema(con)
        if not db.exists():
            draft.rename(db)


def create_raw_schema(con: Connection) -> None:
    con.execute("create schema raw")
    for script in ("languages", "recordings", "views"):
        _run_script(con, script)
    con.execute(
        f"insert into raw.meta values ('format_version', {FORMAT_VERSION}), ('revision', 0)"
    )


def upgrade(con: Connection, db: Path) -> None:
    """Bring an older warehouse to today's format, wholly or not at all."""
    version = check_format(con, db)
    if version == FORMAT_VERSION:
        return
    con.begin()
    for newer in range(version + 1, FORMAT_VERSION + 1):
        _run_script(con, f"to_format_{newer}")
    _run_script(con, "views")
    con.execute("update raw.meta set value = ? where key = 'format_version'", [FORMAT_VERSION])
    con.commit()


def _run_script(con: Connection, name: str) -> None:
    con.execute((Path(__file__).parent / "schema" / f"{name}.sql").read_text(encoding="utf-8"))


@contextmanager
def _opened(db: Path, read_only: bool, wait_s: float | None = None) -> Iterator[Connection]:
    if not db.exists():
        raise IsophoneError(
            f"There is no warehouse at {db}. Make one with `isophone run CORPUS`, "
            "or name yours with --db."
        )
    patiently = retry(
        retry=retry_if_exception_type(WarehouseBusyError),
        stop=stop_after_delay(LOCK_WAIT_S if wait_s is None else wait_s),
        wait=wait_fixed(0.05),
        reraise=True,
    )
    with patiently(_connect)(db, read_only) as con:
        # Reading changes nothing, so a file that someone sent can be looked at as it is.
        if read_only:
            check_format(con, db)
        else:
            upgrade(con, db)
        yield con


def _connect(db: Path, read_only: bool) -> Connection:
    try:
        # An absolute path is never taken for ":memory:" or a remote database.
        return duckdb.connect(db.absolute(), read_only=read_only, config=CONFIG)
    except duckdb.ConnectionException as error:
        raise WarehouseBusyError(f"{db} is open elsewhere in this program") from error
    except duckdb.IOException as error:
        # DuckDB has no class for a locked file, and names the holder only in its message. It
        # cannot name one in another container or on another machine.
        if re.search("lock is held|already open in", str(error)):
            named = re.search(r" in\s+(\S.*?\(PID [1-9]\d*\))", str(error).rpartition('":')[2])
            holder = named[1] if named else "another program, perhaps on another machine"
            raise WarehouseBusyError(f"{db} is held by {holder}") from error
        raise IsophoneError(f"Cannot open {db}: {error} Check the path given to --db.") from error


def check_format(con: Connection, db: Path) -> int:
    """The warehouse's format, which must be one that this version knows."""
    try:
        version = int(scalar(con, "select value from raw.meta where key = 'format_version'"))
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise IsophoneError(
            f"{db} is not an isophone warehouse, or has been given a name that DuckDB reserves. "
            "Name another file with --db."
        ) from error
    if version > FORMAT_VERSION:
        raise IsophoneError(
            f"{db} has format {version}, from a newer isophone; this one reads up to "
            f"{FORMAT_VERSION}. Upgrade isophone. The file was not changed."
        )
    return version
