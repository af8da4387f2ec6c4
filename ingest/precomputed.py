"""Ingesting vectors that come with no audio: the user's own table, or the atlas."""

import hashlib
from itertools import chain
from pathlib import Path

import pyarrow as pa

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.ingest.atlas import CITATION, CORPUS, LICENCE, atlas_named
from isophone.ingest.corpora.layouts.embedding_tables import read_embeddings
from isophone.ingest.encoders import CATALOGUE, DEFAULT_ENCODER, encoder_name
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages.notices import label_table, resolve_and_report
from isophone.ingest.steps.summary import IngestSummary, summarise
from isophone.ingest.store.rules import merge
from isophone.ingest.store.sources import Source, name_apart_from_atlas
from isophone.ingest.store.vectors import Embedded, register_encoder, store_precomputed
from isophone.ingest.store.workspace import Workspace, WorkTable, open_workspace

VECTOR_NAME = "embedding"
INCOMING = """
    select
        line as row, path, container, null::double as start_s, null::double as end_s,
        null::integer as channel, label, language, speaker, gender, attributes, source_id,
        recording_id, stated_duration_s, problem, true as is_sampled
    from vector_rows left join labels using (label)
"""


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
        return _store(work, vectors, source, info)


def ingest_atlas(db: Path, encoder: str = DEFAULT_ENCODER) -> IngestSummary:
    """Load the shipped reference languages. Recordings that the user also has count once."""
    atlas = atlas_named(encoder_name(encoder))
    nothing = pa.nulls(len(atlas.source_ids), pa.string())
    rows = pa.table(
        {
            "line": range(len(nothing)),
            "path": [f"{CORPUS}/{source}" for source in atlas.source_ids],
            "label": atlas.languages,
            "speaker": atlas.speakers,
            "attributes": pa.nulls(len(nothing), pa.map_(pa.string(), pa.string())),
            "source_id": atlas.source_ids,
            "recording_id": atlas.clip_ids,
            "stated_duration_s": atlas.durations_s.astype(float).round(3),
            "vector": list(atlas.vectors),
            "probabilities": list(atlas.probabilities),
            **dict.fromkeys(("container", "gender", "problem"), nothing),
        }
    )
    with open_workspace(db) as work:
        vectors = work.write(rows.schema, rows.to_batches())
        source = Source("reference", CORPUS, CORPUS, "atlas", LICENCE, CITATION, prune=True)
        return _store(work, vectors, source, atlas.info)


def _store(work: Workspace, vectors: WorkTable, source: Source, info: EncoderInfo) -> IngestSummary:
    """Store labels and vectors in one transaction."""
    with work.in_memory(vector_rows=vectors) as con:
        found = con.execute("select distinct label from vector_rows where label is not null")
        languages = resolve_and_report(label for (label,) in found.fetchall())
        con.register("labels", label_table(languages))
        incoming = work.save(con, INCOMING)
    with work.writing(incoming=incoming, vector_rows=vectors) as con:
        encoder = register_encoder(con, info)
        merged = merge(con, source, languages.values())
        embedded = Embedded(encoder, store_precomputed(con, encoder, info))
    with work.reading(incoming=incoming) as con:
        return summarise(con, merged, embedded, incoming.n_rows)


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
