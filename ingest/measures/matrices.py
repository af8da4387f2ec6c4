"""A user's own distances: a square or triangular table, a row for each pair, PHYLIP or NEXUS."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from statistics import median

from more_itertools import duplicates_everseen, map_reduce

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.ingest.languages.classification import built_in_tree, lineage
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.measures.labels import identities, label_of, squeezed
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.tables.cells import MISSING, is_number, parse_number
from isophone.ingest.tables.parquet import PARQUET_SUFFIXES
from isophone.ingest.tables.reading import Row, Table, read_table
from isophone.ingest.tables.text_files import text_lines
from isophone.ingest.tables.workbooks import WORKBOOK_SUFFIXES

Cell = tuple[str, str, float | None]  # two labels and their distance

PAIR = ("language_a", "language_b", "distance")
LIKENESS = re.compile(
    r"similar|correlat|overlap|shared|agreement|cognacy|cognate|intelligib|proxim|closeness|"
    r"likeness|affinity|(^|_)(sim|cor|corr|r|rho)$"
)
ROUNDING = 1e-5  # of the largest distance, by which a computed 0 may be off
PLACED = re.compile(r".+[ _]\(?placed\)?")  # as `export --include-placed` labels a set


def read_matrix(path: Path, own_labels: Mapping[str, str]) -> Measure:
    cells = list(_cells(path))
    labels = dict.fromkeys(label for cell in cells for label in cell[:2])
    if placed := [one for one in labels if PLACED.fullmatch(one) and one not in own_labels]:
        notify(f"Left out, since a measure is of the study's languages: {listed(placed)}.")
    keys = identities((label for label in labels if label not in placed), own_labels, path)
    known = [
        (a, b, value) for a, b, value in cells if value is not None and a in keys and b in keys
    ]
    zero = ROUNDING * max((abs(value) for _, _, value in known), default=0)
    distances: dict[tuple[str, str], float] = {}
    for a, b, value in known:
        if value < -zero or (a == b and value > zero):
            raise IsophoneError(
                f"{path}: {a} is {value:g} from {b}. A distance is never negative, and is 0 from a "
                "language to itself. If these are similarities, turn them into distances."
            )
        earlier = distances.setdefault((min(a, b), max(a, b)), max(value, 0))
        if not math.isclose(earlier, value, abs_tol=zero):
            raise IsophoneError(
                f"{path}: the matrix is asymmetric, since {a} and {b} are both {earlier:g} and "
                f"{value:g} apart. Give one distance for each pair, such as their mean."
            )
    if all(a == b for a, b in distances):
        raise IsophoneError(f"{path} has no distance between two languages. Check the file.")
    _check_direction(path, distances, {label: key for label, (_, key) in keys.items()})
    distances |= {(label, label): 0 for label in keys}
    values = [
        Value(*keys[a], keys[b][0], number=distance) for (a, b), distance in distances.items()
    ]
    return Measure("matrix", values)


def _check_direction(
    path: Path, distances: Mapping[tuple[str, str], float], keys: Mapping[str, str]
) -> None:
    """Nothing else shows that a table with a plain header and no diagonal holds similarities."""
    paths = {one: lineage(built_in_tree(), resolve_label(keys[one]).glottocode) for one in keys}
    by_kinship = map_reduce(
        ((a, b) for a, b in distances if a != b and paths[a] and paths[b]),
        lambda pair: paths[pair[0]][0] == paths[pair[1]][0],
        distances.__getitem__,
        median,
    )
    if len(by_kinship) == 2 and by_kinship[True] > by_kinship[False]:
        notify(
            f"In {path.name}, related languages are further apart than unrelated ones. If it holds "
            "similarities, remove the measure, and ingest 1 minus each in its place."
        )


def _cells(path: Path) -> Iterator[Cell]:
    if not path.name.lower().endswith((*WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)):
        first = next(filter(None, map(str.strip, text_lines(path))), "")
        if first.upper().startswith("#NEXUS"):
            return _of_nexus(path)
        if first.isdecimal():
            return _of_phylip(path)
    table = read_table(path)
    rows = table.all_rows()
    if len(rows) == len(table.columns) and all(map(is_number, rows[-1].cells.values())):
        # With no labels for its rows, they are in the order of its columns.
        rows = [
            row._replace(cells={"": title, **row.cells})
            for title, row in zip(table.titles.values(), rows, strict=True)
        ]
        table = replace(table, titles={"": "", **table.titles})
    heads = {squeezed(label_of(row.cells[table.columns[0]])) for row in rows}
    # Pairs have a label in their second column, and may have no header.
    is_square = not heads.isdisjoint(map(_column_label, list(table.titles.values())[1:]))
    is_square = is_square and any(_is_value(row.cells[table.columns[1]]) for row in rows)
    return (_of_square if is_square else _of_pairs)(table, rows)


def _is_value(text: str) -> bool:
    return is_number(text) or text in MISSING


def _column_label(title: str) -> str:
    """R puts dots for spaces in a column's name, and an X before a digit."""
    return squeezed(re.sub(r"^X(?=\d)", "", label_of(title)))


def _refuse_likeness(table: Table, column: str) -> None:
    if LIKENESS.search(column) and "dis" not in column:
        raise IsophoneError(
            f"{table.path} has {table.titles[column]!r}, which is highest for the most alike. Turn "
            "it into a distance, such as 1 minus it, and head it `distance`."
        )


def _of_square(table: Table, rows: list[Row]) -> Iterator[Cell]:
    corner, *columns = table.columns
    _refuse_likeness(table, corner)
    labels = [label_of(row.cells[corner]) for row in rows]
    of_rows = {squeezed(label): label for label in labels}
    titles = [label_of(table.titles[name]) for name in columns]
    titles = [one if one in labels else of_rows.get(_column_label(one), one) for one in titles]
    for side in (titles, labels):
        if repeated := next(duplicates_everseen(side), None):
            raise IsophoneError(f"{table.path} has {repeated} twice. Give it one row and column.")
    # A triangle has no use for its first row and last column, or the reverse.
    if (
        (odd := sorted({*titles} ^ {*labels}))
        and titles[1:] != labels[:-1]
        and titles[:-1] != labels[1:]
    ):
        raise IsophoneError(
            f"{table.path} is not square: {odd[0]!r} heads a row or a column, but not both. For a "
            "list of pairs, use the columns language_a, language_b and distance."
        )
    for label, row in zip(labels, rows, strict=True):
        for title, name in zip(titles, columns, strict=True):
            yield label, title, table.number(row, name)


def _of_pairs(table: Table, rows: list[Row]) -> Iterator[Cell]:
    # R and pandas number the rows in a first column with no title.
    names = [name for n, (name, title) in enumerate(table.titles.items()) if n or title]
    if set(PAIR) <= set(names):
        names = list(PAIR)
    if len(names) != len(PAIR):
        raise IsophoneError(
            f"{table.path} is not square, and lacks the columns language_a, language_b and "
            "distance. Keep just those three."
        )
    _refuse_likeness(table, names[2])
    if _is_value(table.titles[names[2]]):  # there is no header, and this is the first pair
        rows = [Row(1, dict(table.titles)), *rows]
    for row in rows:
        yield (
            label_of(row.cells[names[0]]),
            label_of(row.cells[names[1]]),
            table.number(row, names[2]),
        )


def _of_phylip(path: Path) -> Iterator[Cell]:
    """Square or either triangle. A line that starts with a number goes on with the last row."""
    # In the strict form, a name of ten letters runs into its first number.
    spaced = (re.sub(r"^([^\d.]{10})(?=\d+\.\d)", r"\1 ", line) for line in text_lines(path))
    (count,), *lines = filter(None, map(str.split, spaced))
    rows: list[tuple[str, list[str]]] = []
    for words in lines:
        label = list(takewhile(lambda word: not is_number(word), words))
        if label or not rows:
            rows.append((" ".join(label), []))
        rows[-1][1].extend(words[len(label) :])
    n, sizes = int(count), [len(values) for _, values in rows]
    rising = list(range(sizes[0], sizes[0] + len(rows))) if rows else []
    is_upper = sizes[-1:] in ([0], [1]) and sizes == list(range(sizes[0], sizes[-1] - 1, -1))
    if len(rows) != n or not (set(sizes) == {n} or is_upper or (sizes == rising and sizes[0] < 2)):
        raise IsophoneError(
            f"{path} begins as a PHYLIP matrix of {n}, but its {len(rows)} rows make no square or "
            "triangle of that size. Each row needs a name that is no number, and its distances."
        )
    for name, values in rows:
        others = rows[n - len(values) :] if is_upper else rows
        for (other, _), text in zip(others, values, strict=False):
            yield name, other, parse_number(text, f"{path}, row {name}")


def _of_nexus(path: Path) -> Iterator[Cell]:
    from commonnexus import Nexus

    try:
        matrix = Nexus("".join(text_lines(path))).DISTANCES.get_matrix()
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        StopIteration,
        ValueError,
    ) as error:
        raise IsophoneError(
            f"{path} is NEXUS, but has no DISTANCES block with a row of numbers for each of its "
            "taxa. Export the distances from your program again."
        ) from error
    for a, row in matrix.items():
        yield from ((a, b, None if value is None else float(value)) for b, value in row.items())
