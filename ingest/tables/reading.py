"""Tables as people and spreadsheets make them: CSV, TSV and xlsx, with every cell as text."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.tables.cell_numbers import decimal_mark_of, parse_number
from isophone.ingest.tables.text_files import (
    MAX_LINE_CHARACTERS,
    MAX_ROWS,
    MalformedFileError,
    bounded_lines,
    reading,
    text_lines,
    too_many_rows,
)
from isophone.ingest.tables.workbooks import Cells, sheet_cells

__all__ = ["MAX_ROWS", "bounded_lines", "parse_number", "reading", "too_many_rows"]

HEADER_LINES = 50  # how far down the header may be
SAMPLE_ROWS = 200

DELIMITERS = "\t;,|"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)

# What R and spreadsheets write for a missing value.
MISSING = {"", "NA", "N/A", "#N/A", "n/a", "NULL", "-"}

Aliases = Mapping[str, Sequence[str]]
RowTest = Callable[[Mapping[str, str]], bool]

# The parser's own limit is shorter than a wide vector in one cell.
csv.field_size_limit(max(csv.field_size_limit(), HEADER_LINES * MAX_LINE_CHARACTERS))


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # every column, stripped and composed (NFC); '' where empty
    problem: str | None = None  # set, with the line, where the cells do not fit the header


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: Iterator[Row]  # streamed, and read once
    decimal_mark: str  # what the first rows of the numeric columns use
    titles: tuple[str, ...]  # the columns as the header spells them


@dataclass(frozen=True)
class _Header:
    """What the caller expects of the header."""

    required: Collection[str]
    aliases: Aliases
    numeric: re.Pattern[str]

    def names(self, cells: Sequence[str]) -> list[str]:
        return column_names(cells, self.aliases)

    def is_known(self, name: str) -> bool:
        return name in self.required or name in self.aliases or bool(self.numeric.fullmatch(name))

    def fit(self, cells: Sequence[str]) -> tuple[bool, int]:
        names = self.names(cells)
        return set(self.required) <= set(names), sum(map(self.is_known, names))

    def is_filled_by(self, names: Sequence[str], cells: Sequence[str]) -> bool:
        """Whether there is a cell for each column, with words and numbers where they belong."""
        fits = len(cells) >= len(names) and not any(cells[len(names) :])
        return fits and all(
            (name not in self.required or cell[:1].isalpha())
            and (not self.numeric.fullmatch(name) or not re.search(r"[a-z]{2}", cell))
            for name, cell in zip(names, cells, strict=False)
        )


def read_table(
    path: Path,
    required: Collection[str],
    aliases: Aliases | None = None,
    numeric: str = "",
    is_row: RowTest | None = None,
) -> Table:
    """Open a table whose header, perhaps under a title, has the `required` columns.

    `aliases` gives a column's other names, best first. `numeric` is a regular expression for the
    columns that hold numbers, which settle `decimal_mark`. Blank rows are skipped.

    Two stray quotes look like one quoted cell with the rows between them inside it. So a line
    within quotes is refused if it passes `is_row`, or by default if it would fill the header.
    """
    header = _Header(required, aliases or {}, re.compile(numeric))
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        delimiter, lines = "", sheet_cells(path, header.fit, HEADER_LINES)
    else:
        delimiter, lines = _text_cells(path, header, is_row)
    titles = tuple(cell.strip() for cell in next(lines)[1])
    columns = checked_columns(path, titles, required, header.aliases, numeric)
    rows = _rows(columns, lines)
    sample = list(islice(rows, SAMPLE_ROWS))
    numbers = [name for name in columns if header.numeric.fullmatch(name)]
    mark = decimal_mark_of([row.cells[name] for row in sample for name in numbers], delimiter)
    return Table(columns, chain(sample, rows), mark, titles[: len(columns)])


def read_grid(path: Path) -> Table:
    """A table whose first row and first column hold labels of the user's, and the rest values."""
    table = read_table(path, [])
    rows = list(table.rows)
    cells = (cell for row in rows[:SAMPLE_ROWS] for cell in list(row.cells.values())[1:])
    numbers = [cell for cell in cells if re.fullmatch(r"[-\d.,]+", cell)]
    # A cell with a comma is there only if the table is not parted by commas, or quotes it.
    return replace(table, rows=iter(rows), decimal_mark=decimal_mark_of(numbers, ";"))


def column_names(cells: Sequence[str], aliases: Aliases) -> list[str]:
    """`Start Time (s)` becomes `start_time_s`, and an alias the name it stands for."""
    names = [re.sub(r"\W+", "_", composed(cell).lower()).strip("_") for cell in cells]
    while names and not names[-1]:
        names.pop()
    for name, others in aliases.items():
        found = next((other for other in (name, *others) if other in names), name)
        names = [name if each == found else each for each in names]
    return [name or f"column_{position}" for position, name in enumerate(names, 1)]


def checked_columns(
    path: Path, cells: Sequence[str], required: Collection[str], aliases: Aliases, numeric: str = ""
) -> tuple[str, ...]:
    """The header's names, which must hold the required ones and no known one twice."""
    header = _Header(required, aliases, re.compile(numeric))
    names = header.names(cells)
    if missing := [name for name in header.required if name not in names]:
        raise IsophoneError(
            f"{path} has no column named {' or '.join(missing)}; add it to the header "
            f"(found: {', '.join(names)[:200]})"
        )
    for position, name in enumerate(names):
        if name in names[:position]:
            if header.is_known(name):
                raise IsophoneError(f"{path} has two columns named {name}; rename one")
            names[position] = f"{name}_{position + 1}"
    return tuple(names)


def _text_cells(path: Path, header: _Header, is_row: RowTest | None) -> tuple[str, Iterator[Cells]]:
    """The delimiter, and the cells from the header down."""
    skipped, delimiter, titles = _find_header(path, header)
    names = header.names(titles)
    key = min((names.index(name) for name in header.required if name in names), default=0)

    def lines() -> Iterator[str]:
        return map(partial(unicodedata.normalize, "NFC"), islice(text_lines(path), skipped, None))

    def holds_row(line: str) -> bool:
        cells = [cell.strip().strip('"') for cell in line.split(delimiter)]
        if is_row:
            return is_row(dict(zip(names, cells, strict=False)))
        return header.is_filled_by(names, cells)

    def quoted() -> Iterator[Cells]:
        for number, cells, own_lines in _records(path, lines(), skipped + 1, delimiter):
            if len(own_lines) > 1:
                # The line that has the record's own path or language is no sign of a stray quote.
                del own_lines["".join(cells[:key]).count("\n")]
                if any(map(holds_row, own_lines)):
                    raise _stray_quote(path, number, "takes the rows below it into one cell")
            yield number, cells

    if delimiter == "\t" and _is_plain_tsv(lines()) and not _can_be_read(quoted()):
        return delimiter, enumerate((line.split("\t") for line in lines()), skipped + 1)
    return delimiter, chain([(skipped + 1, titles)], islice(quoted(), 1, None))


def _find_header(path: Path, header: _Header) -> tuple[int, str, list[str]]:
    """How many lines lie above the header, the delimiter that it uses, and its cells."""
    top = list(islice(text_lines(path), HEADER_LINES))
    if not any(line.strip() for line in top):
        raise IsophoneError(f"{path} is empty; it needs a header and rows")
    tried = (
        (
            index,
            delimiter,
            next(csv.reader(top[index:], delimiter=delimiter, skipinitialspace=True)),
        )
        for index, line in enumerate(top)
        for delimiter in DELIMITERS
        if delimiter in line or delimiter == DELIMITERS[0]
    )
    return max(tried, key=lambda each: (header.fit(each[2]), -each[0], len(each[2])))


def _records(
    path: Path, lines: Iterable[str], number: int, delimiter: str
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Standard CSV from line `number` on: where each record starts, its cells, and its lines."""
    taken: list[str] = []
    # People who type a table pad its cells, and the parser allows no space after a closing quote.
    padding = re.compile(rf'(?<=[^"]") +(?={re.escape(delimiter)}|$)')

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield padding.sub("", line) if '" ' in line else line

    try:
        for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield number, cells, taken.copy()
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise _stray_quote(path, number, "is not closed at the end of its cell") from error


def _stray_quote(path: Path, number: int, fault: str) -> MalformedFileError:
    return MalformedFileError(
        f"{path}, line {number} has a quote that {fault}; remove it, or put the whole cell in "
        'quotes and double those inside it, as in "a ""b"" c"'
    )


def _is_plain_tsv(lines: Iterator[str]) -> bool:
    """Whether this may be TSV as corpora write it, where a quote is a letter like any other.

    That has a row on each line, where a spreadsheet's TSV is quoted as CSV is.
    """
    titles = next(lines)
    tabs = {line.count("\t") for line in lines if '"' in line}
    return '"' not in titles and tabs == {titles.count("\t")}


def _can_be_read(records: Iterable[Cells]) -> bool:
    try:
        return all(records)
    except MalformedFileError:
        return False


def _rows(columns: Sequence[str], lines: Iterable[Cells]) -> Iterator[Row]:
    width = len(columns)
    for number, raw in lines:
        cells = list(map(str.strip, raw))
        if not any(cells):
            continue
        problem = None
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(cells[width:]):
            problem = (
                f"line {number} has {len(cells)} cells and the header {width}; "
                "quote any cell that holds the separator"
            )
        yield Row(number, dict(zip(columns, cells, strict=False)), problem)
