"""The whole of an ingest, from a corpus on disk to vectors in the warehouse."""

from pathlib import Path

from isophone.ingest.corpora.recognition import read_corpus
from isophone.ingest.encoders import encoder_name
from isophone.ingest.options import IngestOptions
from isophone.ingest.steps.embedding import Stream
from isophone.ingest.steps.listing import list_recordings
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.steps.pending import count_new_clips, decode_planned_clips, decode_recordings
from isophone.ingest.steps.scanning import identify_recordings
from isophone.ingest.steps.summary import IngestSummary, summarise
from isophone.ingest.store.connection import ensure_warehouse
from isophone.ingest.store.default_encoder import default_encoder
from isophone.ingest.store.rules import merge
from isophone.ingest.store.sources import Role, audio_source
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.vectors import Embedded
from isophone.ingest.store.workspace import open_workspace


def ingest_audio(
    db: Path, path: Path, options: IngestOptions, role: Role = "reference"
) -> IngestSummary:
    """Each step skips what is done, so running this again after an interruption finishes it."""
    encoder = options.encoder or default_encoder(db)
    encoder_name(encoder)  # a mistyped name should not cost a pass over the corpus
    corpus = read_corpus(path, options.language, options.split, options.tiers, options.encoding)
    source = audio_source(path, corpus, role, options)
    with open_workspace(db) as work:
        # Give each row a language, and draw the sample. No audio is opened yet.
        listing = list_recordings(work, corpus.recordings, source, options.max_clips_per_language)
        ensure_warehouse(db)
        Spool(db).close()  # an interrupted run may have left vectors waiting

        # Name each recording by its bytes.
        files = LocalFiles(work.folder)
        incoming = identify_recordings(work, listing.rows, files, role)
        with Stream(work, encoder, options) as stream:
            stream.identify()
            # Decode those that are new, once. A sentence is measured and embedded in one go.
            new = decode_recordings(work, incoming, files, source, stream)

            # Store the labels, and plan how to cut long recordings and join words. Embed those.
            with work.writing(incoming=incoming) as con:
                merged = merge(con, source, listing.languages)
            decode_planned_clips(work, incoming, files, role, stream)
            embedded = Embedded(stream.encoder, count_new_clips(work, new, role, stream))
        with work.reading(incoming=incoming) as con:
            return summarise(con, merged, embedded, listing.rows.n_rows)
