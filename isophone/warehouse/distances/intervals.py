"""Resampling a study's speakers: the intervals of its distances."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Floats, cosine_distances
from isophone.analytics.distances.speaker_resampling import (
    FEWEST_SPEAKERS,
    SpeakerMeans,
    distance_intervals,
    resampled_centroids,
    speaker_means,
)
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.spaces.studies import Study, fitted_studies
from isophone.warehouse.tables import Row, from_rows

# The speakers that are resampled must stand for the clips that the distance was measured on.
LEAST_KNOWN_SHARE = 0.9


@dataclass(frozen=True)
class SpeakerSample:
    """A study in its space. Languages are numbered as in `study.clips.names`."""

    centroids: Floats
    centre_weights: Floats
    speakers: dict[int, SpeakerMeans]
    obstacles: dict[int, str]  # why each other language cannot be resampled

    def intervals(self) -> tuple[Floats, Floats]:
        return distance_intervals(self.centroids, self.speakers, self.centre_weights)

    def resampled_distances(self, n_resamples: int, seed: int) -> Iterator[Floats]:
        for centroids in resampled_centroids(
            self.centroids, self.speakers, self.centre_weights, n_resamples, seed
        ):
            yield cosine_distances(centroids, centroids)


def speaker_sample(study: Study, space: Space) -> SpeakerSample:
    clips, fitted = study.clips, study.with_atlas(study.clips)
    clip_weight = (1 - study.settings.shrinkage) / max(len(fitted) - len(fitted.names), 1)
    speakers, obstacles = {}, {}
    for language, name in enumerate(clips.names):
        own = clips.of(name)
        known, codes = own.known_speakers()
        if len(known) < LEAST_KNOWN_SHARE * len(own):
            obstacles[language] = f"{name} has unknown speakers"
        elif codes.max() + 1 < FEWEST_SPEAKERS:
            obstacles[language] = f"{name} has fewer than {FEWEST_SPEAKERS} speakers"
        elif found := speaker_means(
            space.transform(known.vectors), codes, clip_weight, study.settings.outlier_share
        ):
            speakers[language] = found
        else:
            obstacles[language] = f"the space is fitted too closely to the speakers of {name}"
    centroids = space.transform(clips.centroids)
    return SpeakerSample(centroids, _centre_weights(study), speakers, obstacles)


def _centre_weights(study: Study) -> Floats:
    counts = np.bincount(study.clips.codes)
    if study.atlas is not None:
        # Among the atlas's languages, a few more hardly move the centre.
        return np.zeros(len(counts))
    weights = np.ones(len(counts)) if study.settings.balance_languages else counts
    return weights / weights.sum()


def intervals_table(*study_inputs: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language_a varchar, language_b varchar, low double, high double, "
        "obstacle varchar",
        (
            {"encoder": study.encoder, **row}
            for study, space in fitted_studies(*study_inputs)
            if space.n_discriminants > 1
            for row in _intervals(study.clips.names, speaker_sample(study, space))
        ),
    )


def _intervals(names: list[str], sample: SpeakerSample) -> Iterator[Row]:
    low, high = sample.intervals()
    for a, b in combinations(range(len(names)), 2):
        pair = {"language_a": names[a], "language_b": names[b]}
        if obstacles := [sample.obstacles[side] for side in (a, b) if side in sample.obstacles]:
            yield {**pair, "obstacle": " and ".join(obstacles)}
        else:
            # `lda_cosine` is rounded, and must stay inside when it lies on a bound.
            bounds = np.floor(low[a, b] * 1e6 - 0.01) / 1e6, np.ceil(high[a, b] * 1e6 + 0.01) / 1e6
            yield {**pair, "low": max(bounds[0], 0), "high": min(bounds[1], 2)}
