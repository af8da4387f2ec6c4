"""The files that programs write to list a corpus: plain tab-separated text and JSON lines."""

import gzip
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from isophone.ingest.corpora.archives import ExpansionLimit, undamaged
from isophone.ingest.tables.reading import Row
from isophone.ingest.tables.text_files import bounded_lines, reading, text_lines

JSON_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")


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


def json_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. A line that is not an object gives an empty one."""
    for number, line in enumerate(json_lines(path), 1):
        if line.isspace():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        yield number, row if isinstance(row, dict) else {}


def first_object(path: Path) -> dict[str, Any]:
    if not path.name.lower().endswith(JSON_SUFFIXES):
        return {}
    return next(json_rows(path), (0, {}))[1]


def json_lines(path: Path) -> Iterator[str]:
    if path.suffix.lower() != ".gz":
        yield from text_lines(path)
        return
    limit = ExpansionLimit(path)
    with reading(path), undamaged(path), gzip.open(path, "rt", encoding="utf-8-sig") as text:
        for line in bounded_lines(text, path):
            limit.count_member(len(line))
            yield line


def as_text(row: Mapping[str, Any]) -> dict[str, str]:
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in row.items()
        if value is not None
    }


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
