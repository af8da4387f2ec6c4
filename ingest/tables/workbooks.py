"""The cells of an xlsx workbook, as its owner sees them."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.tables.delimited import HEADER_LINES, Cells, Fit
from isophone.ingest.tables.text_files import reading

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_WORKBOOK_BYTES = 4 * 2**30  # once unzipped


def sheet_cells(path: Path, fit: Fit) -> Iterator[Cells]:
    """The cells from the header down, on the one sheet that has the header."""
    with reading(path), _workbook(path) as workbook:
        tops = [
            (fit([cells for _, cells in top[n : n + 3]]), sheet, n + 1)
            for sheet in workbook.worksheets
            if sheet.sheet_state == "visible"
            for top in [list(islice(_sheet_lines(sheet), HEADER_LINES))]
            for n in range(len(top))
        ]
        if not tops:
            raise IsophoneError(f"{path} is empty; it needs a header and rows")
        best, sheet, number = max(tops, key=lambda top: top[0])
        titles = dict.fromkeys(each.title for own, each, _ in tops if own == best and any(best[1:]))
        if len(titles) > 1:
            raise IsophoneError(
                f"{path} has such a table on several sheets ({', '.join(titles)}); "
                "put the rows on one sheet, or hide the others"
            )
        lines = islice(_sheet_lines(sheet), number - 1, None)
        yield next(lines)
        yield from _unmerged(lines, _merged_ranges(sheet), number)


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise IsophoneError(
                    f"{path} unzips to over the limit of {MAX_WORKBOOK_BYTES // 2**30} GiB; "
                    "save it as CSV"
                )
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            yield workbook
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError) as error:
        raise IsophoneError(f"{path} is not a readable workbook; save it again as xlsx") from error


def _sheet_lines(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, [_cell_text(cell) for cell in cells]


def _merged_ranges(sheet: Any) -> Iterator[tuple[int, int, int, int]]:
    """First column, first row, last column, last row. A streamed sheet does not offer them."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                yield range_boundaries(element.attrib["ref"])
            element.clear()


def _unmerged(
    lines: Iterable[Cells], ranges: Iterable[tuple[int, int, int, int]], header_line: int
) -> Iterator[Cells]:
    """A cell merged down several rows, such as their speaker, belongs to each of them."""
    starts = defaultdict(list)
    for column, first, _, last in ranges:
        if first > header_line:
            starts[first].append((column - 1, last))
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in lines:
        for column, (last, text) in carried.items():
            if number <= last and any(cells):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        carried |= {c: (last, cells[c]) for c, last in starts.get(number, ()) if c < len(cells)}
        yield number, cells


def _cell_text(cell: Any) -> str:
    """A cell as its owner sees it, without rounding."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # speaker 007
    if isinstance(value, datetime.time) and "s" not in cell.number_format.lower():
        return f"{value.hour}:{value.minute:02}"  # typed as minutes and seconds, kept as hours
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return composed(str(value))
