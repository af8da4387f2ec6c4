"""The one reader of users' tables: CSV, TSV, xlsx, JSON lines and Parquet."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from isophone.base.errors import IsophoneError
from isophone.ingest.tables.cells import (
    Aliases,
    column_names,
    decimal_mark_of,
    is_missing_number,
    parse_number,
)
from isophone.ingest.tables.delimited import Cells, text_cells
from isophone.ingest.tables.json_lines import BROKEN, JSON_SUFFIXES, json_cells
from isophone.ingest.tables.parquet import PARQUET_SUFFIXES, parquet_cells
from isophone.ingest.tables.workbooks import WORKBOOK_SUFFIXES, sheet_cells

NO_ALIASES: Aliases = {}
SAMPLE_ROWS = 200
SAMPLE_COLUMNS = 50  # of an embedding table's thousands, for its decimal mark
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # every column, stripped and composed (NFC); '' where empty
    problem: str | None = None  # set, with the line, where the cells do not fit the header


@dataclass(frozen=True)
class Table:
    path: Path
    titles: Mapping[str, str]  # each column's name, and how the header spells it
    sample: list[Row]  # the first rows
    rows: Iterator[Row]  # all of them: streamed, and read once
    decimal_mark: str

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.titles)

    def number(self, row: Row, column: str) -> float | None:
        if is_missing_number(text := row.cells[column]):
            return None
        return parse_number(text, f"{self.path}, line {row.line}", self.decimal_mark)

    def all_rows(self) -> list[Row]:
        """For a table that is of use only whole."""
        rows = list(self.rows)
        for row in (row for row in rows if row.problem):
            raise IsophoneError(f"{self.path}: {row.problem}.")
        return rows


def read_table(path: Path, required: Collection[str] = (), aliases: Aliases = NO_ALIASES) -> Table:
    """Open a table whose header, perhaps under a title, has the `required` columns."""

    def fit(rows: Sequence[Sequence[str]]) -> tuple[int, ...]:
        """With no column to know it by, the header is the first row that is mostly filled."""
        names, filled = (
            column_names(rows[0], aliases),
            [sum(map(bool, map(str.strip, row))) for row in rows],
        )
        is_filled = 2 * filled[0] > max(filled) and min(filled[0], max(filled[1:], default=2)) > 1
        return set(required) <= set(names), len({*required, *aliases} & {*names}), is_filled

    name, delimiter = path.name.lower(), ""
    if name.endswith(JSON_SUFFIXES):
        lines = json_cells(path)
    elif name.endswith(PARQUET_SUFFIXES):
        lines = parquet_cells(path)
    elif name.endswith(WORKBOOK_SUFFIXES):
        lines = sheet_cells(path, fit)
    else:
        delimiter, lines = text_cells(path, fit)
    titles, first = [cell.strip() for cell in next(lines)[1]], list(islice(lines, SAMPLE_ROWS))
    while titles and not titles[-1]:
        titles.pop()
    widths = [len(cells) for _, cells in first if cells and cells[-1].strip()]
    is_wider = set(widths) == {len(titles) + 1} or widths == list(range(2, len(titles) + 2))
    if not required and titles[:1] != [""] and is_wider:
        titles.insert(0, "")  # R gives its rows' names no title, in a table or in a triangle
    columns = checked_columns(path, titles, required, aliases)
    sample = list(_rows(columns, first))
    # Coordinates have their own rule, and may come from another program than the rest.
    numeric = [name for name in columns[:SAMPLE_COLUMNS] if name not in aliases]
    mark = decimal_mark_of((row.cells[name] for row in sample for name in numeric), delimiter)
    rows = chain(sample, _rows(columns, lines))
    return Table(path, dict(zip(columns, titles, strict=True)), sample, rows, mark)


def checked_columns(
    path: Path, titles: Sequence[str], required: Collection[str], aliases: Aliases
) -> list[str]:
    """The header's names, which must hold the required ones and no known one twice."""
    names, seen = column_names(titles, aliases), set()
    if missing := [name for name in required if name not in names]:
        raise IsophoneError(
            f"{path} has no column named {' or '.join(missing)}; add it to the header "
            f"(found: {', '.join(names)[:200]})"
        )
    for position, name in enumerate(names):
        if name in seen and (name in required or name in aliases):
            raise IsophoneError(f"{path} has two columns named {name}; rename one")
        names[position] = f"{name}_{position + 1}" if name in seen else name
        seen.add(name)
    return names


def _rows(columns: Sequence[str], lines: Iterable[Cells]) -> Iterator[Row]:
    width = len(columns)
    for number, raw in lines:
        cells = list(map(str.strip, raw))
        if not any(cells):
            continue
        problem = None
        if raw is BROKEN:
            cells, problem = [""] * width, f"line {number} {cells[0]}"
        elif len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(cells[width:]):
            problem = (
                f"line {number} has {len(cells)} cells and the header {width}; "
                "quote any cell that holds the separator"
            )
        yield Row(number, dict(zip(columns, cells, strict=False)), problem)
