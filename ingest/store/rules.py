"""What an ingest may add to, relabel in and delete from raw.recordings.

Every way of bringing recordings in ends in `merge`. docs/reference/warehouse.md gives its rules to
users. An ingest adds to what is there. A stored row gives way only to a row about the same
recording, or to --prune, and it passes on whatever labels the new row does not give.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import scalar
from isophone.ingest.languages import Language
from isophone.ingest.store.clips import plan_clips
from isophone.ingest.store.connection import mark_changed
from isophone.ingest.store.reference_data import store_languages
from isophone.ingest.store.sources import (
    Source,
    corpus_to_join,
    drop_empty_corpora,
    mark_unfinished,
    store_corpus,
)

COLUMNS = """corpus, origin, path, container, start_s, end_s, channel, label, language, speaker,
    gender, attributes, source_id, recording_id, stated_duration_s, problem"""

# `stored` is what the warehouse has, `new` the usable incoming rows, and `unlisted` the stored rows
# that this ingest does not repeat. Atlas rows and the user's own are never compared, so that
# neither replaces the other where both have a recording, and nor are the rows of two atlases.
# A row counts as from this `origin` if the same list was reached in another way: by its folder, by
# a copy of an atlas, or as one of the folders below another.
# A row `is_plain_file` if it was found in a folder, and no manifest or transcript describes it.
STORED_AND_NEW = [
    """
    create temp table stored as
    select
        recordings.rowid as id, corpus, path, container, start_s, end_s, channel, label,
        speaker, source_id, recording_id, duration_s,
        if(
            layout = $layout and (layout = 'atlas' or list_contains($aliases::varchar[], origin))
            or layout in ('flat folder', 'language folders')
            and starts_with($whole_folder, origin || $separator)
            and starts_with(path, $whole_folder),
            $origin, origin
        ) as origin,
        attributes is null as is_plain_file,
        coalesce(start_s, end_s, channel) is not null as is_segment,
        hash(speaker, gender, attributes) as labels,
        coalesce(recordings.problem, measurements.problem) is not null as is_faulty
    from raw.recordings
    inner join raw.corpora using (role, corpus)
    left join raw.measurements using (recording_id)
    where role = $role
        and if(layout = 'atlas', $layout = 'atlas' and corpus = $corpus, $layout != 'atlas')
    """,
    """
    create temp table new as
    select
        row, path, start_s, end_s, channel, label, speaker, source_id, recording_id, duration_s,
        attributes is null as is_plain_file,
        hash(speaker, gender, attributes) as labels,
        measurements.problem is null as is_usable
    from incoming
    left join raw.measurements using (recording_id)
    where incoming.problem is null
    """,
    "create temp table unlisted as from stored anti join new using (path, recording_id)",
]

# The stored references that each new row is about. A lower rank is a better match.
MATCHES = """
    create temp table matches as
    from (
        -- The same stretch of the same file, whoever listed it.
        select id, row, 1 as rank, false as has_moved
        from stored inner join new using (path, recording_id)
        union all
        -- The same audio, moved or renamed.
        select id, row, 2, true
        from unlisted inner join new using (recording_id)
        where origin = $origin
            or coalesce(container, unlisted.path) in (from vanished)
            or (unlisted.path, unlisted.source_id) in (from edited)
        union all
        -- The same stretch of a file that has been edited.
        select id, row, 3, false
        from (from unlisted anti join new using (recording_id)) as old
        inner join new on old.path = new.path
            and old.start_s is not distinct from new.start_s
            and old.end_s is not distinct from new.end_s
            and old.channel is not distinct from new.channel
        union all
        -- An utterance that the same list has retimed: the two share over half of the shorter one.
        select id, row, 4, false
        from (from unlisted where origin = $origin and duration_s is not null) as old
        inner join (
            from new anti join stored using (path, recording_id)
            where not is_plain_file and duration_s is not null
        ) as new
            on old.path = new.path
            and coalesce(old.speaker = new.speaker, true)
            and coalesce(old.channel = new.channel, true)
            and least(old.duration_s, new.duration_s) / 2 < least(
                coalesce(old.start_s, 0) + old.duration_s, coalesce(new.start_s, 0) + new.duration_s
            ) - greatest(coalesce(old.start_s, 0), coalesce(new.start_s, 0))
    )
    where $role = 'reference'
"""
EDITED = """
    create temp table edited as
    select distinct (path, source_id) from unlisted
    semi join new on unlisted.path = new.path and unlisted.source_id != new.source_id
"""

# What --prune reaches: the list's own rows, and files of its corpus that a subfolder listed last.
IS_OWN = (
    "(origin = $origin or (corpus = $corpus and is_plain_file and starts_with(origin, $inside)))"
)
REPLACED_REFERENCES = f"""
    select id from matches
    -- The file has been edited or repaired, so its old stretches are of other audio. Marked
    -- segments wait for their own list, since a folder would put the whole file in their place.
    union select id from unlisted semi join new
        on unlisted.path = new.path and unlisted.source_id is distinct from new.source_id
        and not (new.is_plain_file and unlisted.is_segment)
    -- A rejected row has no clip to lose, so it goes whenever its list is read again.
    union select id from stored
        where is_faulty and (origin = $origin or (corpus = $corpus and origin in (from vanished)))
    union select id from stored where $prune and {IS_OWN}
"""
# A placed set is what was last placed under its name, unless none of that could be used.
REPLACED_SETS = """
    select id from stored semi join (from new where is_usable) using (label)
    union select id from stored semi join incoming using (label) where is_faulty
    union select id from stored where label is null and origin = $origin
"""

# The labels that each new row inherits from its best match. With --prune a list's own rows inherit
# nothing, which is how a label is taken away.
INHERITANCE = """
    create temp table inheritance as
    with best as (
        select distinct on (row) * from matches inner join stored using (id)
        order by row, rank, speaker nulls last, id
    )
    select
        row, old.corpus, old.origin,
        if(incoming.speaker is null, old.speaker, null) as kept_speaker,
        if(incoming.gender is null, old.gender, null) as kept_gender,
        map_from_entries(nullif(list_filter(
            map_entries(old.attributes),
            lambda cell: cell.value != '' and coalesce(incoming.attributes[cell.key], '') = ''
        ), [])) as kept_attributes,
        coalesce(kept_speaker, kept_gender, kept_attributes::varchar) is not null
        as has_fewer_labels,
        -- A recording stays in its old corpus if the new row has fewer labels, or another corpus.
        not has_moved and not $is_named and (has_fewer_labels or old.corpus != $corpus) as stays
    from best
    inner join new using (row)
    inner join incoming using (row)
    inner join raw.recordings as old on old.rowid = best.id
    where (best.labels != new.labels or best.corpus != $corpus)
        and not ($prune and best.origin = $origin and not new.is_plain_file)
"""
MERGED = """
    select
        incoming.* replace (
            coalesce(speaker, kept_speaker) as speaker,
            coalesce(gender, kept_gender) as gender,
            if(kept_attributes is null, attributes, map_concat(attributes, kept_attributes))
            as attributes
        ),
        if(stays, inheritance.corpus, $corpus) as corpus,
        if(stays, inheritance.origin, $origin) as origin
    from incoming
    left join inheritance using (row)
"""
IS_UNCHANGED = f"""
    select (
        select sum(hash({COLUMNS})) from raw.recordings where rowid in (from replaced)
    ) is not distinct from (select sum(hash({COLUMNS})) from ({MERGED}))
"""


@dataclass(frozen=True)
class Merged:
    """The outcome of a merge, with counts of what it kept though the list no longer has it."""

    source: Source  # with the corpus that its new recordings joined
    n_unlisted: int
    n_inherited: int  # rows that keep a label
    n_unpruned: int  # rows of the corpus that --prune passed over, since they are another list's


def merge(con: Connection, source: Source, languages: Iterable[Language]) -> Merged:
    """Store the table `incoming` and plan the clips. If nothing changes, the marts stay fresh."""
    mark_unfinished(con, source, False)
    _match(con, source)
    source = replace(source, corpus=corpus_to_join(con, source, _matched_corpora(con, source)))
    rule = REPLACED_SETS if source.role == "query" else REPLACED_REFERENCES
    _run(con, f"create temp table replaced as {rule}", source)
    _run(con, INHERITANCE, source)
    kept = "select count(*) from stored anti join replaced using (id) where $role = 'reference' and"
    merged = Merged(
        source,
        n_unlisted=_run(con, f"{kept} {IS_OWN}", source),
        n_inherited=scalar(con, "select count(*) from inheritance where has_fewer_labels"),
        n_unpruned=_run(con, f"{kept} $prune and corpus = $corpus and not is_faulty", source),
    )
    has_new_rows = not _run(con, IS_UNCHANGED, source)
    if has_new_rows:
        con.execute("delete from raw.recordings where rowid in (from replaced)")
        _run(
            con,
            f"insert into raw.recordings by name select $role as role, {COLUMNS} from ({MERGED})",
            source,
        )
        drop_empty_corpora(con)
        store_languages(con, languages)
    if store_corpus(con, source) or has_new_rows:
        plan_clips(con, source.role)
        mark_changed(con)
    return merged


def _match(con: Connection, source: Source) -> None:
    for statement in (*STORED_AND_NEW, EDITED):
        _run(con, statement, source)
    con.register("vanished", _vanished(con, source))
    _run(con, MATCHES, source)


def _vanished(con: Connection, source: Source) -> pa.Table:
    """Of the places where the new audio was seen before, those that are no longer there."""
    places = con.sql(
        """
        select coalesce(container, unlisted.path) from unlisted semi join new using (recording_id)
        where origin != $origin
        union select origin from stored where is_faulty
        """,
        params={"origin": source.origin},
    ).to_arrow_table()
    gone = [
        file
        for batch in places.to_batches(20_000)
        for file in batch[0].to_pylist()
        if not Path(file).exists()
    ]
    return pa.table({"file": pa.array(gone, pa.string())})


def _matched_corpora(con: Connection, source: Source) -> list[tuple[str, str, bool]]:
    """The (corpus, origin, has_moved) of stored references from this source, or matching it."""
    return con.execute(
        "select distinct corpus, origin, coalesce(has_moved, false) "
        "from stored left join matches using (id) where origin = ? or row is not null",
        [source.origin],
    ).fetchall()


def _run(con: Connection, statement: str, source: Source) -> int:
    """Run a statement that may name any field of the source. DuckDB refuses spare parameters."""
    folders = [path + os.sep for path in (source.origin, *source.aliases) if Path(path).is_dir()]
    fields = vars(source) | {
        "inside": source.origin + os.sep,
        "whole_folder": folders[0] if folders else "",
        "separator": os.sep,
    }
    named = {name: fields[name] for name in re.findall(r"\$(\w+)", statement)}
    return scalar(con, statement, named)
