"""The fitted references that sets are placed among. No placed set enters the fit."""

from functools import cached_property

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.noise import Sample
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import centre_weights, fit, measure, used_clips
from isophone.warehouse.study.clips import Clips

# Placements always follow the default recipe, so a build's settings never change them.
SETTINGS = Settings()
FEWEST_REFERENCES = 3
FOLDS = 6
TRIALS_PER_LANGUAGE = 8


class ReferenceSpace:
    def __init__(self, clips: Clips, seconds: dict[str, float]) -> None:
        """`seconds` has each clip's length, by its id."""
        self.clips = clips
        self.used = used_clips(clips, SETTINGS) if len(clips) else clips
        self.names = self.used.names
        self._seconds = seconds

    @cached_property
    def space(self) -> Space:
        return fit(self.used, SETTINGS)

    @cached_property
    def _sample(self) -> Sample:
        return measure(self.used, self.space, SETTINGS)

    @cached_property
    def languages_differ(self) -> bool:
        estimate = CorrectedDistances(self._sample, centre_weights(self.used, SETTINGS))
        return estimate.differ(np.arange(len(self.names)))

    def estimate(self, clips: Clips, centroids: Floats | None = None) -> CorrectedDistances:
        """With these clips as the last language. `centroids` moves the references' own."""
        sample = self._sample
        if centroids is not None:
            sample = sample.moved(centroids - self.used.centroids)
        weights = np.append(centre_weights(self.used, SETTINGS), 0)
        return CorrectedDistances(_with(sample, [clips]), weights)

    @cached_property
    def _folds(self) -> list[tuple[Sample, list[str]]]:
        """Spaces that have not seen some languages' clips, as this one has not seen a placed
        set's. Each comes with all the references, and their names in its order."""
        folds = []
        for fold in range(FOLDS):
            fitted, unseen = self.used[self.used.codes % FOLDS != fold], self.names[fold::FOLDS]
            sample = measure(fitted, fit(fitted, SETTINGS), SETTINGS)
            folds.append((_with(sample, list(map(self.used.of, unseen))), fitted.names + unseen))
        return folds

    def left_out_distances(self, duration_s: float) -> Floats:
        """Languages x trials: how near each reference comes to the others, when placed itself.

        A trial has as much audio as the placed set, or all that the language has.
        """
        rng, nearest = np.random.default_rng(SETTINGS.seed), []
        for code, name in enumerate(self.names):
            clips, (sample, names) = self.clips.of(name), self._folds[code % FOLDS]
            trials = [self._trial(clips, duration_s, rng) for _ in range(TRIALS_PER_LANGUAGE)]
            is_other = np.array([other != name for other in names] + [False] * len(trials))
            estimate = CorrectedDistances(_with(sample, trials), is_other / is_other.sum())
            nearest.append(estimate.distances[len(names) :, is_other].min(axis=1))
        return np.array(nearest)

    def _trial(self, clips: Clips, duration_s: float, rng: np.random.Generator) -> Clips:
        order = rng.permutation(len(clips))
        elapsed = np.cumsum([self._seconds[clip] for clip in clips.ids[order]])
        return clips[order[: np.abs(elapsed - duration_s).argmin() + 1]]


def _with(sample: Sample, languages: list[Clips]) -> Sample:
    return sample.with_unfitted((clips.vectors, clips.speaker_codes) for clips in languages)
