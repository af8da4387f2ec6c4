"""Principal components."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from isophone.analytics.arrays import Codes, Floats, group_means, row_chunks
from isophone.analytics.spaces.lda import with_fixed_signs


def principal_components(vectors: Floats, most: int) -> tuple[Floats, Floats]:
    """Each row's scores, and each component's share of the variance. Flat ones are left out.

    scikit-learn would take a second to import, and a copy of all the vectors.
    """
    mean, chunks = group_means(vectors, np.zeros(len(vectors), int)), list(row_chunks(len(vectors)))
    # Each chunk is multiplied in its own precision, which for single takes half the time.
    mean, scatter = mean.astype(vectors.dtype), np.zeros((vectors.shape[1],) * 2)
    for rows in chunks:
        residuals = vectors[rows] - mean
        scatter += residuals.T @ residuals
    width, total = len(scatter), np.trace(scatter)
    variances, axes = eigh(scatter, subset_by_index=(max(width - most, 0), width - 1))
    kept = np.flatnonzero(variances > 1e-7 * total)[::-1]
    axes = with_fixed_signs(axes[:, kept]).astype(vectors.dtype)
    return np.vstack([(vectors[rows] - mean) @ axes for rows in chunks]), variances[kept] / total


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
