"""Placing the sets stored in a warehouse. `isophone place` and the build both come here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.warehouse.placement import wording
from isophone.warehouse.placement.ranking import rank_class_vectors, rank_references
from isophone.warehouse.placement.reference_space import FEWEST_REFERENCES, ReferenceSpace
from isophone.warehouse.placement.references import References, are_words, clip_facts
from isophone.warehouse.placement.sound_map import sound_map
from isophone.warehouse.placement.verdict import Evidence, judge, unjudged
from isophone.warehouse.study.clips import Clips, read_clips
from isophone.warehouse.study.recording import median_acoustics, recording_faults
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
    "is_trained boolean, same_family boolean, lexical_ldnd double, geographic_km double, "
    "neighbor_clips integer, neighbor_speakers integer, neighbor_duration_s double, "
    "neighbor_corpora varchar"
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
    is_word_list: bool
    acoustics: Row | None
    shared_ids: frozenset[str]  # clips that hold its own audio, which cannot be its references
    neighbors: dict[str, Row]  # its rows of `int_placement_neighbors`

    @property
    def duration_s(self) -> float:
        return round(float(self.clips.seconds.sum()), 2)

    def evidence(self, is_poor: bool = False) -> Evidence:
        return Evidence(len(self.clips), self.duration_s, self.is_word_list or is_poor)


@dataclass(frozen=True)
class Answer:
    verdict: str
    ranking: list[Row]
    caveats: list[str]
    basis: str | None = None
    percentile: float | None = None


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
        self._references = References(encoder, vectors)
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
        own = where(vectors, role="query", language=language)
        facts = clip_facts(own)
        built_in = self._references.built_in_clips_of(row["source_ids"])
        return PlacedSet(
            language,
            row["name"],
            read_clips(own),
            are_words(facts),
            median_acoustics(facts),
            frozenset(row["shared_clip_ids"]) | built_in,
            {one["neighbor"]: one for one in rows_of(where(neighbors, language=language))},
        )

    def _place(self, placed: PlacedSet, with_map: bool) -> Placement:
        space, points = self._references.space(placed.shared_ids, placed.is_word_list), []
        if len(space.names) >= FEWEST_REFERENCES:
            answer = self._among_references(placed, space)
            if with_map:
                points = sound_map(placed.clips, space, [row["neighbor"] for row in answer.ranking])
        else:
            answer = self._among_classes(placed)
        caveats = answer.caveats
        if answer.ranking:
            caveats += wording.coverage_caveats(answer.ranking, placed.neighbors[placed.language])
        about = {
            "encoder": self._encoder,
            "language": placed.language,
            "name": placed.name,
            "verdict": answer.verdict,
            "summary": wording.summary_of(answer.verdict, answer.ranking, placed.duration_s),
            "caveats": caveats,
            "percentile": answer.percentile,
            "basis": answer.basis,
            "space_size": len(answer.ranking) or None,
            "n_clips": len(placed.clips),
            "n_speakers": placed.clips.n_speakers or None,
            "duration_s": placed.duration_s,
        }
        return Placement(about, answer.ranking, points)

    def _among_references(self, placed: PlacedSet, space: ReferenceSpace) -> Answer:
        described, limits = self._references.described(space), self._references.limits
        ranking = [
            row | placed.neighbors[row["neighbor"]] | described[row["neighbor"]]
            for row in rank_references(placed.clips, space)
        ]
        measured = [row["acoustics"] for row in ranking if row["acoustics"]]
        faults = list(recording_faults(placed.acoustics, measured)) if placed.acoustics else []
        verdict, percentile = judge(ranking, space, limits, placed.evidence(bool(faults)))
        n_shared = len(self._references.clips) - len(space.clips)
        caveats = [
            " ".join([wording.POOR_RECORDING, *(f["detail"] for f in faults)]) if faults else None,
            wording.WORD_LIST if placed.is_word_list else None,
            None if limits else wording.NO_ATLAS,
            *wording.sample_caveats(len(placed.clips), placed.clips.n_speakers, n_shared),
        ]
        return Answer(verdict, ranking, list(filter(None, caveats)), "reference audio", percentile)

    def _among_classes(self, placed: PlacedSet) -> Answer:
        verdict = unjudged(placed.evidence())
        if not self._classes:
            return Answer(verdict, [], [])
        ranking = [
            row | placed.neighbors[row["neighbor"]]
            for row in rank_class_vectors(placed.clips, self._classes)
        ]
        return Answer(verdict, ranking, [wording.CLASS_VECTORS], "class vectors")
