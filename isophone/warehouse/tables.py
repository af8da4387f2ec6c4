"""Reading a model's inputs and shaping its result."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import ColumnExpression, ConstantExpression
from duckdb import DuckDBPyRelation as Relation
from numpy.typing import NDArray

from isophone.analytics.arrays import Floats
from isophone.warehouse.settings import Settings

Row = dict[str, Any]


def rows_of(relation: Relation) -> list[Row]:
    return relation.to_arrow_table().to_pylist()


def rows_from(**columns: NDArray[Any]) -> list[Row]:
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]


def where(relation: Relation, **values: str) -> Relation:
    """The rows with these values, such as one encoder's."""
    for column, value in values.items():
        relation = relation.filter(ColumnExpression(column) == ConstantExpression(value))
    return relation


def settings_of(relation: Relation) -> Settings:
    """From the model `int_settings`."""
    return Settings.model_validate_json(rows_of(relation)[0]["settings"])


@cache
def schema_of(columns: str) -> pa.Schema:
    """An Arrow schema from SQL column definitions, such as "encoder varchar, rank integer"."""
    with duckdb.cursor() as con:
        empty = con.sql(f"select unnest(null::struct({columns})) limit 0")
        return empty.to_arrow_table().schema


def from_rows(columns: str, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    """A table that keeps its columns even when it has no rows."""
    return pa.Table.from_pylist(list(rows), schema_of(columns))


def from_columns(columns: str, parts: Iterable[Mapping[str, Any]]) -> pa.Table:
    """The same from blocks of equally long arrays, in which NaN means NULL.

    A single value stands for every row of its block, and a column that is left out is NULL.
    """
    schema = schema_of(columns)

    def block(part: Mapping[str, Any]) -> pa.Table:
        n_rows = max(len(cells) for cells in part.values() if not np.isscalar(cells))
        arrays = [
            pa.repeat(pa.scalar(cells, field.type), n_rows)
            if (cells := part.get(field.name)) is None or np.isscalar(cells)
            else pa.array(cells, field.type, from_pandas=True)
            for field in schema
        ]
        return pa.table(arrays, schema=schema)

    return pa.concat_tables([schema.empty_table(), *map(block, parts)])


def square_of(pairs: pa.Table, column: str, keys: Sequence[str]) -> Floats:
    """A column of pairs as a symmetric matrix of these languages, NaN where there is none."""
    a, b = (
        pc.index_in(pairs[side], pa.array(keys, pa.string())).fill_null(len(keys)).to_numpy()
        for side in ("language_a", "language_b")
    )
    square = np.full((len(keys) + 1,) * 2, np.nan)
    square[a, b] = square[b, a] = pairs[column].cast(pa.float64()).to_numpy()
    return square[:-1, :-1]
