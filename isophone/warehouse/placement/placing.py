"""Placing the sets stored in a warehouse. `isophone place` and the build both come here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.ingest.spans import content_id
from isophone.warehouse.placement import verdict
from isophone.warehouse.placement.ranking import rank_class_vectors, rank_references
from isophone.warehouse.placement.reference_space import (
    FEWEST_REFERENCES,
    ReferenceSpace,
)
from isophone.warehouse.placement.sound_map import sound_map
from isophone.warehouse.placement.word_style import WordStyle
from isophone.warehouse.study.atlas import atlas_additions, atlas_clips, atlas_of
from isophone.warehouse.study.clips import Clips, read_clips
from isophone.warehouse.tables import Row, from_rows, rows_of, where

SET_COLUMNS = (
    "encoder varchar, language varchar, name varchar, verdict varchar, summary varchar, "
    "caveats varchar[], percentile double, basis varchar, space_size integer, n_clips integer, "
    "n_speakers integer, duration_s double"
)
RANKING_COLUMNS = (
    "rank integer, neighbor varchar, distance double, distance_low double, distance_high double, "
    "p_nearest double, cosine_similarity double, fid double, fid_floor double, "
    "fid_sample_size integer, neighbor_name varchar, family varchar, subfamily varchar, "
    "is_trained boolean, same_family boolean, lexical_ldnd double, geographic_km double"
)
MAP_COLUMNS = "neighbor varchar, x double, y double"


@dataclass(frozen=True)
class Placement:
    about: Row
    ranking: list[Row]
    map: list[Row]


@dataclass(frozen=True)
class PlacedSet:
    language: str
    name: str
    clips: Clips
    duration_s: float
    shared_ids: frozenset[str]  # clips that hold its own audio, which cannot be its references
    neighbors: dict[str, Row]  # its rows of `int_placement_neighbors`


def placed_sets_table(*inputs: Relation) -> pa.Table:
    return from_rows(
        f"{SET_COLUMNS}, ranking struct({RANKING_COLUMNS})[], points struct({MAP_COLUMNS})[]",
        (
            {**result.about, "ranking": result.ranking, "points": result.map}
            for placer in placers(*inputs)
            for result in placer.place(with_maps=True)
        ),
    )


def placers(sets: Relation, encoders: Relation, *others: Relation) -> Iterator["Placer"]:
    """One for each encoder that has sets. models/placement shows which relations these are."""
    for encoder in rows_of(encoders):
        own_sets, *own = (where(each, encoder=encoder["encoder"]) for each in (sets, *others))
        if rows := rows_of(own_sets):
            yield Placer(encoder, rows, *own)


class Placer:
    """Reads all it needs at once, so that the warehouse need not stay open."""

    def __init__(
        self,
        encoder: Row,
        sets: list[Row],
        vectors: Relation,
        labels: Relation,
        neighbors: Relation,
    ) -> None:
        self._encoder = encoder["encoder"]
        self._references = read_clips(where(vectors, role="reference"))
        clips = vectors.select("clip_id, duration_s, is_joined").fetchall()
        seconds = {clip_id: length for clip_id, length, _ in clips if length is not None}
        self._style = None
        if atlas := atlas_of(encoder):
            self._references += atlas_additions(atlas_clips(atlas), self._references)
            self._style = WordStyle(atlas, {clip_id for clip_id, _, joined in clips if joined})
            seconds.update(zip(atlas.clip_ids, atlas.durations_s.tolist(), strict=True))
        # Rounded, so that a clip has one length whether it comes from the atlas or from a corpus.
        self._seconds = {clip_id: round(length, 2) for clip_id, length in seconds.items()}
        # Where two labels mean one language, the first stands for it.
        self._classes = {
            row["language"]: np.array(row["class_vector"])
            for row in rows_of(labels.order("position desc"))
            if row["class_vector"]
        }
        self._sets = [self._read_set(row, vectors, neighbors) for row in sets]

    def place(self, with_maps: bool) -> list[Placement]:
        return [self._place(placed, with_maps) for placed in self._sets]

    def _read_set(self, row: Row, vectors: Relation, neighbors: Relation) -> PlacedSet:
        language = row["language"]
        clips = read_clips(where(vectors, role="query", language=language))
        # The atlas's clips are whole files, and SQL cannot see them.
        whole_files = [content_id([(source, None, None, None)]) for source in row["source_ids"]]
        return PlacedSet(
            language,
            row["name"],
            clips,
            sum(self._seconds[clip_id] for clip_id in clips.ids),
            frozenset(row["shared_clip_ids"] + whole_files),
            {one["neighbor"]: one for one in rows_of(where(neighbors, language=language))},
        )

    @cached_property
    def _all_references(self) -> ReferenceSpace:
        return ReferenceSpace(self._references, self._seconds)

    def _place(self, placed: PlacedSet, with_map: bool) -> Placement:
        others = self._references.without(placed.shared_ids)
        n_shared = len(self._references) - len(others)
        references = ReferenceSpace(others, self._seconds) if n_shared else self._all_references
        n_speakers = len(set(placed.clips.speakers) - {None})
        ranking, points, percentile, caveats, basis = [], [], None, [], None
        judged = verdict.verdict_of(placed.duration_s, None)
        if len(references.names) >= FEWEST_REFERENCES:
            style = self._style if self._style and self._style.fits(placed.clips) else None
            basis, ranking = "reference audio", rank_references(placed.clips, references, style)
            judged, percentile = judge(references, ranking[0]["distance"], placed.duration_s)
            caveats = verdict.sample_caveats(len(placed.clips), n_speakers, n_shared)
            if with_map:
                points = sound_map(placed.clips, references, [row["neighbor"] for row in ranking])
        elif self._classes:
            basis, ranking = "class vectors", rank_class_vectors(placed.clips, self._classes)
            caveats = ["Distances are 1 - cosine to the encoder's class vectors, not lda_cosine."]
        ranking = [row | placed.neighbors[row["neighbor"]] for row in ranking]
        if ranking and (gaps := verdict.coverage_caveat([row["macroarea"] for row in ranking])):
            caveats.append(gaps)
        about = {
            "encoder": self._encoder,
            "language": placed.language,
            "name": placed.name,
            "verdict": judged,
            "summary": verdict.summary_of(judged, ranking, placed.duration_s, percentile),
            "caveats": caveats,
            "percentile": percentile,
            "basis": basis,
            "space_size": len(ranking) or None,
            "n_clips": len(placed.clips),
            "n_speakers": n_speakers or None,
            "duration_s": round(placed.duration_s, 2),
        }
        return Placement(about, ranking, points)


def judge(
    references: ReferenceSpace, nearest: float, duration_s: float
) -> tuple[str, float | None]:
    """The verdict, and the share of left-out references whose nearest neighbour is nearer."""
    if not references.languages_differ:
        return verdict.NO_DIFFERENCES, None
    percentile = None
    if len(references.names) >= verdict.FEWEST_TO_CALIBRATE:
        percentile = float((references.left_out_distances(duration_s) < nearest).mean())
    return verdict.verdict_of(duration_s, percentile), percentile
