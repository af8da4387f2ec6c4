"""Whether the clips of one language make one cloud."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from isophone.analytics.arrays import Codes, Floats, unit_rows

SMALLEST_CLUSTER = 0.15
FEWEST_IN_CLUSTER = 3
# Cutting a normal cloud in two explains 64% of its variance, and an even spread 75%.
LEAST_SEPARATION = 0.8


@dataclass(frozen=True)
class Clusters:
    separation: float  # the share of the variance along the main axis that lies between the two
    smaller_share: float


def two_clusters(points: Floats) -> Clusters | None:
    """Two groups along the points' main axis, if they are further apart than one cloud would be."""
    if len(points) < 2 * FEWEST_IN_CLUSTER:
        return None
    separations, sizes = _best_cuts(_along_main_axis(points)[None])
    if separations[0] <= max(LEAST_SEPARATION, _separation_by_chance(len(points))):
        return None
    return Clusters(float(separations[0]), min(sizes[0], len(points) - sizes[0]) / len(points))


def _along_main_axis(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    is_wide = len(points) < points.shape[1]
    products = centred @ centred.T if is_wide else centred.T @ centred
    # Asked for one alone, LAPACK finds none among equal eigenvalues, as plain LDA can leave them.
    leading = np.linalg.eigh(products)[1][:, -1]
    return centred @ (centred.T @ leading if is_wide else leading)


def _best_cuts(samples: Floats) -> tuple[Floats, Codes]:
    """For each row, the most variance that one cut explains, and the values below that cut."""
    n = samples.shape[1]
    fewest = max(FEWEST_IN_CLUSTER, int(np.ceil(SMALLEST_CLUSTER * n)))
    sizes = np.arange(fewest, n - fewest + 1)
    standard = unit_rows(np.sort(samples - samples.mean(axis=1, keepdims=True)))
    explained = standard.cumsum(axis=1)[:, sizes - 1] ** 2 * n / (sizes * (n - sizes))
    return explained.max(axis=1), sizes[explained.argmax(axis=1)]


@cache
def _separation_by_chance(n: int) -> float:
    """What one normal cloud in 500 reaches. Past 100 points that is below LEAST_SEPARATION."""
    samples = np.random.default_rng(0).normal(size=(5000, min(n, 100)))
    return float(np.quantile(_best_cuts(samples)[0], 0.998))
