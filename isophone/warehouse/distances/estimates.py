"""How sure a study's distances are, by the estimator that its recipe uses."""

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
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.spaces.fitting import centre_weights
from isophone.warehouse.spaces.studies import Study, fitted_studies
from isophone.warehouse.tables import Row, from_rows

# The speakers that are resampled must stand for the clips that the distance was measured on.
LEAST_KNOWN_SHARE = 0.9


@dataclass(frozen=True)
class SpeakerSample:
    """For plain distances, as `--recipe paper` has. Languages are numbered as in the study."""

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
            space.transform(known.vectors), codes, clip_weight, study.settings.outlier_share or 0
        ):
            speakers[language] = found
        else:
            obstacles[language] = f"the space is fitted too closely to the speakers of {name}"
    centroids = space.transform(clips.centroids)
    return SpeakerSample(centroids, _centre_weights(study), speakers, obstacles)


def _centre_weights(study: Study) -> Floats:
    if study.atlas is not None:
        # Among the atlas's languages, a few more hardly move the centre.
        return np.zeros(len(study.clips.names))
    return centre_weights(study.clips, study.settings)


Estimate = CorrectedStudy | SpeakerSample


def estimate_of(study: Study, space: Space) -> Estimate:
    return CorrectedStudy(study, space) if study.is_corrected else speaker_sample(study, space)


def estimates_table(*study_inputs: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language_a varchar, language_b varchar, corrected double, low double, "
        "high double, obstacle varchar, is_distinct_a boolean, is_distinct_b boolean, "
        "languages_differ boolean",
        (
            {"encoder": study.encoder, **row}
            for study, space in fitted_studies(*study_inputs)
            if space.n_discriminants > 1 and len(study.clips.names) > 1
            for row in _pairs(study.clips.names, estimate_of(study, space))
        ),
    )


def _pairs(names: list[str], estimate: Estimate) -> Iterator[Row]:
    low, high = estimate.intervals()
    # `lda_cosine` is rounded, and must stay inside when it lies on a bound.
    low = np.maximum(np.floor(low * 1e6 - 0.01) / 1e6, 0)
    high = np.minimum(np.ceil(high * 1e6 + 0.01) / 1e6, 2)
    for a, b in combinations(range(len(names)), 2):
        row: Row = {"language_a": names[a], "language_b": names[b]}
        if obstacles := [estimate.obstacles[side] for side in (a, b) if side in estimate.obstacles]:
            row["obstacle"] = " and ".join(obstacles)
        else:
            row |= {"low": low[a, b], "high": high[a, b]}
        if isinstance(estimate, CorrectedStudy):
            row |= {
                "corrected": estimate.distances[a, b],
                "is_distinct_a": bool(estimate.is_distinct[a]),
                "is_distinct_b": bool(estimate.is_distinct[b]),
                "languages_differ": estimate.languages_differ,
            }
        yield row
