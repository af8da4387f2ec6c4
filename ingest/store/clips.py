"""Storing files' hashes and recordings' measurements, and planning raw.clips from them.

A recording becomes one clip, is cut into several if it is long, or is joined with others if it is
a single word. The plan depends on content and labels alone, so it is the same whatever the order
of ingest.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from more_itertools import chunked

from isophone.base.sql import scalar
from isophone.ingest.audio.utterances import (
    FEWEST_WORDS,
    LONGEST_WORD_S,
    Stretch,
    cut_at_pauses,
    is_word_list,
    trim_word,
    utterance_slices,
)
from isophone.ingest.problems import MISSING, kind_of
from isophone.ingest.spans import content_id
from isophone.ingest.store.connection import mark_changed

Row = dict[str, Any]

# A survey often names no speakers, or numbers them afresh in each village.
SITE_COLUMNS = (
    "(village|town|city|site|locality|location|place|municipality|community|region|dialect|variety)"
    "(_(id|code|name))?|latitude|longitude"
)

ACCEPTED = f"""
    create or replace temp table accepted as
    with
    measured as not materialized (
        select
            inputs.* exclude (stated_duration_s),
            coalesce(measurements.duration_s, stated_duration_s) as duration_s,
            sound_start_s, sound_end_s, speech
        from raw.input_rows as inputs
        left join raw.measurements using (recording_id)
        where role = $role and outcome = 'accepted'
    ),
    word_lists as (
        select corpus, language from measured
        where joins_words and speech is null
        group by all
        having count(*) >= {FEWEST_WORDS}
            and median(sound_end_s - sound_start_s) < {LONGEST_WORD_S}
    )
    select
        role, corpus, language, speaker, gender, attributes, source_id, recording_id,
        start_s, end_s, channel, duration_s, sound_start_s, sound_end_s, speech, joins_words,
        layout,
        case
            when speech is not null then 'cut'
            when word_lists.language is not null then 'joined'
            else 'whole'
        end as preparation,
        case when speaker is null then parse_dirpath(path) end as folder,
        -- Coordinates that a phone took for each word differ by a few metres.
        if(joins_by_columns and preparation = 'joined', list_sort([
            cell.key || coalesce(round(try_cast(cell.value as double), 2)::varchar, cell.value)
            for cell in map_entries(attributes) if regexp_full_match(cell.key, '{SITE_COLUMNS}')
        ]), null) as site,
        -- The order of its words moves a clip's vector, so every village should have the same.
        if(joins_by_columns and preparation = 'joined', coalesce(
            attributes['concept'], attributes['gloss'], attributes['item'], attributes['word']
        ), null) as item
    from measured
    inner join (select role, corpus, joins_by_columns from raw.corpora) using (role, corpus)
    left join word_lists using (corpus, language)
"""
WHOLE = """
    insert into raw.clips by name
    select
        role, corpus, language, speaker, gender, attributes, duration_s,
        coalesce(stated.preparation, 'whole') as preparation,
        recording_id as clip_id,
        coalesce(stated.spans, [struct_pack(source_id, start_s, end_s, channel)]) as spans,
        [recording_id] as recording_ids
    from accepted
    left join raw.stated_clips as stated on stated.clip_id = recording_id and layout = 'atlas'
    where accepted.preparation = 'whole'
"""
CORRECTED = """
    create or replace temp table corrected as
    select recording_id, fresh.is_mended
    from fresh
    inner join raw.measurements as old using (recording_id)
    where fresh.is_mended
        or (fresh.duration_s, fresh.sound_start_s, fresh.sound_end_s, fresh.speech, fresh.problem)
        is distinct from
        (old.duration_s, old.sound_start_s, old.sound_end_s, old.speech, old.problem)
"""
# A recording embedded whole shares its id with its clip, whose vector may have outlived its label.
WRONGLY_DECODED = """
    select recording_id from corrected where is_mended
    union
    select clip_id from (select clip_id, unnest(recording_ids) as recording_id from raw.clips)
    semi join (from corrected where is_mended) using (recording_id)
"""
JOINED_WITHIN = ("corpus", "language", "speaker", "gender", "folder", "site")


def store_hashes(con: Connection, hashed: pa.Table) -> None:
    """Store each `path` with its `stamp` and `source_id`, which is NULL if it could not be read."""
    con.register("hashed", hashed)
    con.execute("delete from raw.files where path in (select path from hashed)")
    con.execute(
        "insert into raw.files "
        "select path, stamp, source_id from hashed where source_id is not null"
    )


def store_measurements(con: Connection, measurements: pa.Table) -> None:
    """Store what decoding showed. Where it corrects an earlier finding, the clips follow suit."""
    con.register("measurements", measurements)
    con.execute("create or replace temp table fresh as from raw.measurements limit 0")
    # A file that can no longer be opened keeps its earlier measurement.
    con.execute(
        "insert into fresh by name select distinct on (recording_id) * from measurements "
        f"where {kind_of('problem')} != '{MISSING}' "
        "or recording_id not in (select recording_id from raw.measurements)"
    )
    is_corrected = scalar(con, CORRECTED)
    if is_corrected:
        for table in ("embeddings", "predictions", "failures", "acoustics"):
            con.execute(f"delete from raw.{table} where clip_id in ({WRONGLY_DECODED})")
    con.execute(
        "delete from raw.measurements where recording_id in (select recording_id from fresh)"
    )
    con.execute("insert into raw.measurements from fresh")
    if is_corrected:
        plan_clips(con, "reference")
        plan_clips(con, "query")
        mark_changed(con)


def store_acoustics(con: Connection, rows: pa.Table) -> None:
    con.register("measured", rows)
    if scalar(
        con,
        "insert into raw.acoustics by name "
        "select distinct on (clip_id) * from measured anti join raw.acoustics using (clip_id)",
    ):
        mark_changed(con)


def plan_clips(con: Connection, role: str) -> None:
    con.execute(ACCEPTED, {"role": role})
    con.execute("delete from raw.clips where role = ?", [role])
    con.execute(WHOLE)
    schema = con.sql("from raw.clips limit 0").to_arrow_table().schema
    for clips in chunked(_prepared_clips(con), 5000):
        con.register("prepared", pa.Table.from_pylist(clips, schema))
        con.execute("insert into raw.clips from prepared")


def _prepared_clips(con: Connection) -> Iterator[Row]:
    for recording in _accepted(con, "cut"):
        if as_words := recording["joins_words"] and is_word_list(recording["speech"]):
            recording["preparation"] = "joined"
        for stretches in cut_at_pauses(recording["speech"], _bounds(recording), as_words):
            yield _clip([(recording, stretch) for stretch in stretches])
    for _, voice in groupby(
        _accepted(con, "joined"), lambda row: [row[key] for key in JOINED_WITHIN]
    ):
        words = [
            (row, trim_word((row["sound_start_s"], row["sound_end_s"]), _bounds(row)))
            for row in voice
        ]
        for run in utterance_slices([end - start for _, (start, end) in words]):
            yield _clip(words[run])


def _accepted(con: Connection, preparation: str) -> Iterator[Row]:
    """Ordered by item and content within a voice, so that file names decide nothing."""
    table = con.sql(
        f"from accepted where preparation = ? "
        f"order by {', '.join(JOINED_WITHIN)}, item, source_id, start_s, end_s, channel",
        params=[preparation],
    ).to_arrow_table()
    for batch in table.to_batches(1000):
        yield from batch.to_pylist()


def _bounds(recording: Row) -> Stretch:
    start = recording["start_s"] or 0.0
    return start, start + recording["duration_s"]


def _clip(pieces: Sequence[tuple[Row, Stretch]]) -> Row:
    spans = [(row["source_id"], round(a, 3), round(b, 3), row["channel"]) for row, (a, b) in pieces]
    recordings = list({row["recording_id"]: row for row, _ in pieces}.values())
    shared = set.intersection(*(set(row["attributes"] or ()) for row in recordings))
    return {
        **recordings[0],
        "clip_id": content_id(spans),
        "attributes": sorted(shared),
        "duration_s": sum(end - start for _, start, end, _ in spans),
        "spans": spans,
        "recording_ids": [row["recording_id"] for row in recordings],
    }
