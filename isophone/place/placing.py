"""Placing the sets stored in a warehouse. `isophone place` and the build both come here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import cosine_distances, row_chunks, unit_rows
from isophone.analytics.spaces.strays import likeness_to
from isophone.place import verdict as verdicts
from isophone.place import wording
from isophone.place.inputs import Inputs
from isophone.place.measuring import SETTINGS, Measurement
from isophone.place.raw_measures import RawMeasures, class_ranking
from isophone.place.sound_map import sound_map
from isophone.warehouse import comparisons
from isophone.warehouse.clips import Clips
from isophone.warehouse.recording import recording_faults
from isophone.warehouse.selection import space_without_strays
from isophone.warehouse.spaces import CalibratedSpace, has_enough_clips
from isophone.warehouse.tables import Row, from_rows, rows_from

FEWEST_REFERENCES = 3
FEWEST_FOR_PERCENTILE = 10
N_EXPLAINED = 10
SET_COLUMNS = (
    "encoder varchar, language varchar, name varchar, verdict varchar, p_family double, "
    "summary varchar, caveats varchar[], notes varchar[], percentile double, basis varchar, "
    "space varchar, space_size integer, n_clips integer, n_speakers integer, duration_s double, "
    "n_strays integer, latitude double, longitude double"
)
# The columns of each of a placement's lists.
PARTS = {
    "ranking": (
        "rank integer, neighbor varchar, distance double, distance_low double, "
        "distance_high double, p_nearest double, cosine_similarity double, fid double, "
        "fid_floor double, fid_sample_size integer, neighbor_name varchar, family varchar, "
        "subfamily varchar, is_trained boolean, same_family boolean, lexical_ldnd double, "
        "geographic_km double, neighbor_clips integer, neighbor_speakers integer, "
        "neighbor_duration_s double, neighbor_corpora varchar, neighbor_latitude double, "
        "neighbor_longitude double"
    ),
    "points": "neighbor varchar, x double, y double",
    "clips": (
        "clip_id varchar, neighbor varchar, neighbor_name varchar, distance double, "
        "own_distance double, is_stray boolean"
    ),
    "pairs": (
        "language_a varchar, language_b varchar, distance double, distance_low double, "
        "distance_high double, space_size integer"
    ),
    "explanations": f"measure varchar, language_b varchar, {comparisons.COLUMNS}",
}


@dataclass(frozen=True)
class Placement:
    about: Row
    ranking: list[Row]
    clips: list[Row] = field(default_factory=list)
    pairs: list[Row] = field(default_factory=list)
    points: list[Row] = field(default_factory=list)
    explanations: list[Row] = field(default_factory=list)


class Placer:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.references = inputs.references[has_enough_clips(inputs.references)]
        self.has_references = len(self.references.names) >= FEWEST_REFERENCES

    @cached_property
    def space(self) -> CalibratedSpace:
        return space_without_strays(self.references, self.inputs.atlas, SETTINGS)

    @cached_property
    def measured(self) -> Measurement:
        return Measurement(self.space, self.references, self.inputs.sets, self.inputs.shared)

    def place(self, name: str, with_map: bool) -> Placement:
        clips, own = self.inputs.sets.of(name), self.inputs.facts[name]
        if self._has_references(name):
            found = self._among_references(name, with_map)
        else:
            found = self._among_classes(name, clips)
        if found.ranking:
            found.about["caveats"] += wording.coverage_caveats(found.ranking, own)
        about = {
            "encoder": self.inputs.encoder["encoder"],
            "language": name,
            "name": own["name"],
            "notes": list(wording.notes_of(found.ranking, own, len(clips))),
            "space_size": len(found.ranking) or None,
            "n_clips": len(clips),
            "n_speakers": clips.n_speakers or None,
            "duration_s": _seconds(clips),
            **{side: self.inputs.pairs[name][name][side] for side in ("latitude", "longitude")},
        }
        reasons = self._explanations(name, found.ranking)
        return replace(found, about=found.about | about, explanations=reasons)

    def _has_references(self, name: str) -> bool:
        return self.has_references and len(self.measured.references[name]) >= FEWEST_REFERENCES

    def _among_classes(self, name: str, clips: Clips) -> Placement:
        ranking = self._with_facts(name, class_ranking(clips.centroids, self.inputs.labels))
        verdict = verdicts.verdict_of(None, _seconds(clips))
        about = {
            "verdict": verdict,
            "summary": wording.summary_of(verdict, ranking, _seconds(clips)),
            "caveats": [wording.CLASS_VECTORS] if ranking else [],
            "basis": "class vectors" if ranking else None,
        }
        return Placement(about, ranking)

    def _among_references(self, name: str, with_map: bool) -> Placement:
        measured, number = self.measured, self.measured.numbers[name]
        kept, rows = measured.points[number], measured.ranking(name)
        others = [row["number"] for row in rows]
        extras = zip(rows, self._raw.between(number, others), strict=True)
        ranking = self._with_facts(
            name, [row | raw | self._rests_on[row["number"]] for row, raw in extras]
        )
        is_word_list, weights = bool(kept.are_word_lists[0]), measured.space.tuned.get("verdict")
        chance = verdicts.chance_of_family(ranking, weights) if weights and ranking else None
        verdict = verdicts.verdict_of(chance if ranking else 0, _seconds(kept))
        if measured.references_differ is False:
            verdict = verdicts.NO_DIFFERENCES
        chance = chance if verdict in verdicts.LEAST_CHANCES else None
        clips = self._clip_rows(name)
        strays = sum(clip["is_stray"] for clip in clips)
        summary = wording.summary_of(verdict, ranking, _seconds(kept), chance)
        usual = [self._acoustics[other] for other in others if other in self._acoustics]
        faults = (
            recording_faults(self._acoustics[number], usual) if number in self._acoustics else ()
        )
        n_shared = len(set(self.inputs.shared.get(name, ())) & set(self.inputs.references.ids))
        caveats = [
            *wording.recording_caveats(faults, is_word_list, is_calibrated=bool(weights)),
            *wording.sample_caveats(len(kept), kept.n_speakers, n_shared),
        ]
        about = {
            "verdict": verdict,
            "p_family": chance,
            "summary": " ".join([summary, *wording.mixture(strays, len(clips))]),
            "caveats": caveats,
            "percentile": self._percentile(ranking),
            "basis": "reference audio",
            "space": measured.space.name,
            "n_strays": strays,
        }
        nearest = {row["neighbor"]: measured.points[row["number"]] for row in ranking}
        points = sound_map(measured.placed[name].points, nearest) if with_map and ranking else []
        return Placement(about, ranking, clips, self._pairs(name), points)

    def _with_facts(self, name: str, rows: list[Row]) -> list[Row]:
        def completed(rank: int, row: Row) -> Row:
            facts = self.inputs.facts[row["neighbor"]]
            own = {f"neighbor_{key}": facts[key] for key in ("name", "latitude", "longitude")}
            pair = self.inputs.pairs[name][row["neighbor"]]
            return facts | pair | own | row | {"rank": rank, "language": name}

        return [completed(rank, row) for rank, row in enumerate(rows, 1)]

    @cached_property
    def _raw(self) -> RawMeasures:
        return RawMeasures(self.measured)

    @cached_property
    def _acoustics(self) -> dict[int, Row]:
        return self.measured.acoustics(self.inputs.acoustics) if self.has_references else {}

    @cached_property
    def _rests_on(self) -> list[Row]:
        def description(clips: Clips) -> Row:
            corpora = {self.inputs.recordings.get(clip, ("",))[0] for clip in clips.ids}
            return {
                "neighbor_clips": len(clips),
                "neighbor_speakers": clips.n_speakers or None,
                "neighbor_duration_s": round(float(np.nansum(clips.seconds)), 1) or None,
                "neighbor_corpora": ", ".join(sorted(corpora)),
            }

        return list(map(description, self.measured.points))

    def _percentile(self, ranking: list[Row]) -> float | None:
        """The share of the references that have a nearer neighbour than the set."""
        if len(ranking) < FEWEST_FOR_PERCENTILE or self.measured.references_differ is False:
            return None
        others = [row["number"] for row in ranking]
        nearest = np.nanmin(self.measured.distances[np.ix_(others, others)], axis=1)
        return float((nearest < ranking[0]["distance"]).mean())

    def _clip_rows(self, name: str) -> list[Row]:
        measured, own = self.measured, self.measured.placed[name]
        known = measured.references[name]
        means = np.array([measured.points[number].centroids[0] for number in known.values()])
        distances = cosine_distances(own.points.vectors[:], means)
        at_home = likeness_to(unit_rows(own.points.vectors[:]), 1.0 - own.is_stray)
        rows = rows_from(
            clip_id=own.points.ids,
            neighbor=np.array(list(known), object)[distances.argmin(axis=1)],
            distance=distances.min(axis=1),
            own_distance=np.clip(1 - at_home, 0, 2),
            is_stray=own.is_stray,
        )
        return [row | {"neighbor_name": self.inputs.facts[row["neighbor"]]["name"]} for row in rows]

    def _pairs(self, name: str) -> list[Row]:
        measured, own = self.measured, self.measured.numbers[name]
        return [
            {
                "language_a": name,
                "language_b": other,
                "distance": measured.distances[own, number],
                "distance_low": measured.low[own, number],
                "distance_high": measured.high[own, number],
                "space_size": len(self.references.names),
            }
            for other, number in measured.numbers.items()
            if not np.isnan(measured.distances[own, number])
        ]

    @cached_property
    def _comparisons(self) -> tuple[dict[str, int], dict[str, comparisons.Comparison]]:
        """Of the references and then the sets, on scales that the references alone set."""
        inputs = self.inputs
        labels = sorted({row["language"] for row in inputs.labels})
        known = self.references.names if self.has_references else labels
        languages = [inputs.facts[name] for name in [*known, *inputs.sets.names]]
        acoustics = [self._acoustics.get(number) for number in range(len(languages))]
        found = comparisons.comparisons(
            languages, acoustics, inputs.measures, "language", len(known)
        )
        numbers = {name: number for number, name in enumerate(known)}
        return numbers, {name: replace(one, n_known=len(known)) for name, one in found}

    def _explanations(self, name: str, ranking: list[Row]) -> list[Row]:
        """On which other measures the set is unusually like or unlike its nearest references."""
        if not ranking:
            return []
        numbers, measures = self._comparisons
        keys = [row["neighbor"] for row in ranking[:N_EXPLAINED] if row["neighbor"] in numbers]
        nearest = np.array([numbers[key] for key in keys], int)
        own = np.full_like(nearest, len(numbers) + self.inputs.sets.names.index(name))
        return [  # NaN is NULL
            {column: None if cell != cell else cell for column, cell in row.items()}
            | {"measure": measure, "n_compared": row["n_compared"] and int(row["n_compared"])}
            for measure, found in measures.items()
            for row in rows_from(language_b=np.array(keys), **found.columns(nearest, own))
            if not np.isnan(row["distance"])
        ]

    def every_clip(self) -> pa.Table:
        """What `clip_neighbors` would hold after a default build, for when there is none."""
        rows = (row | {"encoder": self.inputs.encoder["encoder"]} for row in self._every_clip())
        return from_rows(f"encoder varchar, role varchar, language varchar, {PARTS['clips']}", rows)

    def _every_clip(self) -> Iterator[Row]:
        if not self.has_references:
            return
        known = self.measured.known
        clips, found = known.points, known.neighbors()._asdict()
        for row in rows_from(
            clip_id=clips.ids, language=clips.languages, is_stray=known.is_stray, **found
        ):
            name = self.inputs.facts[row["neighbor"]]["name"]
            yield row | {"role": "reference", "neighbor_name": name}
        for name in self.inputs.sets.names:
            if self._has_references(name):
                yield from (
                    row | {"role": "query", "language": name} for row in self._clip_rows(name)
                )

    def donors(self, name: str) -> list[Row]:
        """Each reference clip's distance to a set, if its audio is here and it is no stray."""
        if not self._has_references(name):
            return []
        measured, shared = self.measured, set(self.inputs.shared.get(name, ()))
        known, mean = measured.known.points, measured.points[measured.numbers[name]].centroids
        is_audible = [self.inputs.recordings[clip][1] and clip not in shared for clip in known.ids]
        audible = known[is_audible & ~measured.known.is_stray]
        parts = (audible.vectors[rows] for rows in row_chunks(len(audible)))
        distances = [value for part in parts for value in cosine_distances(part, mean)[:, 0]]
        return rows_from(clip_id=audible.ids, distance=np.array(distances))


def _seconds(clips: Clips) -> float:
    return round(float(clips.seconds.sum()), 2)
