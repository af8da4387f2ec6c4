"""Distances between languages that are described by their phonemes, features or averages.

Each takes a matrix of languages by features, and gives the distances with the number of features
that each rests on. NaN means unknown.
"""

import numpy as np

from isophone.analytics.arrays import Floats, Mask

# Two languages need this many features in common, or half of them in a smaller dataset.
FEWEST_FEATURES = 20


def inventory_distances(has_phoneme: Mask) -> tuple[Floats, Floats]:
    """Jaccard's: the share of the phonemes of either language that are not in both."""
    has = has_phoneme.astype(float)
    sizes = np.where(has.any(axis=1), has.sum(axis=1), np.nan)
    either = np.add.outer(sizes, sizes) - has @ has.T
    return 1 - has @ has.T / either, either


def feature_distances(values: Floats, ranges: Floats) -> tuple[Floats, Floats]:
    """Gower's, over the features that both have. A feature with no range holds categories."""
    is_known = (~np.isnan(values)).astype(float)
    counts = is_known @ is_known.T
    differences = np.zeros_like(counts)
    for column, extent in zip(values.T, ranges, strict=True):
        known = np.flatnonzero(~np.isnan(column))
        gaps = np.abs(np.subtract.outer(column[known], column[known]))
        differences[np.ix_(known, known)] += gaps / extent if extent > 0 else gaps > 0
    is_enough = counts >= max(min(FEWEST_FEATURES, len(ranges) / 2), 1)
    return differences / np.where(is_enough, counts, np.nan), counts


def standard_scores(values: Floats, n_known: int | None = None) -> Floats:
    """Against the first rows that have every feature. A row that lacks one is all NaN."""
    is_whole = ~np.isnan(values.sum(axis=1))
    known = values[:n_known][is_whole[:n_known]]
    if len(known) < 3:
        return np.full(values.shape, np.nan)
    spreads = known.std(axis=0)
    scores = (values - known.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    return np.where(is_whole[:, None], scores, np.nan)


def score_distances(scores: Floats) -> Floats:
    """The root mean square of the differences."""
    squares = sum(np.subtract.outer(column, column) ** 2 for column in scores.T)
    return np.sqrt(squares / scores.shape[1])
