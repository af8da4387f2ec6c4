"""FID: the Fréchet distance between Gaussians fitted to two sets of vectors."""

from collections.abc import Sequence

import numpy as np

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.threads import side_by_side

FEWEST_CLIPS = 10


def frechet_distance(a: Floats, b: Floats) -> float:
    """Real, symmetric and non-negative, with any number of rows from two up.

    With covariances AᵀA and BᵀB, the trace of the square root of their product is the sum of the
    singular values of ABᵀ. That needs no matrix root, which singular covariances would break.
    """
    root_a, root_b = _covariance_root(a), _covariance_root(b)
    shift = a.mean(axis=0, dtype=float) - b.mean(axis=0, dtype=float)
    overlap = np.linalg.svd(root_a @ root_b.T, compute_uv=False).sum()
    return max(float(shift @ shift + (root_a**2).sum() + (root_b**2).sum() - 2 * overlap), 0.0)


class Gaussians:
    """Many samples of one size, for the same distance between any two of them."""

    def __init__(self, samples: Sequence[Floats]) -> None:
        self.means = np.array([sample.mean(axis=0, dtype=float) for sample in samples])
        self.roots = np.array([_covariance_root(sample) for sample in samples])
        self.traces = np.einsum("nij,nij->n", self.roots, self.roots)

    def distances(self, one: "Gaussians", row: int = 0, among: slice = slice(None)) -> Floats:
        """From a row of `one` to these."""
        roots, (size, width) = self.roots[among], self.roots.shape[1:]
        products = (roots.reshape(-1, width) @ one.roots[row].T).reshape(-1, size, size)
        # These eigenvalues are the squared singular values, and take half as long to find.
        squares = np.linalg.eigvalsh(products @ products.transpose(0, 2, 1))
        overlaps = np.sqrt(np.maximum(squares, 0)).sum(axis=1)
        shifts = ((self.means[among] - one.means[row]) ** 2).sum(axis=1)
        return np.maximum(shifts + one.traces[row] + self.traces[among] - 2 * overlaps, 0)


def frechet_matrix(samples: Sequence[Floats]) -> Floats:
    from scipy.spatial.distance import squareform  # slow to import, and `place` has no use for it

    every, n = Gaussians(samples), len(samples)
    later = side_by_side(lambda a: every.distances(every, a, slice(a + 1, None)), range(n), n)
    return np.asarray(squareform(np.concatenate(list(later))))


def _covariance_root(vectors: Floats) -> Floats:
    root = (vectors - vectors.mean(axis=0, dtype=float)) / np.sqrt(len(vectors) - 1)
    return np.asarray(np.linalg.qr(root, mode="r")) if len(root) > root.shape[1] else root


def common_sample_size(counts: Sequence[int], wanted: int) -> int | None:
    """One size for a whole table: the score falls as samples grow, so sizes must not differ."""
    usable = [count for count in counts if count >= FEWEST_CLIPS]
    return min(wanted, *usable) if usable else None


def speaker_disjoint_samples(speakers: Codes, size: int) -> list[Codes]:
    """The rows of two samples that share no speaker, or none if the speakers do not allow it.

    Their score is the floor: that of a language against itself. Rows must come in random order.
    """
    sides: list[list[int]] = [[], []]
    for speaker in np.argsort(-np.bincount(speakers), kind="stable"):
        min(sides, key=len).extend(np.flatnonzero(speakers == speaker))
    return [np.sort(side)[:size] for side in sides] if min(map(len, sides)) >= size else []
