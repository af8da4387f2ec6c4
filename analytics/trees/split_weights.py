"""Non-negative least-squares weights for the splits of a circular order.

The design matrix has n⁴/4 entries and is never formed. Products with it are running sums, and only
the splits that have weight, a few for each taxon, enter the normal equations.

Weights are held in an (n + 1) x (n + 1) array: entry [i, j], for 1 <= i < j <= n, belongs to the
split that parts taxa i to j - 1 from the rest.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.ndimage import maximum_filter

from isophone.analytics.arrays import Codes, Floats

# The normal equations of this many splits take 200 MB.
MOST_SPLITS = 5000
NEGLIGIBLE = 1e-9  # of the largest distance


def split_weights(distances: Floats) -> Floats | None:
    """For distances in circular order. None if an inexact fit needs more than MOST_SPLITS."""
    negligible = NEGLIGIBLE * distances.max()
    weights = _exact_weights(distances)
    if weights.min() < -negligible:
        fitted = _active_set(distances)
        if fitted is None:
            return None
        weights = fitted
    return np.where(weights > negligible, weights, 0)


def circular_distances(weights: Floats) -> Floats:
    """For each two taxa, the summed weight of the splits that part them."""
    n = len(weights) - 1
    # For a <= b, the splits that hold both have i <= a and j > b.
    both = np.triu(weights.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1][:n, 1:])
    holding = np.diag(both)
    upper = np.triu(holding[:, None] + holding - 2 * both, 1)
    return upper + upper.T


def _separated_totals(distances: Floats) -> Floats:
    """For each split, the summed distance of the pairs that it parts."""
    sums = np.pad(distances.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    corner, whole_rows = np.diag(sums), sums[:, -1]
    inside = corner[:, None] + corner - 2 * sums
    return _splits_only(whole_rows - whole_rows[:, None] - inside)


def _exact_weights(distances: Floats) -> Floats:
    """There are as many splits as pairs, so weights of either sign can give any distances."""
    around = np.pad(distances, 1, mode="wrap")
    return _splits_only(around[:-1, :-1] + around[1:, 1:] - around[:-1, 1:] - around[1:, :-1]) / 2


def _splits_only(values: Floats) -> Floats:
    splits = np.triu(values, 1)
    splits[0] = 0
    return splits


def _active_set(distances: Floats) -> Floats | None:
    """Lawson and Hanson's method, taking in many splits at a time."""
    n = len(distances)
    totals = _separated_totals(distances)
    starts, stops = np.indices(totals.shape)
    lengths = np.sqrt(np.maximum((stops - starts) * (n - stops + starts), 1))
    weights = np.zeros_like(totals)
    residuals = distances
    while True:
        gains = np.where(weights > 0, 0, _separated_totals(residuals) / lengths)
        # Neighbouring splits are nearly the same column, so only the best of them is worth a try.
        entering = (gains == maximum_filter(gains, 3)) & (gains > 1e-11 * distances.max())
        chosen = np.nonzero(entering | (weights > 0))
        if len(chosen[0]) > MOST_SPLITS:
            return None
        improved = np.zeros_like(weights)
        improved[chosen] = _descend(_gram(chosen[0], chosen[1], n), totals[chosen], weights[chosen])
        remaining = distances - circular_distances(improved)
        if (remaining**2).sum() >= (residuals**2).sum():
            return weights
        weights, residuals = improved, remaining


def _gram(starts: Codes, stops: Codes, n: int) -> Floats:
    """For each two splits, the number of pairs that both part."""
    first, last = starts.astype(np.int32), stops.astype(np.int32)
    sizes = last - first
    both = np.maximum(np.minimum.outer(last, last) - np.maximum.outer(first, first), 0)
    only_one = sizes[:, None] - both
    return (both * (n - only_one - sizes) + only_one * only_one.T).astype(float)


def _descend(gram: Floats, totals: Floats, weights: Floats) -> Floats:
    """A better non-negative point that is the least-squares fit on the splits it keeps."""

    def solve(kept: Codes) -> Floats:
        solution = np.zeros(len(totals))
        factor = cho_factor(gram[np.ix_(kept, kept)].T, overwrite_a=True, check_finite=False)
        solution[kept] = cho_solve(factor, totals[kept], check_finite=False)
        return solution

    kept = np.arange(len(totals))
    target = solve(kept)
    # Dropping every negative split at once is quick and nearly always gains. For a least-squares
    # fit, the product with `totals` is the sum of squares that it explains.
    hasty = target
    while hasty.min(initial=0) < 0:
        hasty = solve(np.flatnonzero(hasty > 0))
    if hasty @ totals > weights @ totals * (1 + 1e-14):
        return hasty
    while len(negative := np.flatnonzero(target < 0)):
        room = weights[negative] / (weights[negative] - target[negative])
        weights = np.maximum(weights + room.min() * (target - weights), 0)
        kept = np.setdiff1d(kept, negative[room == room.min()])
        target = solve(kept)
    return target
