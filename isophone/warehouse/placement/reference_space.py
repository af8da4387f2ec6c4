"""The fitted references that sets are placed among. No placed set enters the fit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.noise import Sample
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import (
    OUTLIER,
    USED,
    centre_weights,
    judge_clips,
    measure,
    whiten,
)
from isophone.warehouse.study.clips import Clips, with_speakers

# Placements always follow the default recipe, so a build's settings never change them.
SETTINGS = Settings()
FEWEST_REFERENCES = 3


class ReferenceSpace:
    def __init__(
        self, clips: Clips, nuisance: Floats | None = None, settings: Settings = SETTINGS
    ) -> None:
        self.clips, self._nuisance, self._settings = clips, nuisance, settings
        status = judge_clips(clips, settings, nuisance).status
        self.used, self.is_stray = clips[status == USED], status == OUTLIER
        self.names = self.used.names

    @cached_property
    def space(self) -> Space:
        return whiten(self.used, self._settings, self._nuisance)

    @cached_property
    def _sample(self) -> Sample:
        return measure(self.used, self.space, self._settings)

    @cached_property
    def _alone(self) -> CorrectedDistances:
        return self.estimate([])

    @cached_property
    def languages_differ(self) -> bool:
        return self._alone.differ(np.arange(len(self.names)))

    @cached_property
    def nearest_distances(self) -> Floats:
        """From each reference to the nearest other one."""
        return np.sort(self._alone.distances)[:, 1]

    def estimate(self, sets: Sequence[Clips]) -> CorrectedDistances:
        """With the sets as further languages, after the references. None moves the centre."""
        sample = self._sample.with_unfitted(with_speakers(sets))
        weights = centre_weights(self.used, self._settings)
        return CorrectedDistances(sample, np.pad(weights, (0, len(sets))))
