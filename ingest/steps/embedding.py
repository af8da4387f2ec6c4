"""Embedding the clips that have no vector from this encoder yet."""

from pathlib import Path

from isophone.base.progress import progress_bar
from isophone.ingest.encoders import encoder_name, open_embedder
from isophone.ingest.options import IngestOptions
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.steps.pending import clip_batches, count_clips, pending_spans
from isophone.ingest.store.sources import Role
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.vectors import Embedded, register_encoder
from isophone.ingest.store.workspace import Workspace, WorkTable

# A reference needs all of the encoder's vectors. A query needs only the first, so that placing an
# atlas clip never replaces the reference's.
EMBEDDED = """
    select clip_id from raw.embeddings
    inner join raw.encoders using (encoder)
    where encoder = $encoder and vector_name = vector_names[if($role = 'query', 1, -1)]
"""


def embed_clips(
    work: Workspace,
    incoming: WorkTable,
    files: LocalFiles,
    role: Role,
    spec: str,
    options: IngestOptions,
) -> Embedded:
    def pending(encoder: str) -> WorkTable:
        return pending_spans(work, incoming, role, EMBEDDED, encoder=encoder)

    encoder = encoder_name(spec)
    spans = pending(encoder)
    # Only loading a local checkpoint shows whether it is the one that its name stands for.
    if not spans.n_rows and not Path(spec).is_dir():
        return Embedded(encoder, 0)
    spool, n_new = Spool(work.db), 0
    with open_embedder(spec, options.device, options.scheduler) as embedder:
        with work.writing() as con:
            registered = register_encoder(con, embedder.info)
        if registered != encoder:
            encoder, spans = registered, pending(registered)
        files.fetch(spans)
        with progress_bar("Embedding", count_clips(spans), "clips") as bar:
            for batch in embedder.run(clip_batches(spans, files, embedder.batch_seconds)):
                spool.add(embedder.info, batch, work.folder)
                n_new += len(batch.table)
                bar.update(len(batch.table) + len(batch.failures))
    spool.close()
    return Embedded(encoder, n_new)
