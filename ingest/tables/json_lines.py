"""Files with a JSON object on each line, which may be gzipped."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from isophone.base.text import composed
from isophone.ingest.archives import ExpansionLimit, undamaged
from isophone.ingest.tables.text_files import bounded_lines, reading, text_lines

JSON_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
BROKEN = ["is not a JSON object"]


def json_cells(path: Path) -> Iterator[tuple[int, list[str]]]:
    """A header of every key in the file, and then its rows. A line that is no object is BROKEN."""
    yield 0, (keys := list({key: None for _, row in json_rows(path) for key in row}))
    for number, row in json_rows(path):
        cells = as_text(row)
        yield number, [composed(cells.get(key, "")) for key in keys] if row else BROKEN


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
