"""A study's distances with the sampling noise taken out, as the default recipe gives them."""

from collections.abc import Iterator

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.word_lists import allowing_for_style
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.spaces.fitting import centre_weights, measure
from isophone.warehouse.spaces.studies import Study

N_REPLICATES = 200  # behind an interval; the trees' resamples are the first of the same draws


class CorrectedStudy:
    """Languages are numbered as in `study.clips.names`, and the atlas's are left out of results."""

    def __init__(self, study: Study, space: Space) -> None:
        fitted, names = study.with_atlas(study.clips), study.clips.names
        sample = measure(fitted, space, study.settings)
        self._own = np.array([fitted.names.index(name) for name in names])
        self._are_word_lists = study.clips.are_word_lists
        self._seed = study.settings.seed
        self._estimate = CorrectedDistances(sample, centre_weights(fitted, study.settings))

        self.distances = self._among_own(self._estimate.distances)
        self.languages_differ = self._estimate.differ(self._own)
        self.is_distinct = self._estimate.is_distinct[self._own]
        # Without any speaker's several clips, nothing shows how much voices differ.
        self.obstacles = {
            language: f"{name} has {'one speaker' if own.is_one_speaker else 'unknown speakers'}"
            for language, name in enumerate(names)
            if (own := sample.centroids[self._own[language]]).needs_variation
            and sample.variation.of_speakers is None
        }

    def intervals(self) -> tuple[Floats, Floats]:
        low, high = self._estimate.intervals(self._estimate.replicates(N_REPLICATES, self._seed))
        high = allowing_for_style(self._among_own(high), self.distances, self._are_word_lists)
        return self._among_own(low), high

    def resampled_distances(self, n_resamples: int, seed: int) -> Iterator[Floats]:
        replicates = self._estimate.replicates(n_resamples, seed)
        return (self._among_own(replicate).clip(0, 2) for replicate in replicates)

    def distances_without_each(self) -> Iterator[Floats]:
        return (self._among_own(self._estimate.without(language)) for language in self._own)

    def _among_own(self, matrix: Floats) -> Floats:
        is_whole = len(matrix) == len(self._own)
        return matrix if is_whole else matrix[np.ix_(self._own, self._own)]
