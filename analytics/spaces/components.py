"""Principal components."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from isophone.analytics.arrays import Floats
from isophone.analytics.spaces.lda import within_covariance


def principal_axes(vectors: Floats, most: int) -> tuple[Floats, Floats]:
    """The leading axes as columns, and their shares of the variance. Flat axes are left out."""
    mean = vectors.mean(axis=0, dtype=float)
    covariance = within_covariance(vectors, np.zeros(len(vectors), int), mean[None])
    width, total = len(covariance), np.trace(covariance)
    variances, axes = eigh(covariance, subset_by_index=(max(width - most, 0), width - 1))
    kept = np.flatnonzero(variances > 1e-10 * total)[::-1]
    axes = axes[:, kept]
    # An axis has no natural sign. Fixing one keeps plots the same from machine to machine.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), range(len(kept))])
    return axes * signs, variances[kept] / total


def on_principal_axes(distances: Floats) -> Iterator[Floats]:
    """Cosine distances on the first two of their own principal axes, then three, and so on.

    Corrected distances belong to no set of points, so they have no discriminants to cut short.
    """
    values, axes = np.linalg.eigh(1 - distances)
    products = np.zeros_like(distances)
    for n, axis in enumerate(np.argsort(-np.abs(values)), 1):
        products += values[axis] * np.outer(axes[:, axis], axes[:, axis])
        lengths = np.sqrt(np.maximum(np.diag(products), 1e-12))
        if n > 1:
            yield np.clip(1 - products / lengths / lengths[:, None], 0, 2)
