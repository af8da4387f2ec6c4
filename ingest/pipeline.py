"""Ingesting audio: list, identify, measure, label, embed. Each step skips what is already done."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil
from pathlib import Path

from more_itertools import constrained_batches

from isophone.ingest.corpora import read_corpus
from isophone.ingest.embedding import open_embedder
from isophone.ingest.encoders import encoder_name
from isophone.ingest.errors import IsophoneError
from isophone.ingest.identifying import identify_files
from isophone.ingest.labelling import CorpusEntry, Role, corpus_name, record_incoming
from isophone.ingest.listing import list_recordings
from isophone.ingest.local_files import LocalFiles
from isophone.ingest.options import IngestOptions
from isophone.ingest.progress import progress_bar
from isophone.ingest.scratch import Scratch, open_scratch
from isophone.ingest.spans import Clip, Span
from isophone.ingest.spool import Spool
from isophone.ingest.storing import register_encoder
from isophone.ingest.summary import IngestSummary, summarise
from isophone.ingest.surveying import measure_new
from isophone.ingest.warehouse import ensure_warehouse, scalar

# The clips of this run that lack some of the encoder's vectors, with the files they come from.
# A query needs only the default vector, so placing an atlas clip never replaces the reference's.
# A new word can move its older neighbours into new joins, so all of the corpus's joins count.
PENDING = """
    with
    parts as (
        select clip_id, corpus, preparation, unnest(recording_ids) as recording_id
        from raw.clips
        where role = $role
    ),
    wanted as (
        select clip_id from parts semi join incoming using (recording_id)
        union select clip_id from parts where preparation = 'joined' and corpus = $corpus
    ),
    done as (
        select clip_id from raw.embeddings
        inner join raw.encoders using (encoder)
        where encoder = $encoder and vector_name = vector_names[if($role = 'query', 1, -1)]
    ),
    pending as (
        select distinct on (clip_id) clip_id, duration_s, spans from raw.clips
        semi join (from wanted except from done) using (clip_id)
    ),
    places as (
        select distinct on (source_id) source_id, path, container
        from (
            select source_id, path, container, 1 as preference from incoming
            union all
            select source_id, path, container, 2 from raw.recordings
            where stated_duration_s is null
        )
        order by preference, path
    )
    select clip_id, duration_s, position, path, container, span.start_s, span.end_s
    from (
        select *, unnest(spans) as span, generate_subscripts(spans, 1) as position from pending
    ) as pieces
    inner join places on places.source_id = span.source_id
    order by spans[1].source_id, spans[1].start_s, clip_id, position
"""


def ingest_audio(
    db: Path, corpus: Path, options: IngestOptions, role: Role = "reference"
) -> IngestSummary:
    """Embed what is new in a corpus. Run again after any interruption, it finishes the job."""
    encoder_name(options.encoder)  # a mistyped name should not cost a pass over the corpus
    source = read_corpus(corpus, options.language, options.split, options.tiers, options.encoding)
    entry = CorpusEntry(
        role,
        corpus_name(options.name or source.name),
        source.layout,
        source.licence,
        source.citation,
        joins_words=options.join_words and not source.holds_sentences,
    )
    origin = str(corpus.resolve())
    with open_scratch(db) as scratch:
        fallback_label = source.name if role == "query" else None
        listing = list_recordings(
            scratch, source.recordings, fallback_label, options.max_clips_per_language
        )
        if not listing.rows_read:
            raise IsophoneError(f"{corpus} lists no recordings. Check the path and its contents.")
        ensure_warehouse(db)
        Spool(db).close()
        files = LocalFiles(scratch)
        identify_files(scratch, files)
        # A cluster's workers may not see this disk.
        measure_new(scratch, files, keep_samples=options.scheduler is None)
        with scratch.writing() as con:
            record_incoming(con, entry, origin, listing.languages, options.prune)
        encoder, n_new = _embed_pending(scratch, files, entry, options)
        with scratch.reading() as con:
            return summarise(con, entry, origin, encoder, listing.rows_read, n_new)


def _embed_pending(
    scratch: Scratch, files: LocalFiles, entry: CorpusEntry, options: IngestOptions
) -> tuple[str, int]:
    """The encoder's name in the warehouse, and how many clips it embedded."""
    encoder = encoder_name(options.encoder)
    total = _list_pending(scratch, entry, encoder)
    # Only loading a local checkpoint shows whether it is the one that its name stands for.
    if not total and not Path(options.encoder).is_dir():
        return encoder, 0
    with open_embedder(options.encoder, options.device, options.scheduler) as embedder:
        with scratch.writing() as con:
            registered = register_encoder(con, embedder.info)
        if registered != encoder:
            encoder, total = registered, _list_pending(scratch, entry, registered)
        files.fetch("from pending_spans")
        spool, n_new = Spool(scratch.db), 0
        with progress_bar("Embedding", total, "clips") as bar:
            for batch in embedder.run(_batches(scratch, files, embedder.batch_seconds)):
                spool.add(embedder.info, batch, scratch.folder)
                n_new += len(batch.table)
                bar.update(len(batch.table) + len(batch.failures))
    spool.close()
    return encoder, n_new


def _list_pending(scratch: Scratch, entry: CorpusEntry, encoder: str) -> int:
    with scratch.reading() as con:
        scratch.save(
            con, "pending_spans", PENDING, role=entry.role, corpus=entry.corpus, encoder=encoder
        )
    with scratch.alone() as con:
        return scalar(con, "select count(*) from pending_spans where position = 1")


def _batches(scratch: Scratch, files: LocalFiles, seconds: float) -> Iterator[list[Clip]]:
    def timed_clips() -> Iterator[tuple[Clip, float]]:
        rows = scratch.rows("pending_spans")
        for key, spans in groupby(rows, lambda row: (row["clip_id"], row["duration_s"])):
            local = (Span(files[span["path"]], span["start_s"], span["end_s"]) for span in spans)
            samples = files.samples_file(key[0])
            yield Clip(key[0], tuple(local), str(samples) if samples.exists() else None), key[1]

    for batch in constrained_batches(
        timed_clips(), int(seconds), get_len=lambda timed: ceil(timed[1]), strict=False
    ):
        yield [clip for clip, _ in batch]
