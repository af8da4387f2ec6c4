"""A user's own distances: a square or triangular table, or a row for each pair."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from more_itertools import duplicates_everseen

from isophone.base.errors import IsophoneError
from isophone.ingest.measures.labels import keys_of, label_of
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.tables.reading import MISSING, Row, Table, parse_number, read_grid

Cell = tuple[int, str, str, str]  # a line, two labels, and their distance as text


def read_matrix(path: Path, own_labels: Mapping[str, str]) -> Measure:
    table = read_grid(path)
    rows = list(table.rows)
    for row in (row for row in rows if row.problem):
        raise IsophoneError(f"{path}: {row.problem}. A square table needs a cell in its corner.")
    cells = list((_of_square if _is_square(table, rows) else _of_pairs)(path, table, rows))
    keys = keys_of((label for cell in cells for label in cell[1:3]), own_labels, path)
    distances: dict[tuple[str, str], float] = {}
    for line, a, b, text in (cell for cell in cells if cell[3] not in {*MISSING, "NaN", "nan"}):
        where = f"{path}, line {line}"
        distance = parse_number(text, where, table.decimal_mark)
        if distance < 0 or (a == b and distance > 1e-9):
            raise IsophoneError(
                f"{where}: {a} is {text} from {b}. A distance is never negative, and is 0 from a "
                "language to itself. If these are similarities, turn them into distances."
            )
        earlier = distances.setdefault((min(a, b), max(a, b)), distance)
        if not math.isclose(earlier, distance, rel_tol=1e-6, abs_tol=1e-9):
            raise IsophoneError(
                f"{where}: the matrix is asymmetric, since {a} and {b} are both {earlier:g} and "
                f"{distance:g} apart. Give one distance for each pair, such as their mean."
            )
    if all(a == b for a, b in distances):
        raise IsophoneError(f"{path} has no distance between two languages. Check the file.")
    distances |= {(label, label): 0 for label in keys}
    values = [Value(a, keys[a], b, number=distance) for (a, b), distance in distances.items()]
    return Measure("matrix", values)


def _is_square(table: Table, rows: list[Row]) -> bool:
    """Pairs have a label in their second column, and a square table a number."""
    seconds = (row.cells[name] for row in rows for name in table.columns[1:2])
    titles = set(map(label_of, table.titles[1:]))
    heads_a_row = any(label_of(row.cells[table.columns[0]]) in titles for row in rows)
    return heads_a_row or not (len(table.columns) == 3 or any(map(str.isalpha, seconds)))


def _of_square(path: Path, table: Table, rows: list[Row]) -> Iterator[Cell]:
    columns = list(map(label_of, table.titles[1:]))
    labels = [label_of(row.cells[table.columns[0]]) for row in rows]
    for side in (columns, labels):
        if repeated := next(duplicates_everseen(side), None):
            raise IsophoneError(f"{path} has {repeated} twice. Give it one row and one column.")
    if odd := sorted(set(columns) ^ set(labels)):
        raise IsophoneError(
            f"{path} is not square: {odd[0]!r} heads a row or a column, but not both. For a list "
            "of pairs, use the columns language_a, language_b and distance."
        )
    for label, row in zip(labels, rows, strict=True):
        texts = list(row.cells.values())[1:]
        yield from ((row.line, label, b, text) for b, text in zip(columns, texts, strict=True))


def _of_pairs(path: Path, table: Table, rows: list[Row]) -> Iterator[Cell]:
    names = table.columns if len(table.columns) == 3 else ("language_a", "language_b", "distance")
    if not set(names) <= set(table.columns):
        raise IsophoneError(
            f"{path} is not a square table, and lacks the columns language_a, language_b and "
            "distance. Keep just those three."
        )
    for row in rows:
        a, b, text = (row.cells[name] for name in names)
        yield row.line, label_of(a), label_of(b), text
