"""Placing the sets stored in a warehouse. `isophone place` and the build both come here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.warehouse.measures.pairs import COLUMNS as MEASURE_COLUMNS
from isophone.warehouse.placement import wording
from isophone.warehouse.placement.explanations import explanations
from isophone.warehouse.placement.ranking import rank_class_vectors, rank_donors, rank_references
from isophone.warehouse.placement.references import References, clip_facts
from isophone.warehouse.placement.sets import PlacedSet, set_distances
from isophone.warehouse.placement.sound_map import sound_map
from isophone.warehouse.placement.verdict import Evidence, judge, unjudged
from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.study.clips import Clips, read_clips
from isophone.warehouse.study.recording import average_acoustics, recording_faults
from isophone.warehouse.tables import Row, from_rows, rows_from, rows_of, where

SET_COLUMNS = (
    "encoder varchar, language varchar, name varchar, verdict varchar, summary varchar, "
    "caveats varchar[], percentile double, basis varchar, space_size integer, n_clips integer, "
    "n_speakers integer, duration_s double, n_strays integer, latitude double, longitude double"
)
RANKING_COLUMNS = (
    "rank integer, neighbor varchar, distance double, distance_low double, distance_high double, "
    "p_nearest double, cosine_similarity double, fid double, fid_floor double, "
    "fid_sample_size integer, neighbor_name varchar, family varchar, subfamily varchar, "
    "is_trained boolean, same_family boolean, lexical_ldnd double, geographic_km double, "
    "neighbor_clips integer, neighbor_speakers integer, neighbor_duration_s double, "
    "neighbor_corpora varchar, neighbor_latitude double, neighbor_longitude double"
)
MAP_COLUMNS = "neighbor varchar, x double, y double"
CLIP_COLUMNS = (
    "clip_id varchar, neighbor varchar, neighbor_name varchar, distance double, is_stray boolean"
)
PAIR_COLUMNS = (
    "language_a varchar, language_b varchar, distance double, distance_low double, "
    "distance_high double, space_size integer"
)
EXPLANATION_COLUMNS = f"measure varchar, language_b varchar, {MEASURE_COLUMNS}"
INPUTS = (
    "int_sets_to_place",
    "int_measures",
    "int_encoders",
    "int_placement_vectors",
    "stg_encoder_labels",
    "int_placement_neighbors",
)


@dataclass(frozen=True)
class Placement:
    about: Row
    ranking: list[Row]
    map: list[Row]
    clips: list[Row]
    explanations: list[Row]


@dataclass(frozen=True)
class Answer:
    verdict: str
    ranking: list[Row]
    caveats: list[str]
    basis: str | None = None
    percentile: float | None = None


def placed_sets_table(*inputs: Relation) -> pa.Table:
    def rows(placer: Placer) -> Iterator[Row]:
        pairs = set_distances(placer.sets)
        for placed in placer.sets:
            result = placer.place(placed, with_map=True)
            yield result.about | {
                "ranking": result.ranking,
                "points": result.map,
                "clips": result.clips,
                "explanations": result.explanations,
                "pairs": [pair for pair in pairs if pair["language_a"] == placed.language],
                "donors": rank_donors(placed.kept, placed.space, placer.references.audible)
                if placed.has_references
                else [],
            }

    return from_rows(
        f"{SET_COLUMNS}, ranking struct({RANKING_COLUMNS})[], points struct({MAP_COLUMNS})[], "
        f"clips struct({CLIP_COLUMNS})[], pairs struct({PAIR_COLUMNS})[], "
        f"donors struct(clip_id varchar, distance double)[], "
        f"explanations struct({EXPLANATION_COLUMNS})[]",
        (row for placer in placers(*inputs) for row in rows(placer)),
    )


def placers(
    sets: Relation, measures: Relation, encoders: Relation, *others: Relation
) -> Iterator["Placer"]:
    """One for each encoder that has sets, from the models that `INPUTS` names."""
    for encoder in rows_of(encoders):
        own_sets, *own = (where(each, encoder=encoder["encoder"]) for each in (sets, *others))
        if rows := rows_of(own_sets.order("language")):
            yield Placer(encoder, rows, measures.order("measure").to_arrow_table(), *own)


def current_placer(models: TemporaryModels, encoder: str) -> "Placer | None":
    """From today's raw data, whatever state the marts are in."""
    sets, *others = map(models.ref, INPUTS)
    return next(placers(where(sets, encoder=encoder), *others), None)


class Placer:
    """Reads all it needs at once, so that the warehouse need not stay open."""

    def __init__(
        self,
        encoder: Row,
        sets: list[Row],
        measures: pa.Table,
        vectors: Relation,
        labels: Relation,
        neighbors: Relation,
    ) -> None:
        self.references, self._measures = References(encoder, vectors), measures
        # Where two labels mean one language, the first stands for it.
        self._classes = {
            row["language"]: np.array(row["class_vector"])
            for row in rows_of(labels.order("position desc"))
            if row["class_vector"]
        }
        self.sets = [self._read_set(row, vectors, neighbors) for row in sets]

    def _read_set(self, row: Row, vectors: Relation, neighbors: Relation) -> PlacedSet:
        language = row["language"]
        own = where(vectors, role="query", language=language)
        facts = clip_facts(own)
        built_in = self.references.built_in_clips_of(row["source_ids"])
        return PlacedSet(
            row,
            self.references,
            read_clips(own),
            average_acoustics(facts),
            frozenset(row["shared_clip_ids"]) | built_in,
            {one["neighbor"]: one for one in rows_of(where(neighbors, language=language))},
        )

    def place(self, placed: PlacedSet, with_map: bool) -> Placement:
        points = []
        if placed.has_references:
            answer = self._among_references(placed)
            if with_map:
                nearest = [row["neighbor"] for row in answer.ranking]
                points = sound_map(placed.clips, placed.space, nearest)
        else:
            answer = self._among_classes(placed)
        caveats, own = answer.caveats, placed.neighbors[placed.language]
        if answer.ranking:
            caveats += wording.coverage_caveats(answer.ranking, own)
        clips = _clip_rows(placed)
        strays = Counter(clip["neighbor_name"] for clip in clips if clip["is_stray"])
        summary = wording.summary_of(answer.verdict, answer.ranking, _seconds(placed.kept))
        about = placed.about | {
            "verdict": answer.verdict,
            "summary": " ".join([summary, *wording.mixture(strays, len(clips))]),
            "caveats": caveats,
            "percentile": answer.percentile,
            "basis": answer.basis,
            "space_size": len(answer.ranking) or None,
            "n_clips": len(placed.clips),
            "n_speakers": placed.clips.n_speakers or None,
            "duration_s": _seconds(placed.clips),
            "n_strays": strays.total() if placed.has_references else None,
            "latitude": own["latitude"],
            "longitude": own["longitude"],
        }
        reasons = explanations(
            answer.ranking, own | {"acoustics": placed.acoustics}, self._measures
        )
        return Placement(about, answer.ranking, points, clips, reasons)

    def _among_references(self, placed: PlacedSet) -> Answer:
        space, kept, limits = placed.space, placed.kept, self.references.limits
        described = self.references.described(space)
        ranking = [
            row | placed.neighbors[row["neighbor"]] | described[row["neighbor"]]
            for row in rank_references(kept, space)
        ]
        measured = [row["acoustics"] for row in ranking if row["acoustics"]]
        faults = list(recording_faults(placed.acoustics, measured)) if placed.acoustics else []
        verdict, percentile = judge(ranking, space, limits, _evidence(placed, bool(faults)))
        n_shared = len(self.references.clips) - len(space.clips)
        caveats = [
            " ".join([wording.POOR_RECORDING, *(f["detail"] for f in faults)]) if faults else None,
            wording.WORD_LIST if placed.is_word_list else None,
            None if limits else wording.NO_ATLAS,
            *wording.sample_caveats(len(kept), kept.n_speakers, n_shared),
        ]
        return Answer(verdict, ranking, list(filter(None, caveats)), "reference audio", percentile)

    def _among_classes(self, placed: PlacedSet) -> Answer:
        verdict = unjudged(_evidence(placed))
        if not self._classes:
            return Answer(verdict, [], [])
        ranking = [
            row | placed.neighbors[row["neighbor"]]
            for row in rank_class_vectors(placed.clips, self._classes)
        ]
        return Answer(verdict, ranking, [wording.CLASS_VECTORS], "class vectors")


def _seconds(clips: Clips) -> float:
    return round(float(clips.seconds.sum()), 2)


def _evidence(placed: PlacedSet, is_poor: bool = False) -> Evidence:
    return Evidence(len(placed.kept), _seconds(placed.kept), placed.is_word_list or is_poor)


def _clip_rows(placed: PlacedSet) -> list[Row]:
    if not placed.has_references:
        return []
    rows = rows_from(clip_id=placed.clips.ids, **placed.clip_neighbors._asdict())
    return [r | {"neighbor_name": placed.neighbors[r["neighbor"]]["neighbor_name"]} for r in rows]
