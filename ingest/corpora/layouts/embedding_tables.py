"""Tables of vectors that were made elsewhere: CSV, TSV, xlsx or Parquet."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.labels import LABEL_ALIASES, gender_of
from isophone.ingest.languages import coordinates
from isophone.ingest.tables.cells import known, parse_number
from isophone.ingest.tables.parquet import (
    PARQUET_SUFFIXES,
    class_names,
    is_plain,
    open_parquet,
    text_column,
)
from isophone.ingest.tables.reading import Row, checked_columns, read_table

SCHEMA = pa.schema(
    [
        ("line", pa.int64()),
        ("label", pa.string()),
        ("speaker", pa.string()),
        ("gender", pa.string()),
        ("attributes", pa.map_(pa.string(), pa.string())),
        ("vector", pa.list_(pa.float32())),
        ("problem", pa.string()),
    ]
)
ALIASES = {**LABEL_ALIASES, **coordinates.ALIASES, "embedding": ("embeddings", "vector")}
DIMENSION = re.compile(r"d_?(\d+)")
BATCH_ROWS = 4096
TEXT_ROWS = 256  # how many rows are held as Python strings at once


class Chunk(NamedTuple):
    """Rows as the file has them, before they are checked."""

    lines: np.ndarray
    text: Mapping[str, pa.Array]  # every column but the vector's
    vectors: pa.ListArray
    problems: Mapping[int, str]  # by position in the chunk


def read_embeddings(path: Path) -> Iterator[pa.RecordBatch]:
    """Every row, in batches of `SCHEMA`. A bad row has a `problem` and no vector.

    In Parquet, `line` is the row's number from 1. The table's width is the commonest among its
    first rows.
    """
    is_parquet = path.suffix.lower() in PARQUET_SUFFIXES
    width = rows = 0
    for chunk in _parquet_chunks(path) if is_parquet else _text_chunks(path):
        lengths = pc.list_value_length(chunk.vectors).fill_null(0).to_numpy()
        width = width or int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
        rows += len(lengths)
        yield _checked(chunk, lengths, width, "row" if is_parquet else "line")
    if not rows:
        raise IsophoneError(f"{path} has no rows; it needs one for each vector")


def _vector_columns(path: Path, columns: Sequence[str]) -> list[str]:
    if "embedding" in columns:
        return ["embedding"]
    found = sorted((int(m[1]), m[0]) for m in map(DIMENSION.fullmatch, columns) if m)
    if not found:
        raise IsophoneError(f"{path} has no vectors; name their column embedding, or D1, D2, ...")
    for expected, (number, _) in enumerate(found, min(found[0][0], 1)):
        if number != expected:
            raise IsophoneError(f"{path} needs exactly one column D{expected}; check the header")
    return [name for _, name in found]


def _text_chunks(path: Path) -> Iterator[Chunk]:
    table = read_table(path, ["language"], ALIASES)
    vector_columns = _vector_columns(path, table.columns)
    others = [name for name in table.columns if name not in set(vector_columns)]

    def vector_of(row: Row) -> np.ndarray:
        if row.problem:
            raise IsophoneError(row.problem)
        if vector_columns == ["embedding"]:
            return _parse_list(row.cells["embedding"], f"line {row.line}")
        cells = list(map(row.cells.__getitem__, vector_columns))
        return _parse_cells(cells, f"line {row.line}", table.decimal_mark)

    while rows := list(islice(table.rows, TEXT_ROWS)):
        text = {name: pa.array([row.cells[name] for row in rows], pa.string()) for name in others}
        yield Chunk(np.array([row.line for row in rows]), text, *_parse_all(vector_of, rows))


def _parquet_chunks(path: Path) -> Iterator[Chunk]:
    with open_parquet(path) as file:
        schema = file.schema_arrow
        columns = checked_columns(path, schema.names, ["language"], ALIASES)
        own = dict(zip(columns, schema.names, strict=False))
        vector_columns = _vector_columns(path, columns)
        others = [name for name in columns if name not in set(vector_columns)]
        others = [name for name in others if is_plain(schema.field(own[name]).type)]
        if "language" not in others:
            raise IsophoneError(f"{path}: the language column must hold text")
        classes = class_names(schema)
        first = 1
        wanted = [own[name] for name in others + vector_columns]
        for batch in file.iter_batches(BATCH_ROWS, columns=wanted):
            lines = np.arange(first, first + len(batch))
            first += len(batch)
            text = {name: text_column(batch[own[name]], classes.get(own[name])) for name in others}
            values = [batch[own[name]] for name in vector_columns]
            if vector_columns != ["embedding"]:
                yield Chunk(lines, text, _joined(values), {})
            elif pa.types.is_nested(values[0].type):
                yield Chunk(lines, text, values[0].cast(pa.list_(pa.float32()), safe=False), {})
            else:
                cells = zip(text_column(values[0], None).to_pylist(), lines, strict=True)
                parsed = _parse_all(lambda cell: _parse_list(cell[0], f"row {cell[1]}"), cells)
                yield Chunk(lines, text, *parsed)


def _joined(dimensions: Sequence[pa.Array]) -> pa.ListArray:
    """A column for each dimension as one list column. An empty cell becomes NaN."""
    columns = [d.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False) for d in dimensions]
    matrix = np.array(columns).T
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * len(columns), matrix.ravel())


def _parse_all(
    parse: Callable[..., np.ndarray], rows: Iterable[object]
) -> tuple[pa.ListArray, dict[int, str]]:
    vectors: list[np.ndarray | None] = []
    problems = {}
    for position, row in enumerate(rows):
        try:
            vectors.append(parse(row))
        except IsophoneError as error:
            vectors.append(None)
            problems[position] = str(error)
    return pa.array(vectors, pa.list_(pa.float64())).cast(pa.list_(pa.float32())), problems


def _parse_list(text: str, where: str) -> np.ndarray:
    """A vector in one cell, as Python, NumPy, R, JSON or PostgreSQL prints it."""
    inner = re.sub(r"^\w*\(", "", text).strip("[](){} \t\n")
    # With no points in it, a comma that no space follows may be a decimal one.
    has_decimal_commas = (
        "." not in inner and re.search(r"\d,\d", inner) and re.search(r"[\s;]", inner)
    )
    if has_decimal_commas:
        return _parse_cells(re.split(r",?[\s;]+", inner), where, ",")
    return _parse_cells(inner.replace(",", " ").replace(";", " ").split(), where, ".")


def _parse_cells(cells: list[str], where: str, decimal_mark: str) -> np.ndarray:
    """Plain numbers take the quick way, and `parse_number` reads or refuses the rest."""
    plain = cells
    if decimal_mark == "," and "." not in (joined := "\0".join(cells)):
        plain = joined.replace(",", ".").split("\0")
    if decimal_mark == "." or plain is not cells:
        with suppress(ValueError):
            return np.fromiter(map(float, plain), float, len(plain))
    if not all(cells):
        filled = sum(map(bool, cells))
        raise IsophoneError(f"{where} has {filled} values where the table has {len(cells)}")
    return np.array([parse_number(cell, where, decimal_mark) for cell in cells])


def _checked(chunk: Chunk, lengths: np.ndarray, width: int, unit: str) -> pa.RecordBatch:
    count = len(lengths)
    labels = _tidied(chunk.text["language"], known)
    fits = (lengths == width) & (lengths > 0)
    vectors = chunk.vectors if fits.all() else chunk.vectors.filter(fits)
    matrix = vectors.flatten().to_numpy(zero_copy_only=False).reshape(fits.sum(), width)
    is_finite, is_nonzero = np.ones(count, bool), np.ones(count, bool)
    is_finite[fits], is_nonzero[fits] = np.isfinite(matrix).all(axis=1), matrix.any(axis=1)
    is_total = pc.equal(pc.utf8_lower(labels), "total").fill_null(False)
    faults = (
        (labels.is_null().to_numpy(zero_copy_only=False), "has no language"),
        (is_total.to_numpy(zero_copy_only=False), "is a row of totals"),
        (lengths == 0, "has no vector"),
        (~fits, "has {length} values where the table has {width}"),
        (~is_finite, "has a value that is missing or not finite"),
        (~is_nonzero, "has a vector of zeros"),
    )
    problems = dict(chunk.problems)
    for positions, fault in faults:
        for position in np.flatnonzero(positions).tolist():
            reason = fault.format(length=lengths[position], width=width)
            problems.setdefault(position, f"{unit} {chunk.lines[position]} {reason}")
    is_good = np.ones(count, bool)
    is_good[list(problems)] = False
    offsets = np.concatenate([[0], np.cumsum(is_good) * width])
    values = (matrix[is_good[fits]] if problems else matrix).ravel()
    unknown = pa.nulls(count, pa.string())
    columns = [
        chunk.lines,
        labels,
        _tidied(chunk.text.get("speaker", unknown), known),
        _tidied(chunk.text.get("gender", unknown), gender_of),
        _attributes({k: v for k, v in chunk.text.items() if k not in LABEL_ALIASES}, count),
        pa.ListArray.from_arrays(offsets, values, mask=pa.array(~is_good)),
        list(map(problems.get, range(count))) if problems else unknown,
    ]
    return pa.record_batch(columns, schema=SCHEMA)


def _tidied(column: pa.Array, tidy: Callable[[str | None], str | None]) -> pa.Array:
    encoded = column.dictionary_encode()
    tidied = pa.array(list(map(tidy, encoded.dictionary.to_pylist())), pa.string())
    return tidied.take(encoded.indices)


def _attributes(columns: Mapping[str, pa.Array], count: int) -> pa.MapArray:
    width = len(columns)
    keys = pa.array(list(columns), pa.string()).take(np.tile(np.arange(width), count))
    by_column = pa.concat_arrays([pa.array([], pa.string()), *columns.values()])
    by_row = np.arange(width * count).reshape(width, count).T.ravel()
    return pa.MapArray.from_arrays(np.arange(count + 1) * width, keys, by_column.take(by_row))
