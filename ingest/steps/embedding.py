"""Embedding the clips that have no vector from this encoder yet."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil
from pathlib import Path

from more_itertools import constrained_batches

from isophone.base.progress import progress_bar
from isophone.ingest.encoders import encoder_name, open_embedder
from isophone.ingest.options import IngestOptions
from isophone.ingest.spans import Clip, Span
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.sources import Role
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.vectors import Embedded, register_encoder
from isophone.ingest.store.workspace import Workspace, WorkTable

# The clips of this run that lack some of the encoder's vectors, with the files they come from.
# A query needs only the default vector, so placing an atlas clip never replaces the reference's.
# A new word can move its older neighbours into new joins, so all of its corpus's joins count.
PENDING_SPANS = """
    with
    parts as (
        select clip_id, corpus, preparation, unnest(recording_ids) as recording_id
        from raw.clips
        where role = $role
    ),
    listed as (from parts semi join (from incoming where is_sampled) using (recording_id)),
    wanted as (
        select clip_id from listed
        union select clip_id from parts semi join listed using (corpus) where preparation = 'joined'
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
            select source_id, path, container, 1 as preference from incoming where is_sampled
            union all
            select source_id, path, container, 2 from raw.recordings
            where stated_duration_s is null
        )
        order by preference, path
    )
    select clip_id, duration_s, position, path, container, span.start_s, span.end_s, span.channel
    from (
        select *, unnest(spans) as span, generate_subscripts(spans, 1) as position from pending
    ) as pieces
    inner join places on places.source_id = span.source_id
    order by spans[1].source_id, spans[1].start_s, clip_id, position
"""


def embed_clips(
    work: Workspace, incoming: WorkTable, files: LocalFiles, role: Role, options: IngestOptions
) -> Embedded:
    def pending(encoder: str) -> WorkTable:
        with work.reading(incoming=incoming) as con:
            return work.save(con, PENDING_SPANS, role=role, encoder=encoder)

    encoder = encoder_name(options.encoder)
    spans = pending(encoder)
    # Only loading a local checkpoint shows whether it is the one that its name stands for.
    if not spans.n_rows and not Path(options.encoder).is_dir():
        return Embedded(encoder, 0)
    spool, n_new = Spool(work.db), 0
    with open_embedder(options.encoder, options.device, options.scheduler) as embedder:
        with work.writing() as con:
            registered = register_encoder(con, embedder.info)
        if registered != encoder:
            encoder, spans = registered, pending(registered)
        files.fetch(spans)
        with progress_bar("Embedding", _count_clips(spans), "clips") as bar:
            for batch in embedder.run(_batches(spans, files, embedder.batch_seconds)):
                spool.add(embedder.info, batch, work.folder)
                n_new += len(batch.table)
                bar.update(len(batch.table) + len(batch.failures))
    spool.close()
    return Embedded(encoder, n_new)


def _count_clips(spans: WorkTable) -> int:
    return sum(batch["position"].to_pylist().count(1) for batch in spans.batches())


def _batches(spans: WorkTable, files: LocalFiles, seconds: float) -> Iterator[list[Clip]]:
    def timed_clips() -> Iterator[tuple[Clip, float]]:
        by_clip = groupby(spans.rows(), lambda row: (row["clip_id"], row["duration_s"]))
        for (clip_id, duration_s), rows in by_clip:
            local = tuple(
                Span(files[row["path"]], row["start_s"], row["end_s"], row["channel"])
                for row in rows
            )
            samples = files.samples_file(clip_id)
            yield Clip(clip_id, local, str(samples) if samples.exists() else None), duration_s

    for batch in constrained_batches(
        timed_clips(), int(seconds), get_len=lambda timed: ceil(timed[1]), strict=False
    ):
        yield [clip for clip, _ in batch]
