"""How much the distances depend on which clips were sampled."""

from collections.abc import Sequence

import numpy as np

from isophone.analytics.arrays import Codes, Floats, unit_rows

# Törö et al. compare 10 samples of up to 100 clips, and make their consensus from 20 samples of 50.
SAMPLE_SIZES = (5, 10, 15, 20, 30, 40, 50, 75, 100)
MOST_SAMPLES = 10
MOST_TREES, FEWEST_TREES, LARGEST_FOR_TREES = 20, 3, 50
MOST_CLIPS = 1000


def common_pool(counts: Codes, fewest_languages: int) -> int:
    """The clips to draw from each language; those with fewer are left out. 0 if too few are left.

    It is the number that uses most clips while keeping at least half of the languages.
    """
    sizes = np.minimum(np.sort(counts)[::-1], MOST_CLIPS)
    kept = np.arange(1, len(counts) + 1)
    totals = np.where(kept >= max(len(counts) / 2, fewest_languages), kept * sizes, 0)
    return int(sizes[totals.argmax()]) if totals.any() else 0


def stability_plan(pool: int) -> dict[int, int]:
    """The number of disjoint samples of each size."""
    return {size: min(pool // size, MOST_SAMPLES) for size in SAMPLE_SIZES if pool >= 2 * size}


def consensus_plan(pool: int) -> dict[int, int]:
    """The same for a consensus tree, which has one size or none."""
    size = min(max(pool // 10, SAMPLE_SIZES[0]), LARGEST_FOR_TREES)
    return {size: min(pool // size, MOST_TREES)} if pool // size >= FEWEST_TREES else {}


def profile_correlations(matrices: Sequence[Floats]) -> Floats:
    """For each language, how its distances to the others correlate between two matrices."""
    n_matrices, n = len(matrices), len(matrices[0])
    profiles = np.array(matrices)[:, ~np.eye(n, dtype=bool)].reshape(n_matrices, n, n - 1)
    standard = unit_rows(profiles - profiles.mean(axis=2, keepdims=True))
    products = (standard.sum(axis=0) ** 2).sum(axis=1) - (standard**2).sum(axis=(0, 2))
    return np.clip(products / (n_matrices * (n_matrices - 1)), -1, 1)
