"""What an ingest has yet to decode, as jobs: first new recordings, and then the planned clips."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from math import ceil
from typing import TypeVar

from more_itertools import constrained_batches

from isophone.base.sql import scalar
from isophone.ingest.audio import jobs
from isophone.ingest.audio.jobs import Decoded, Job, NewRecording
from isophone.ingest.problems import MISSING, kind_of
from isophone.ingest.spans import Clip, Span
from isophone.ingest.steps.embedding import Stream
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.sources import Role, Source, mark_unfinished
from isophone.ingest.store.workspace import Workspace, WorkTable

# To guess how much work a file is: a sentence, or more if it is larger than one in a studio's WAV.
SENTENCE_S, BYTES_PER_S = 5, 200_000

# A reference needs all of the encoder's vectors. A query needs only the first, so that placing an
# atlas clip never replaces the reference's.
EMBEDDED = """
    select clip_id from raw.embeddings
    inner join raw.encoders using (encoder)
    where encoder = $encoder and vector_name = vector_names[if($role = 'query', 1, -1)]
"""
# New recordings, those whose file could not be opened last time, and those measured in format 1,
# which has no `is_mended`.
UNMEASURED = f"""
    select distinct on (recording_id)
        recording_id, path, container, start_s, end_s, channel,
        recording_id not in ({EMBEDDED}) as needs_vector
    from incoming
    anti join (
        from raw.measurements where is_mended is not null and {kind_of("problem")} != '{MISSING}'
    ) using (recording_id)
    where is_sampled and recording_id is not null
    order by path, start_s, end_s, channel
"""
# Such as a long word among short ones, which has been embedded alone and will be joined.
UNUSED = f"""
    select count(*) from unmeasured
    where needs_vector and recording_id in ({EMBEDDED})
        and recording_id not in (select clip_id from raw.clips where role = $role)
"""
# A new word can move its older neighbours into new joins, so all of its corpus's joins count.
PENDING_SPANS = f"""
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
    pending as (
        select distinct on (clip_id)
            clip_id, duration_s, spans,
            clip_id not in ({EMBEDDED}) as needs_vector,
            clip_id not in (select clip_id from raw.acoustics) as needs_acoustics
        from raw.clips
        semi join wanted using (clip_id)
        where needs_vector or needs_acoustics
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
    select
        clip_id, duration_s, needs_vector, needs_acoustics, position, path, container,
        span.start_s, span.end_s, span.channel
    from (
        select *, unnest(spans) as span, generate_subscripts(spans, 1) as position from pending
    ) as pieces
    inner join places on places.source_id = span.source_id
    order by spans[1].source_id, spans[1].start_s, clip_id, position
"""

T = TypeVar("T")


def decode_recordings(
    work: Workspace, incoming: WorkTable, files: LocalFiles, source: Source, stream: Stream
) -> WorkTable:
    """Measure the recordings that are new, and embed the sentences among them. It returns those."""
    scope = {"role": source.role, "encoder": stream.encoder}
    with work.reading(incoming=incoming) as con:
        unmeasured = work.save(con, UNMEASURED, **scope)
    if unmeasured.n_rows:
        with work.writing() as con:
            mark_unfinished(con, source)
    files.fetch(unmeasured)
    recordings = (
        NewRecording(row["recording_id"], files.span(row), row["needs_vector"], source.joins_words)
        for row in unmeasured.rows()
    )
    timed = ((one, _likely_seconds(one.span)) for one in recordings)
    stream.run(_jobs(jobs.of_recordings, timed), unmeasured.n_rows, "recordings")
    return unmeasured


def decode_planned_clips(
    work: Workspace, incoming: WorkTable, files: LocalFiles, role: Role, stream: Stream
) -> None:
    """Those that still lack a vector or their acoustics."""
    scope = {"role": role, "encoder": stream.encoder}
    with work.reading(incoming=incoming) as con:
        spans = work.save(con, PENDING_SPANS, **scope)
    files.fetch(spans)
    about = ("clip_id", "duration_s", "needs_vector", "needs_acoustics")
    by_clip = groupby(spans.rows(), lambda row: [row[column] for column in about])
    timed = (
        (Clip(clip_id, tuple(map(files.span, rows)), *needs), duration_s)
        for (clip_id, duration_s, *needs), rows in by_clip
    )
    n_clips = sum(batch["position"].to_pylist().count(1) for batch in spans.batches())
    stream.run(_jobs(jobs.of_clips, timed), n_clips, "clips")


def count_new_clips(work: Workspace, unmeasured: WorkTable, role: Role, stream: Stream) -> int:
    scope = {"role": role, "encoder": stream.encoder}
    with work.reading(unmeasured=unmeasured) as con:
        return stream.n_embedded - scalar(con, UNUSED, scope)


def _jobs(
    decode: Callable[[Sequence[T]], Decoded], timed: Iterable[tuple[T, float]]
) -> Iterator[Job]:
    batches = constrained_batches(timed, jobs.JOB_S, get_len=lambda one: ceil(one[1]), strict=False)
    return (partial(decode, [item for item, _ in batch]) for batch in batches)


def _likely_seconds(span: Span) -> float:
    if span.end_s is not None:
        return span.end_s - (span.start_s or 0)
    with suppress(OSError):
        return max(SENTENCE_S, os.stat(span.file).st_size / BYTES_PER_S)  # noqa: PTH116
    return SENTENCE_S
