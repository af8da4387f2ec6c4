"""Cosine distances between centroids with their sampling noise taken out, and how sure they are.

Noise lengthens a centroid, and so pulls its distances towards 1. Taking its expected square off the
centroids' inner products removes that, as the cross-validated Mahalanobis distance does (Walther
et al. 2016, NeuroImage 137: 188-200). docs/methods/distances.md has the derivation.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import fdtrc, ndtri

from isophone.analytics.arrays import Codes, Floats, Mask, centred
from isophone.analytics.distances.noise import Sample
from isophone.analytics.distances.product_errors import ProductErrors

LEVEL = 0.9
# Languages differ if chance would put them this far apart less than once in a hundred times, even
# with a tenth more noise than was measured. Hundreds of dimensions make the test so sharp that a
# small error in the noise would otherwise decide it.
SIGNIFICANCE, NOISE_MARGIN = 0.01, 1.1
# A centroid's distance from the centre, in standard errors, at which the correction of its length
# begins, and at which it is whole.
CORRECTED_FROM, DISTINCT_FROM = 1.0, 2.5


class CorrectedDistances:
    """`centre_weights` are the languages' shares in the centre from which cosines are seen."""

    def __init__(self, sample: Sample, centre_weights: Floats) -> None:
        self._sample, self._centre_weights = sample, centre_weights
        self._errors = errors = ProductErrors(sample)
        products = errors.means @ errors.means.T - errors.expected - errors.from_recording
        self._products = centred(products, centre_weights)
        self._noise = np.maximum(np.diag(centred(errors.expected, centre_weights)), 1e-12)
        # A language that noise could put on the centre has no direction. Its corrected length may
        # be zero or less, so the noise is left in it, and its distances stay near 1.
        shortfall = DISTINCT_FROM - self._distances_from_centre()
        self._left_in = np.clip(shortfall / (DISTINCT_FROM - CORRECTED_FROM), 0, 1)
        if not self.differ(np.flatnonzero(centre_weights)):
            self._left_in[:] = 1
        # Dividing by an unsure length overshoots on average, so the squares are raised to suit.
        squares = np.maximum(np.diag(self._products) + self._left_in * self._noise, 1e-12)
        self._raised = 1 + 3 / 4 * np.minimum(errors.square_variances / squares**2, 1 / 4)
        self.is_distinct: Mask = self._left_in == 0
        self.distances: Floats = self._cosine_distances(self._products, self._left_in)

    def differ(self, languages: Codes) -> bool:
        """Whether any of these languages can be told from another, by Welch's (1951) F test."""
        if len(languages) < 2:
            return False
        errors = self._errors
        noise, means = errors.expected[np.ix_(languages, languages)], errors.means[languages]
        precision = 1 / np.diag(noise)
        weights = precision / precision.sum()
        observed = weights @ ((means - weights @ means) ** 2).sum(axis=1)
        expected = max(weights @ np.diag(centred(noise, weights)), 1e-12)
        between = (len(languages) - 1) / errors.overlaps[languages].mean()
        within = 2 * len(languages) ** 2 / (errors.noise_variances[languages] @ precision**2)
        return bool(fdtrc(between, within, observed / expected / NOISE_MARGIN) < SIGNIFICANCE)

    def without(self, language: int) -> Floats:
        """The distances seen from the centre of all languages but one, on the same axes."""
        weights = self._centre_weights.copy()
        weights[language] = 0
        products = centred(self._products, weights / weights.sum())
        return self._cosine_distances(products, self._left_in)

    def replicates(self, n_replicates: int, seed: int) -> Iterator[Floats]:
        """The distances that other speakers of the same languages could have given.

        They may lie outside 0 to 2, since cutting them off would hide some of their spread.
        """
        has_no_direction = np.floor(self._left_in)
        for errors in self._errors.draws(n_replicates, seed):
            products = self._products + centred(errors, self._centre_weights)
            yield 1 - self._cosines(products, has_no_direction)

    def intervals(self, replicates: Iterable[Floats]) -> tuple[Floats, Floats]:
        """Matrices of lower and upper bounds, from the mean and spread of the replicates."""
        count, (total, squares) = 0, np.zeros((2, *self.distances.shape))
        for replicate in replicates:
            count += 1
            total += replicate
            squares += replicate**2
        mean = total / count
        variance = np.maximum(squares - count * mean**2, 0) / (count - 1)
        reach = ndtri((1 + LEVEL) / 2) * np.sqrt(variance)
        reach[np.maximum.outer(self._left_in, self._left_in) == 1] = np.inf
        return np.clip(mean - reach, 0, self.distances), np.clip(mean + reach, self.distances, 2)

    def _distances_from_centre(self) -> Floats:
        """In standard errors, by an F test of each squared length against its noise."""
        shares = (np.eye(len(self._noise)) - self._centre_weights) ** 4
        ratios = np.maximum(1 + np.diag(self._products) / self._noise, 0)
        freedom = 2 * self._noise**2 / np.maximum(shares @ self._errors.noise_variances, 1e-30)
        return -ndtri(fdtrc(1 / self._sample.overlap, freedom, ratios))

    def _cosine_distances(self, products: Floats, left_in: Floats) -> Floats:
        cosines = self._cosines(products, left_in)
        return np.subtract(1, cosines, out=cosines).clip(0, 2, out=cosines)

    def _cosines(self, products: Floats, left_in: Floats) -> Floats:
        standard_errors = self._noise * np.sqrt(2 * self._sample.overlap)
        squares = np.maximum(np.diag(products) + left_in * self._noise, standard_errors)
        scales = 1 / np.sqrt(squares * self._raised)
        cosines = products * scales
        cosines *= scales[:, None]
        np.fill_diagonal(cosines, 1)
        return cosines
