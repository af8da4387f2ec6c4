"""The distances that other speakers could have given, for support in trees and `p_nearest`.

Each language's speakers are drawn again with replacement, and the estimates that SQL gave are moved
by what that does to their cosines. As in the intervals, a few speakers borrow from the space.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from isophone.analytics.arrays import Floats


@dataclass(frozen=True)
class Samples:
    """An item of each field for each language. See `sample_lengths` in macros/distances.sql."""

    speakers: Sequence[Floats]
    square: Floats
    own_weight: Floats  # of the variance between its speakers
    borrowed: Floats  # the further variance along any one axis

    @property
    def directions(self) -> Floats:
        """The means, scaled so that their products are the cosines."""
        means = np.array([own.mean(axis=0) for own in self.speakers])
        return (means / np.sqrt(self.square)[:, None]).astype(np.float32)

    def shifts(self, n_draws: int, rng: Generator) -> Iterator[Floats]:
        """By how much each of `directions` could be off."""
        from scipy import sparse  # slow to import, and `place` has no use for it

        counts = np.array([len(own) for own in self.speakers])
        # Drawing one fewer than there are gives the variance of a mean without bias.
        scales = np.sqrt(self.own_weight / self.square) / np.maximum(counts - 1, 1)
        residuals = np.vstack(
            [(own - own.mean(axis=0)) * s for own, s in zip(self.speakers, scales, strict=True)],
            dtype=np.float32,
        )
        owners = np.arange(len(counts)).repeat(counts - 1)
        starts = (counts.cumsum() - counts)[owners]
        borrowed = np.sqrt(self.borrowed / self.square)[:, None]
        for _ in range(n_draws):
            drawn = (
                np.ones(len(owners), np.float32),
                (owners, starts + rng.integers(counts[owners])),
            )
            shift = sparse.csr_array(drawn, (len(counts), len(residuals))) @ residuals
            shift += borrowed * rng.standard_normal(shift.shape, np.float32)
            yield shift


def resampled(distances: Floats, samples: Samples, n_draws: int, seed: int) -> Iterator[Floats]:
    directions, cosines = samples.directions, (1 - distances).astype(np.float32)
    for shifts in samples.shifts(n_draws, np.random.default_rng(seed)):
        moves = shifts @ directions.T
        moves -= np.diag(moves)[:, None] * cosines
        # Distances below 0 are kept apart, since a tie would be broken the same way every time.
        yield distances - moves - moves.T


def chances_of_nearest(
    distances: Floats, own: Samples, others: Floats, errors: Floats, n_draws: int, seed: int
) -> Floats:
    """For one sample's distances to some directions, whose own standard errors are given."""
    rng = np.random.default_rng(seed)
    (speakers,), (square,), (weight,) = own.speakers, own.square, own.own_weight
    n = len(speakers)
    draws = rng.multinomial(n - 1, np.full(n, 1 / n), n_draws) / max(n - 1, 1)
    shifts = np.sqrt(weight) * draws @ (speakers - speakers.mean(axis=0))
    shifts += np.sqrt(own.borrowed) * rng.standard_normal(shifts.shape)
    moves = shifts @ (others - np.outer(1 - distances, own.directions)).T / np.sqrt(square)
    nearest = (distances - moves + errors * rng.standard_normal(moves.shape)).argmin(axis=1)
    return np.bincount(nearest, minlength=len(distances)) / n_draws
