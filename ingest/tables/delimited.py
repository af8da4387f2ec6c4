"""The cells of a text file whose columns are parted by commas, tabs or the like."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from more_itertools import side_effect

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify_once
from isophone.ingest.tables.text_files import (
    ADVICE,
    MAX_LINE_CHARACTERS,
    UNICODE,
    MalformedFileError,
    encoding_of,
    text_lines,
)

DELIMITERS = "\t;,| "
HEADER_LINES = 50  # how far down the header may be
MOST_NOTICES = 3
QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')

Cells = tuple[int, list[str]]  # a line number and what is on that line
# How good a header the first of some rows would be.
Fit = Callable[[Sequence[Sequence[str]]], tuple[int, ...]]

# The parser's own limit is shorter than a wide vector in one cell.
csv.field_size_limit(max(csv.field_size_limit(), HEADER_LINES * MAX_LINE_CHARACTERS))


def text_cells(path: Path, fit: Fit) -> tuple[str, Iterator[Cells]]:
    """The delimiter, and the cells from the header down."""
    if (encoding := encoding_of(path)) not in UNICODE:
        notify_once(
            f"{path} is not Unicode, and is read as {encoding}. If that is wrong, {ADVICE}."
        )
    lines = map(partial(unicodedata.normalize, "NFC"), text_lines(path, encoding))
    top = list(islice(lines, HEADER_LINES))
    if not any(line.strip() for line in top):
        raise IsophoneError(f"{path} is empty; it needs a header and rows")

    def score(skipped: int, delimiter: str) -> tuple[object, ...]:
        rows = list(islice(_parsed(top[skipped:], delimiter), 3))
        return fit(rows), delimiter != " ", -skipped, len(rows[0])

    skipped, delimiter = max(
        ((n, one) for n, line in enumerate(top) for one in DELIMITERS if one in line or one == ","),
        key=lambda choice: score(*choice),
    )
    return delimiter, _records(path, chain(top[skipped:], lines), skipped + 1, delimiter)


def _parsed(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _records(path: Path, lines: Iterator[str], number: int, delimiter: str) -> Iterator[Cells]:
    width, n_notices = 0, 0
    for line in lines:
        cells, taken = line.split(delimiter), [line]
        if delimiter == "\t" and len(cells) == width:
            # Corpora write a row on each line, in which a quote may be a letter like any other.
            cells = list(map(_unquoted, cells)) if '"' in line else cells
        elif '"' in line or delimiter == " ":
            cells = next(_parsed(chain([line], side_effect(taken.append, lines)), delimiter))
            if any("\n" in cell for cell in cells):
                _check_quotes(path, number, taken, delimiter)
                # Two stray quotes look just like that.
                if width and (n_notices := n_notices + 1) <= MOST_NOTICES:
                    notify_once(
                        f"{path}, lines {number} to {number + len(taken) - 1} are one row, since a "
                        "quoted cell runs over them. If they are several, remove the stray quotes."
                    )
        yield number, cells
        number, width = number + len(taken), width or len(cells)


def _unquoted(cell: str) -> str:
    quoted = QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _check_quotes(path: Path, number: int, lines: list[str], delimiter: str) -> None:
    try:
        next(_parsed(lines, delimiter, strict=True))
    except csv.Error as error:
        raise MalformedFileError(
            f"{path}, line {number} has a quote that is not closed at the end of its cell; remove "
            'it, or put the whole cell in quotes and double those inside it, as in "a ""b"" c"'
        ) from error
