"""Storing encoders and their vectors."""

from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages import resolve_encoder_labels, store_languages
from isophone.ingest.store.connection import mark_changed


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


def store_vectors(con: Connection, encoder: str, table: pa.Table) -> None:
    """Store `clip_id`, optional `probabilities` and a column per vector, replacing older ones."""
    con.register("batch", table)
    for target in ("embeddings", "predictions", "failures"):
        con.execute(
            f"delete from raw.{target} "
            "where encoder = ? and clip_id in (select clip_id from batch)",
            [encoder],
        )
    for name in table.column_names[1:]:
        con.register("vectors", table.select(["clip_id", name]).rename_columns(["id", "vector"]))
        if name == "probabilities":
            con.execute("insert into raw.predictions select ?, id, vector from vectors", [encoder])
        else:
            con.execute(
                "insert into raw.embeddings select ?, id, ?, vector from vectors", [encoder, name]
            )
