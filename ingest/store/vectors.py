"""Storing encoders, and vectors that come with no audio. All other vectors go through the spool."""

from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.sql import scalar
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages import resolve_encoder_labels
from isophone.ingest.store.connection import mark_changed
from isophone.ingest.store.reference_data import store_languages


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


def store_precomputed(con: Connection, encoder: str, info: EncoderInfo) -> int:
    """Store the vectors of the table `vector_rows` that the encoder lacks, and count them."""
    con.execute(
        """
        create temp table missing as
        select min(line) as line from vector_rows
        anti join (select clip_id from raw.embeddings where encoder = ?) on clip_id = recording_id
        where problem is null
        group by recording_id
        """,
        [encoder],
    )
    fresh = "from vector_rows where line in (select line from missing)"
    con.execute("set preserve_insertion_order = false")
    con.execute(
        f"insert into raw.embeddings select ?, recording_id, ?, vector {fresh}",
        [encoder, info.vector_names[0]],
    )
    if info.labels:
        con.execute(
            f"insert into raw.predictions select ?, recording_id, probabilities {fresh}", [encoder]
        )
    if n_new := scalar(con, "select count(*) from missing"):
        mark_changed(con)
    return n_new
