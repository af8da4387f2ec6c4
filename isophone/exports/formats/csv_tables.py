"""Marts as CSV."""

from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from isophone.base.csv_text import write_csv
from isophone.base.sql import quoted
from isophone.exports.request import Request
from isophone.exports.tables import write_tables

NESTED = {"array", "list", "map", "struct"}
ROWS_AT_ONCE = 2_000


def write(request: Request) -> list[Path]:
    return write_tables(request, ".csv", write_rows)


def write_rows(rows: Relation, path: Path) -> None:
    """A list or map is written as JSON."""
    columns = (
        f"to_json({quoted(name)})" if kind.id in NESTED else quoted(name)
        for name, kind in zip(rows.columns, rows.types, strict=True)
    )
    batches = rows.select(", ".join(columns)).to_arrow_reader(ROWS_AT_ONCE)
    cells = (row.values() for batch in batches for row in batch.to_pylist())
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, rows.columns, map(list, cells))
