"""Whether groups of speakers differ: PERMANOVA (Anderson 2001), with each speaker weighted."""

import numpy as np

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.relationships.permutation import p_value, shuffles

LEAST_VARIANCE = 0.05  # of the mean one, for a point that happens to lie amid the others


def precisions(points: Floats) -> Floats:
    """One over each point's own variance, as if a squared distance were the sum of two of those.

    Speakers with few clips scatter further. Unweighted, a group of them would pass for different.
    """
    n, squares = len(points), ((points - points.mean(axis=0)) ** 2).sum(axis=1)
    variances = (n * squares - squares.sum() / (n - 1)) / (n - 2)
    return 1 / np.maximum(variances, LEAST_VARIANCE * variances.mean())


def permanova(
    points: Floats, groups: Codes, weights: Floats, n_permutations: int, seed: int
) -> tuple[float, float]:
    """The adjusted R² of the groups, which is about 0 if they do not differ, and its p value."""
    n, n_groups = len(groups), groups.max() + 1
    residuals = (points - weights @ points / weights.sum()) * weights[:, None]
    products = residuals @ residuals.T
    labels = np.vstack([groups, groups[shuffles(n, n_permutations, seed)]])
    members = ((labels == group).astype(float) for group in range(n_groups))
    between = sum(np.einsum("ij,ij->i", one @ products, one) / (one @ weights) for one in members)
    shares = np.asarray(between) / (np.diag(products) / weights).sum()
    return float(1 - (1 - shares[0]) * (n - 1) / (n - n_groups)), p_value(shares[0], shares[1:])
