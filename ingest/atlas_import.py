"""Ingesting an atlas: the built-in one, or a file that someone exported."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import Atlas, citation_of, licence_of, read_atlas
from isophone.ingest.encoders import encoder_name
from isophone.ingest.encoders.catalogue import FINGERPRINTS
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.steps.ready_vectors import store_ready_vectors
from isophone.ingest.steps.summary import IngestSummary
from isophone.ingest.store.atlases import corpus_for
from isophone.ingest.store.connection import ensure_warehouse, reading
from isophone.ingest.store.default_encoder import default_encoder, encoders_in_use
from isophone.ingest.store.sources import BUILT_IN_ATLAS, Source
from isophone.ingest.store.workspace import open_workspace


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
        ensure_warehouse(db)
        with reading(db) as con:
            source = Source(
                "reference", str(file), corpus_for(con, file, atlas), "atlas", prune=True
            )
    licence, citation = licence_of(atlas.credits), citation_of(atlas.credits)
    source = replace(source, licence=licence, citation=citation, is_for_placing=for_placing)
    columns = {name: f"vector {name}" for name in atlas.vectors}
    rows = _atlas_rows(atlas, source.origin, columns)
    with open_workspace(db) as work:
        vectors = work.write(rows.schema, rows.to_batches())
        return store_ready_vectors(work, vectors, columns, source, atlas.info, atlas.clips)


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
