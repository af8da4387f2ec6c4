"""Reading what a placement needs from raw, so that no build stands in its way."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats
from isophone.atlas import atlas_clips
from isophone.clips import Clips, read_clips
from isophone.ingest.atlas import Atlas, find_atlas
from isophone.ingest.spans import content_id
from isophone.ingest.warehouse import scalar

VECTORS = """
    select clip_id, language, person, vector
    from raw.clips
    left join raw.speakers using (corpus, speaker)
    inner join raw.embeddings using (clip_id)
    inner join raw.encoders using (encoder)
    where encoder = $encoder and vector_name = vector_names[1]
        and role = $role and ($language is null or language = $language)
"""
# Reference clips that share any audio with a placed set, and the sources that the set draws on.
SHARED_AUDIO = """
    with spans as (select role, language, clip_id, unnest(spans, recursive := true) from raw.clips)
    select reference.clip_id, placed.source_id
    from spans as placed
    left join (from spans where role = 'reference') as reference
        on reference.source_id = placed.source_id
        and coalesce(reference.start_s < placed.end_s, true)
        and coalesce(placed.start_s < reference.end_s, true)
    where placed.role = 'query' and placed.language = ?
"""


@dataclass(frozen=True)
class PlacedSet:
    language: str
    clips: Clips
    duration_s: float
    shared_ids: frozenset[str]  # clips that hold its own audio, which cannot be its references


def atlas_of(con: Connection, encoder: str) -> Atlas | None:
    return find_atlas(
        scalar(con, "select fingerprint from raw.encoders where encoder = ?", [encoder])
    )


def reference_clips(con: Connection, encoder: str) -> Clips:
    """The warehouse's references and the atlas's. A recording in both has the user's label."""
    own = _clips(con, encoder, "reference")
    atlas = atlas_of(con, encoder)
    return with_atlas(own, atlas_clips(atlas)) if atlas else own


def with_atlas(own: Clips, atlas: Clips) -> Clips:
    return own + atlas.without(set(own.ids)) if len(own) else atlas


def durations(con: Connection, encoder: str) -> dict[str, float]:
    """Seconds by clip id."""
    atlas = atlas_of(con, encoder)
    shipped = zip(atlas.clip_ids, atlas.durations_s.tolist(), strict=True) if atlas else ()
    own = con.execute("select clip_id, duration_s from raw.clips where duration_s is not null")
    # Rounded, so that a clip has one length whether it comes from the atlas or from a corpus.
    return {clip: round(seconds, 2) for clip, seconds in [*own.fetchall(), *shipped]}


def joined_ids(con: Connection) -> frozenset[str]:
    rows = con.execute("select clip_id from raw.clips where preparation = 'joined'").fetchall()
    return frozenset(clip_id for (clip_id,) in rows)


def placed_languages(con: Connection, encoder: str) -> list[str]:
    """The sets that this encoder has finished. Part of a set must not pass for the whole."""
    rows = con.execute(
        """
        select language
        from (
            select
                language,
                clip_id in (select clip_id from raw.embeddings where encoder = $1) as is_embedded,
                clip_id in (select clip_id from raw.failures where encoder = $1) as has_failed
            from raw.clips
            where role = 'query'
        )
        group by language
        having bool_or(is_embedded) and bool_and(is_embedded or has_failed)
        order by language
        """,
        [encoder],
    )
    return [language for (language,) in rows.fetchall()]


def placed_set(
    con: Connection, encoder: str, language: str, seconds: dict[str, float]
) -> PlacedSet:
    clips = _clips(con, encoder, "query", language)
    shared = con.execute(SHARED_AUDIO, [language]).fetchall()
    whole_files = {content_id([(source, None, None, None)]) for _, source in shared}
    shared_ids = frozenset(whole_files | {clip for clip, _ in shared if clip})
    return PlacedSet(language, clips, sum(seconds[clip] for clip in clips.ids), shared_ids)


def class_vectors(con: Connection, encoder: str) -> dict[str, Floats]:
    rows = con.execute(
        "select language, class_vector from raw.encoder_labels "
        "where encoder = ? and class_vector is not null order by position desc",
        [encoder],
    )
    return {language: np.array(vector) for language, vector in rows.fetchall()}


def label_languages(con: Connection, encoder: str) -> list[str]:
    """The language of each of the encoder's outputs."""
    query = "select language from raw.encoder_labels where encoder = ? order by position"
    return [language for (language,) in con.execute(query, [encoder]).fetchall()]


def _clips(con: Connection, encoder: str, role: str, language: str | None = None) -> Clips:
    parameters = {"encoder": encoder, "role": role, "language": language}
    return read_clips(con.sql(VECTORS, params=parameters))
