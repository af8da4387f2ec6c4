"""The clips of this run that a step has yet to work on, with the files that they come from."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil

from more_itertools import constrained_batches

from isophone.ingest.spans import Clip, Span
from isophone.ingest.steps.local_files import LocalFiles
from isophone.ingest.store.sources import Role
from isophone.ingest.store.workspace import Workspace, WorkTable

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
    done as ({done}),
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


def pending_spans(
    work: Workspace, incoming: WorkTable, role: Role, done: str, **parameters: str
) -> WorkTable:
    """A row for each span of each clip whose id the query `done` does not give."""
    with work.reading(incoming=incoming) as con:
        return work.save(con, PENDING_SPANS.format(done=done), role=role, **parameters)


def count_clips(spans: WorkTable) -> int:
    return sum(batch["position"].to_pylist().count(1) for batch in spans.batches())


def clip_batches(spans: WorkTable, files: LocalFiles, seconds: float) -> Iterator[list[Clip]]:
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
