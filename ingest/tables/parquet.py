"""Opening Parquet files, and reading their plain columns as text."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.tables.text_files import MAX_ROWS, reading, too_many_rows

PARQUET_SUFFIXES = (".parquet", ".pq")


def parquet_cells(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The names of the plain columns, and then their cells, with each row's number."""
    with open_parquet(path) as file:
        classes, number = class_names(file.schema_arrow), count(1)
        yield 0, (names := [field.name for field in file.schema_arrow if is_plain(field.type)])
        for batch in file.iter_batches(4096, columns=names):
            columns = [text_column(batch[name], classes.get(name)).to_pylist() for name in names]
            yield from (
                (next(number), list(map(composed, row))) for row in zip(*columns, strict=True)
            )


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # Buffered page by page: by default a whole row group is held in memory.
        with reading(path), pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            if file.metadata.num_rows > MAX_ROWS:
                raise too_many_rows(path)
            yield file
    except (pa.ArrowException, ValueError) as error:
        raise IsophoneError(f"cannot read {path} as Parquet ({error}); fetch it again") from error


def is_plain(kind: pa.DataType) -> bool:
    """Text, a number, a date or the like: not a list, a struct or bytes."""
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    return not (pa.types.is_nested(kind) or is_bytes or isinstance(kind, pa.BaseExtensionType))


def class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """The names behind each column that Hugging Face stores as class numbers."""
    try:
        features: dict[str, Any] = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    except (KeyError, TypeError, ValueError):
        return {}
    return {
        column: feature["names"]
        for column, feature in features.items()
        if isinstance(feature, dict) and feature.get("names")
    }


def text_column(values: pa.Array, names: list[str] | None) -> pa.Array:
    """The values as text, empty where unknown. Class numbers become their `names`."""
    if names and pa.types.is_integer(values.type):
        numbers = pa.array(range(len(names)), pa.int64())
        values = pa.array(names, pa.string()).take(pc.index_in(values.cast(pa.int64()), numbers))
    return values.cast(pa.string()).fill_null("")
