"""The files that programs write to list a published corpus, whose form is fixed."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from isophone.ingest.tables.reading import Row
from isophone.ingest.tables.text_files import text_lines


def first_line(path: Path) -> str:
    """Enough of a file to recognise it by, or nothing if there is no such file."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        return text.readline(2**16).rstrip("\n")


def tab_rows(path: Path, columns: Sequence[str] = ()) -> Iterator[Row]:
    """Rows split on tabs alone: sentences hold unmatched quotes. The header is the default."""
    lines = enumerate(text_lines(path), 1)
    columns = columns or next(lines, (1, ""))[1].rstrip("\n").split("\t")
    for number, line in lines:
        if line.isspace():
            continue
        cells = line.rstrip("\n").split("\t")
        problem = None
        if len(cells) != len(columns):
            problem = f"line {number} has {len(cells)} cells where {len(columns)} are expected"
        yield Row(number, dict(zip(columns, cells, strict=False)), problem)


class DiskMapping:
    """A mapping of text kept in a temporary file, so that a join costs no memory.

    A key that is given two different values has none.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.execute("create table pairs (key text primary key, value text) without rowid")
        self._store.executemany(
            "insert into pairs values (?, ?) "
            "on conflict (key) do update set value = null where value != excluded.value",
            pairs,
        )

    def get(self, key: str) -> str | None:
        found = self._store.execute("select value from pairs where key = ?", [key]).fetchone()
        return found[0] if found else None

    def close(self) -> None:
        self._store.close()
