"""Storing encoders, and vectors that come with no audio. All other vectors go through the spool."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.sql import quoted, scalar
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages import resolve_encoder_labels
from isophone.ingest.store.connection import mark_changed
from isophone.ingest.store.reference_data import store_languages

MISSING = """
    from vector_rows
    where line in (
        select min(line) from vector_rows
        anti join (select clip_id from {stored} encoder = $encoder) on clip_id = recording_id
        where problem is null
        group by recording_id
    )
"""


class Embedded(NamedTuple):
    encoder: str  # its name in the warehouse
    n_new_clips: int


def register_encoder(con: Connection, info: EncoderInfo) -> str:
    """The warehouse's name for an encoder. The same weights keep the name they first had."""
    if name := scalar(
        con, "select encoder from raw.encoders where fingerprint = ?", [info.fingerprint]
    ):
        return name
    if scalar(con, "select 1 from raw.encoders where encoder = ?", [info.name]):
        raise IsophoneError(
            f"This warehouse already has an encoder named {info.name}, with other weights or "
            "dimensions, and their vectors cannot be mixed. Use another name (a local checkpoint "
            "is named after its folder) or another --db."
        )
    con.execute(
        "insert into raw.encoders "
        "select ?, ?, ?, ?, ?, ?, ?, coalesce(max(position), 0) + 1 from raw.encoders",
        [
            info.name,
            info.fingerprint,
            info.checkpoint,
            list(info.vector_names),
            info.dimensions,
            info.licence,
            info.citation,
        ],
    )
    if info.labels:
        _store_labels(con, info)
    mark_changed(con)
    return info.name


def _store_labels(con: Connection, info: EncoderInfo) -> None:
    languages = resolve_encoder_labels(info.labels)
    store_languages(con, languages.values())
    count = len(info.labels)
    class_vectors = [None] * count if info.class_vectors is None else list(info.class_vectors)
    labels = {
        "encoder": [info.name] * count,
        "position": range(1, count + 1),
        "label": info.labels,
        "language": [languages[label].key for label in info.labels],
        "class_vector": pa.array(class_vectors, pa.list_(pa.float32())),
    }
    con.register("new_labels", pa.table(labels))
    con.execute("insert into raw.encoder_labels by name from new_labels")


def store_precomputed(con: Connection, encoder: str, columns: Mapping[str, str]) -> int:
    """Store what the encoder lacks from the table `vector_rows`, and count the new clips.

    `columns` gives the column for each vector's name, the first vector first.
    """
    con.execute("set preserve_insertion_order = false")
    counts = [
        scalar(
            con,
            f"insert into raw.embeddings select $encoder, recording_id, $name, {quoted(column)} "
            + MISSING.format(stored="raw.embeddings where vector_name = $name and"),
            {"encoder": encoder, "name": name},
        )
        for name, column in columns.items()
    ]
    if "probabilities" in con.table("vector_rows").columns:
        con.execute(
            "insert into raw.predictions select $encoder, recording_id, probabilities "
            + MISSING.format(stored="raw.predictions where"),
            {"encoder": encoder},
        )
    if any(counts):
        mark_changed(con)
    return counts[0]
