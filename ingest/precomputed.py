"""Ingesting a table of vectors that were made elsewhere."""

import hashlib
from itertools import chain
from pathlib import Path

import pyarrow as pa

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.ingest.corpora.layouts.embedding_tables import read_embeddings
from isophone.ingest.encoders import CATALOGUE
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.steps.ready_vectors import store_ready_vectors
from isophone.ingest.steps.summary import IngestSummary
from isophone.ingest.store.sources import Source, name_apart_from_atlas
from isophone.ingest.store.workspace import open_workspace

VECTOR_NAME = "embedding"


def ingest_embeddings(db: Path, file: Path, encoder: str, name: str | None = None) -> IngestSummary:
    """Store a table of vectors. Ingested again under the same encoder, it replaces its old rows."""
    if encoder in {entry.name for entry in CATALOGUE}:
        # Their preprocessing is unknown, so they must never pass for the encoder's own vectors.
        encoder = f"{encoder}-imported"
        notify(f"Vectors made elsewhere are kept apart from isophone's own, as {encoder}.")
    file = file.resolve()
    batches = (_identified(batch, file, encoder) for batch in read_embeddings(file))
    first = next(batches, None)
    if first is None:
        raise IsophoneError(f"{file} has no rows under its header. Check the file.")
    with open_workspace(db) as work:
        vectors = work.write(first.schema, chain([first], batches))
        with work.in_memory(vector_rows=vectors) as con:
            width = scalar(con, "select len(vector) from vector_rows where problem is null limit 1")
            if width is None:
                problem = scalar(con, "select problem from vector_rows limit 1")
                raise IsophoneError(f"No row of {file} can be used. The first says: {problem}")
        info = EncoderInfo(encoder, f"imported:{width}:{encoder}", (VECTOR_NAME,), width)
        origin, corpus = f"{file} as {encoder}", name_apart_from_atlas(name or file.stem)
        source = Source("reference", origin, corpus, "embeddings", prune=True)
        return store_ready_vectors(work, vectors, {VECTOR_NAME: "vector"}, source, info)


def _identified(batch: pa.RecordBatch, file: Path, encoder: str) -> pa.RecordBatch:
    """With no audio to hash, a clip is its vector."""
    ids = pa.array(
        [
            hashlib.sha256(encoder.encode() + vector.values.to_numpy().tobytes()).hexdigest()[:32]
            if vector.is_valid
            else None
            for vector in batch["vector"]
        ],
        pa.string(),
    )
    added = {
        "path": pa.array(
            [f"{file} as {encoder}, line {line}" for line in batch["line"].to_pylist()]
        ),
        "container": pa.repeat(str(file), len(batch)),
        "source_id": ids,
        "recording_id": ids,
        "stated_duration_s": pa.nulls(len(batch), pa.float64()),
    }
    return pa.record_batch([*batch.columns, *added.values()], [*batch.schema.names, *added])
