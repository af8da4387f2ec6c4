"""How sure a study's distances are, by the estimator that its recipe uses."""

from collections.abc import Iterator
from dataclasses import dataclass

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
from isophone.warehouse.tables import Row, from_columns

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
    return from_columns(
        "encoder varchar, language_a varchar, language_b varchar, corrected double, low double, "
        "high double, obstacle varchar, is_distinct_a boolean, is_distinct_b boolean, "
        "languages_differ boolean",
        (
            _pairs(study, estimate_of(study, space))
            for study, space in fitted_studies(*study_inputs)
            if space.n_discriminants > 1 and len(study.clips.names) > 1
        ),
    )


def _pairs(study: Study, estimate: Estimate) -> Row:
    names = np.array(study.clips.names, object)
    a, b = np.triu_indices(len(names), 1)
    unknown = np.full(len(a), None)
    obstacles, has_obstacle = unknown.copy(), np.isin([a, b], list(estimate.obstacles)).any(axis=0)
    obstacles[has_obstacle] = [
        " and ".join(filter(None, map(estimate.obstacles.get, pair)))
        for pair in zip(a[has_obstacle], b[has_obstacle], strict=True)
    ]
    low, high = (np.where(has_obstacle, np.nan, bound[a, b]) for bound in estimate.intervals())
    columns = {
        "encoder": np.full(len(a), study.encoder, object),
        "language_a": names[a],
        "language_b": names[b],
        # `lda_cosine` is rounded, and must stay inside when it lies on a bound.
        "low": np.maximum(np.floor(low * 1e6 - 0.01) / 1e6, 0),
        "high": np.minimum(np.ceil(high * 1e6 + 0.01) / 1e6, 2),
        "obstacle": obstacles,
    }
    if not isinstance(estimate, CorrectedStudy):
        lacking = ("corrected", "is_distinct_a", "is_distinct_b", "languages_differ")
        return columns | dict.fromkeys(lacking, unknown)
    return columns | {
        "corrected": estimate.distances[a, b],
        "is_distinct_a": estimate.is_distinct[a],
        "is_distinct_b": estimate.is_distinct[b],
        "languages_differ": np.full(len(a), estimate.languages_differ),
    }
