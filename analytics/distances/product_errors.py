"""What sampling adds to the centroids' inner products: its mean, and random draws of the rest.

docs/methods/distances.md derives each term.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.noise import MOST_ERROR_ROWS, Sample
from isophone.analytics.threads import side_by_side

# A language's own errors are pooled with the others', which count as this many more speakers.
POOLED_FREEDOM = 4
# What a poor recording leaves differs from fault to fault by about this share of itself.
LEFTOVER_SPREAD = 0.5


class _Chance(NamedTuple):
    """The random numbers of one draw. They are taken in turn, however many threads use them."""

    voices: Floats
    for_matrices: Floats
    for_rows: Floats
    for_noise: Floats
    for_recording: float


class ProductErrors:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        own = sample.centroids
        self._seen = np.array([centroid.noise for centroid in own]) + 1e-12
        self._lone = np.array([centroid.lone_voice for centroid in own])
        self._unknown = np.array([centroid.unknown_voices for centroid in own])
        freedom = np.array([centroid.freedom for centroid in own])
        self._freedom = np.minimum(freedom, MOST_ERROR_ROWS)

        self.means: Floats = np.array([centroid.mean for centroid in own])
        self.expected: Floats = sample.shared_noise + np.diag(self._seen + self._lone)
        # Two languages that are recorded badly share what the whitening has left of that.
        leftovers = self.means @ sample.space.leftover
        self.from_recording: Floats = np.outer(leftovers, leftovers)
        self.overlaps = self._own_overlaps()
        # How unsure the noise itself is: what the clips show of it, and then all of it.
        self._seen_variances = 2 * self._seen**2 * self.overlaps / np.maximum(freedom, 1)
        voices = (sample.variation.voice_spread * self._lone) ** 2
        self.noise_variances: Floats = self._seen_variances + voices
        # Of a corrected square, apart from the error along the centroid, which moves no cosine.
        self.square_variances: Floats = self._seen_variances + 2 * self._seen**2 * self.overlaps

    def draws(self, n_draws: int, seed: int) -> Iterator[Floats]:
        """Symmetric matrices, each one way in which the corrected products could be wrong."""
        rng, sample, n = np.random.default_rng(seed), self._sample, len(self.means)
        signal = self._signal()
        own_share = self._freedom / (self._freedom + POOLED_FREEDOM)
        n_rows = [len(centroid.errors) for centroid in sample.centroids]
        own: Floats = np.vstack([centroid.errors for centroid in sample.centroids]) @ signal.T
        own *= np.sqrt(own_share).repeat(n_rows)[:, None]
        owners = np.arange(len(own)), np.cumsum([0, *n_rows])
        pooled = _root(signal @ sample.error_shape @ signal.T)
        axes = _root(sample.axes_error(signal) / np.sqrt(2))
        # Single precision halves the time of a draw, and errs far less than chance does.
        own, pooled, axes = (matrix.astype(np.float32) for matrix in (own, pooled, axes))
        of_squares = self.square_variances - 2 * self._seen**2 * sample.overlap

        def chances() -> Iterator[_Chance]:
            for _ in range(n_draws):
                yield _Chance(
                    self._unseen_voices(rng),
                    rng.standard_normal((3, n, n)),
                    rng.standard_normal(len(own)),
                    rng.standard_normal(n),
                    rng.normal(0, LEFTOVER_SPREAD / 2) if self.from_recording.any() else 0,
                )

        def draw(chance: _Chance) -> Floats:
            for_pooled, for_pairs, for_axes = chance.for_matrices.astype(np.float32)
            voices = chance.voices
            # Each centroid's error times the true centroids.
            half = sparse.csr_array((chance.for_rows.astype(np.float32), *owners)) @ own
            for_pooled *= np.sqrt((1 - own_share) * self._seen + voices)[:, None]
            half += for_pooled @ pooled
            # One centroid's error times another's.
            lengths = np.sqrt(self._seen + voices).astype(np.float32)
            half += for_pairs * np.outer(lengths, lengths * (sample.overlap / 2) ** 0.5)
            # The error in the axes, which were fitted to this same sample.
            half += axes @ for_axes @ axes
            half += self.from_recording * chance.for_recording
            # The error in the noise that was taken off.
            misjudged = self._lone - voices + chance.for_noise * np.sqrt(of_squares)
            half[np.diag_indices(n)] += misjudged / 2
            return half + half.T

        return side_by_side(draw, chances(), n)

    def _own_overlaps(self) -> Floats:
        """Errors of one language point in more alike directions than those of two. Each figure is
        drawn towards the others', the more so the fewer pairs of contrasts it rests on."""
        overlaps = np.array([centroid.overlap for centroid in self._sample.centroids])
        pairs = self._freedom * (self._freedom - 1) / 2
        typical = np.average(overlaps, weights=np.minimum(pairs, 10)) if pairs.any() else 0
        moderated = (pairs * overlaps + POOLED_FREEDOM * typical) / (pairs + POOLED_FREEDOM)
        return np.maximum(moderated, self._sample.overlap)

    def _signal(self) -> Floats:
        """Centroids shrunk to have about the corrected inner products. With the measured ones, a
        draw would count error times error three times over."""
        sizes = np.sqrt(np.diag(self.expected))[:, None]
        left, values, right = np.linalg.svd(self.means / sizes, full_matrices=False)
        of_noise = max(1, len(sizes) / right.shape[1])
        return sizes * (left * np.sqrt(np.maximum(values**2 - of_noise, 0))) @ right

    def _unseen_voices(self, rng: np.random.Generator) -> Floats:
        """The noise of a single speaker, and of unknown speakers, who may be one person or many."""
        spread, n = np.sqrt(np.log1p(self._sample.variation.voice_spread**2)), len(self._lone)
        lone = self._lone * rng.lognormal(-(spread**2) / 2, spread, n)
        return lone + self._unknown * rng.random(n)


def _root(covariance: Floats) -> Floats:
    """The symmetric square root, which unlike a basis of eigenvectors is the same everywhere."""
    values, directions = np.linalg.eigh(covariance)
    return (directions * np.sqrt(np.maximum(values, 0))) @ directions.T
