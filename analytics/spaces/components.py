"""Principal components."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from isophone.analytics.arrays import Codes, Floats, group_means
from isophone.analytics.spaces.lda import within_covariance


def principal_axes(vectors: Floats, most: int) -> tuple[Floats, Floats]:
    """The leading axes as columns, and their shares of the variance. Flat axes are left out."""
    as_one = np.zeros(len(vectors), int)
    covariance = within_covariance(vectors, as_one, group_means(vectors, as_one))
    width, total = len(covariance), np.trace(covariance)
    variances, axes = eigh(covariance, subset_by_index=(max(width - most, 0), width - 1))
    kept = np.flatnonzero(variances > 1e-10 * total)[::-1]
    axes = axes[:, kept]
    # An axis has no natural sign. Fixing one keeps plots the same from machine to machine.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), range(len(kept))])
    return axes * signs, variances[kept] / total


def on_principal_axes(distances: Floats, first: Codes, second: Codes) -> Iterator[Floats]:
    """Pairs' cosine distances on the first two principal axes of them all, then three, and so on.

    Corrected distances belong to no set of points, so they have no discriminants to cut short.
    """
    values, axes = np.linalg.eigh(1 - distances)
    products, squares = np.zeros(len(first)), np.zeros(len(distances))
    for n, index in enumerate(np.argsort(-np.abs(values)), 1):
        axis = axes[:, index].copy()
        products += (values[index] * axis).take(first) * axis.take(second)
        squares += values[index] * axis**2
        lengths = np.sqrt(np.maximum(squares, 1e-12))
        if n > 1:
            yield np.clip(1 - products / (lengths.take(first) * lengths.take(second)), 0, 2)
