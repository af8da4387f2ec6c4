"""All that a placement reads from `raw`, at once, so that the warehouse need not stay open."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection
from more_itertools import map_reduce

from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import ACOUSTICS, CLIP_COLUMNS, PROSODY
from isophone.warehouse.atlas import BuiltInAtlas, atlas_of, with_atlas
from isophone.warehouse.clips import Clips, read_clips
from isophone.warehouse.comparisons import known_measures
from isophone.warehouse.facts import COLUMNS, Place, language_facts, recorded_places
from isophone.warehouse.lexicon import lexical_distances
from isophone.warehouse.project import macros, raw_clips
from isophone.warehouse.tables import Row, from_rows, rows_of, where

# In degrees. A placed set is often one household, and its place could be worked out from its
# distances too, so nothing downstream gets more than this.
SET_GRID = 0.5
# Part of a set must not pass for the whole.
FINISHED = """
    select language from raw.clips
    where role = 'query'
    group by language
    having bool_or(clip_id in (select clip_id from raw.embeddings where encoder = $1))
        and bool_and(clip_id in (
            select clip_id from raw.embeddings where encoder = $1
            union all select clip_id from raw.failures where encoder = $1
        ))
"""
SHARED_AUDIO = """
    with spans as (
        select role, language, clip_id, unnest(spans, recursive := true) from raw.clips
        union all by name
        -- However a file was cut for the atlas, none of it is a reference for the user's cuts.
        select 'reference' as role, clip_id, unnest(spans).source_id as source_id from built_in
    )

    select placed.language, list(distinct reference.clip_id)
    from spans as placed
    inner join spans as reference
        on placed.source_id = reference.source_id
        and coalesce(placed.end_s > reference.start_s, true)
        and coalesce(placed.start_s < reference.end_s, true)
        -- A span with no channel is the mix of them all.
        and coalesce(placed.channel = reference.channel, true)
    where placed.role = 'query' and reference.role = 'reference'
    group by placed.language
"""


@dataclass(frozen=True)
class Inputs:
    encoder: Row  # as in `int_encoders`
    atlas: BuiltInAtlas | None
    references: Clips  # the warehouse's and the atlas's
    sets: Clips
    shared: dict[str, list[str]]  # for each set, the reference clips that hold its own audio
    recordings: dict[str, tuple[str, bool]]  # each reference clip's corpus, and if it has audio
    acoustics: pa.Table  # of every clip
    facts: dict[str, Row]
    pairs: dict[str, dict[str, Row]]  # of each set and each language, apart from their sound
    labels: list[Row]  # the encoder's
    measures: pa.Table


def read_inputs(con: Connection, encoder: Row) -> Inputs:
    name, sql = encoder["encoder"], macros()
    con.register("chosen_encoder", pa.Table.from_pylist([encoder]))
    vectors = con.sql(
        f"from {raw_clips()} as clips "
        f"inner join ({sql.chosen_vectors('raw.embeddings', 'chosen_encoder', 'default_vector')}) "
        "using (clip_id)"
    )
    finished = con.sql(FINISHED, params=[name])
    sets = read_clips(where(vectors, role="query").join(finished, "language", "semi"))
    own, atlas = (
        read_clips(where(vectors, role="reference")),
        atlas_of(encoder, encoder["default_vector"]),
    )
    references = with_atlas(own, atlas.clips) if atlas else own
    built_in = atlas_named(encoder["atlas"]).clips if atlas else CLIP_COLUMNS.empty_table()
    con.register(
        "built_in",
        built_in.filter(pc.invert(pc.is_in(built_in["clip_id"], pa.array(own.ids, "str")))),
    )
    recordings = con.sql(
        f"select clip_id, recorded_in, {sql.has_audio()} from {raw_clips()} "
        "inner join raw.corpora using (role, corpus) where role = 'reference' "
        "union all select clip_id, corpus, false from built_in"
    )
    measured = ", ".join(["clip_id", *ACOUSTICS, *PROSODY])
    acoustics = con.sql(
        f"select {measured} from raw.acoustics union all "
        f"select {measured} from built_in anti join raw.acoustics using (clip_id)"
    )
    labels = rows_of(where(con.table("raw.encoder_labels"), encoder=name).order("position"))
    keys = {*references.names, *sets.names, *(row["language"] for row in labels)}
    facts = language_facts(
        con, sorted(keys), recorded_places(con.sql("from raw.clips where role = 'reference'"))
    )
    trained = {row["language"] for row in labels}
    for row in facts.values():
        row["is_trained"] = bool({row["language"], row["base_language"]} & trained)
    return Inputs(
        encoder,
        atlas,
        references,
        sets,
        dict(con.execute(SHARED_AUDIO).fetchall()),
        {clip: (corpus, has_audio) for clip, corpus, has_audio in recordings.fetchall()},
        acoustics.to_arrow_table(),
        facts,
        _pairs(con, sets.names, facts),
        labels,
        known_measures(con),
    )


def _pairs(con: Connection, sets: list[str], facts: dict[str, Row]) -> dict[str, dict[str, Row]]:
    """A placed set lies where it was recorded, and does not move the reference of its name."""
    places = {
        name: Place(*(round(degrees / SET_GRID) * SET_GRID for degrees in place))._asdict()
        for name, place in recorded_places(con.sql("from raw.clips where role = 'query'")).items()
    }
    con.register("sets", from_rows(COLUMNS, (facts[name] | places.get(name, {}) for name in sets)))
    con.register("facts", from_rows(COLUMNS, facts.values()))
    columns = macros().pair_facts("a", "b")
    pairs = con.sql(f"select a.latitude, a.longitude, {columns} from sets as a, facts as b")
    rows = lexical_distances(con, pairs.to_arrow_table()).rename_columns({"ldnd": "lexical_ldnd"})
    return map_reduce(
        rows.to_pylist(), lambda row: row["language_a"], lambda row: (row["language_b"], row), dict
    )
