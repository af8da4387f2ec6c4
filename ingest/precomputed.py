"""Ingesting vectors that come with no audio: the user's own table, or an atlas."""

import hashlib
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.base.sql import scalar
from isophone.base.text import composed
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import Atlas, citation_of, licence_of, read_atlas
from isophone.ingest.corpora.layouts.embedding_tables import read_embeddings
from isophone.ingest.encoders import CATALOGUE, encoder_name
from isophone.ingest.encoders.catalogue import FINGERPRINTS
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages.notices import label_table, resolve_and_report
from isophone.ingest.steps.summary import IngestSummary, summarise
from isophone.ingest.store.atlases import store_stated_clips
from isophone.ingest.store.connection import reading
from isophone.ingest.store.default_encoder import default_encoder, encoders_in_use
from isophone.ingest.store.rules import merge
from isophone.ingest.store.sources import BUILT_IN_ATLAS, Source, name_apart_from_atlas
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
        return _store(work, vectors, {VECTOR_NAME: "vector"}, source, info)


def ingest_atlas(
    db: Path, file: Path | None = None, encoder: str | None = None, for_placing: bool = False
) -> IngestSummary:
    """Load an atlas file, or the built-in one. Recordings that the user also has count once."""
    if file is None:
        atlas = atlas_named(encoder_name(encoder or default_encoder(db)))
        # The encoders' atlases share this corpus, so loading one must not prune another's clips.
        source = Source("reference", BUILT_IN_ATLAS, BUILT_IN_ATLAS, "atlas")
    else:
        atlas, file = read_atlas(file), file.resolve()
        _check_encoder(db, file, atlas.info, encoder)
        corpus = composed(file.stem)
        corpus = f"{corpus} (file)" if corpus == BUILT_IN_ATLAS else corpus
        source = Source("reference", str(file), corpus, "atlas", is_named=False, prune=True)
    credit = {"licence": licence_of(atlas.credits), "citation": citation_of(atlas.credits)}
    source = replace(source, is_for_placing=for_placing, **credit)
    columns = {name: f"vector {name}" for name in atlas.vectors}
    rows = _atlas_rows(atlas, source.origin, columns)
    with open_workspace(db) as work:
        vectors = work.write(rows.schema, rows.to_batches())
        return _store(work, vectors, columns, source, atlas.info, atlas.clips)


def _check_encoder(db: Path, file: Path, info: EncoderInfo, wanted: str | None) -> None:
    """An atlas is of no use beside vectors of other weights, and would pass unnoticed."""
    known, in_use = dict(FINGERPRINTS), []
    if db.exists():
        with reading(db) as con:
            known |= con.execute("select encoder, fingerprint from raw.encoders").fetchall()
            in_use = encoders_in_use(con)
    made_with = f"{file.name} was made with {info.name} (fingerprint {info.fingerprint})"
    if known.get(info.name, info.fingerprint) != info.fingerprint:
        raise IsophoneError(
            f"{made_with}, but here {info.name} has the fingerprint {known[info.name]}, so their "
            "vectors cannot be compared. Ask for an atlas that was made with these weights."
        )
    expected = (
        [wanted if wanted in (*known, info.name) else encoder_name(wanted)] if wanted else in_use
    )
    fits = (name == info.name or known.get(name) == info.fingerprint for name in expected)
    if expected and not any(fits):
        raise IsophoneError(
            f"{made_with}, and cannot be compared with {listed(expected)}. Use another --db, or "
            f"give --encoder {info.name} here and to `isophone place`."
        )


def _atlas_rows(atlas: Atlas, origin: str, columns: dict[str, str]) -> pa.Table:
    clips, text_map = atlas.clips, pa.map_(pa.string(), pa.string())
    sources = [spans[0]["source_id"] for spans in clips["spans"].to_pylist()]
    corpora = [[("atlas_corpus", corpus)] for corpus in clips["corpus"].to_pylist()]
    rows = {
        "line": range(len(clips)),
        "path": [f"{origin}/{source}" for source in sources],
        "label": clips["language"],
        "speaker": clips["speaker"],
        "attributes": pa.array(corpora, text_map),
        "source_id": sources,
        "recording_id": clips["clip_id"],
        "stated_duration_s": clips["duration_s"],
        **dict.fromkeys(("container", "gender", "problem"), pa.nulls(len(clips), pa.string())),
        **{column: list(atlas.vectors[name]) for name, column in columns.items()},
    }
    return pa.table(
        rows | ({"probabilities": list(atlas.probabilities)} if atlas.info.labels else {})
    )


def _store(
    work: Workspace,
    vectors: WorkTable,
    columns: dict[str, str],
    source: Source,
    info: EncoderInfo,
    stated_clips: pa.Table | None = None,
) -> IngestSummary:
    """Store labels and vectors in one transaction. `columns` has each vector's, by its name."""
    with work.in_memory(vector_rows=vectors) as con:
        found = con.execute("select distinct label from vector_rows where label is not null")
        languages = resolve_and_report(label for (label,) in found.fetchall())
        con.register("labels", label_table(languages))
        incoming = work.save(con, INCOMING)
    with work.writing(incoming=incoming, vector_rows=vectors) as con:
        encoder = register_encoder(con, info)
        if stated_clips:
            store_stated_clips(con, stated_clips)
        merged = merge(con, source, languages.values())
        embedded = Embedded(encoder, store_precomputed(con, encoder, columns))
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
