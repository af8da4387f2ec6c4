"""The distances that a refit without each language would give, at a fraction of its cost."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from isophone.analytics.arrays import Codes, Floats, group_means
from isophone.analytics.spaces.lda import TOLERANCE, within_covariance


def distances_without_each(
    vectors: Floats, codes: Codes, shrinkage: float, balanced: bool
) -> Iterator[Floats]:
    """For each language in turn, `lda.fit_space` on the others, and all centroids' distances there.

    The clips are passed over twice in all, since a language's scatter can be subtracted. Cosines
    need only the inverse of the covariance, and not the axes.
    """
    counts, means = np.bincount(codes), group_means(vectors, codes)
    freedom = len(codes) - len(counts)
    scatter = within_covariance(vectors, codes, means) * freedom
    for language, count in enumerate(counts):
        residuals = vectors[codes == language] - means[language]
        within = (scatter - residuals.T @ residuals) / (freedom - count + 1)
        weights = np.ones(len(counts)) if balanced else counts.astype(float)
        weights[language] = 0
        products = _whitened_products(means - weights @ means / weights.sum(), within, shrinkage)
        lengths = np.sqrt(np.maximum(np.diag(products), 1e-300))
        yield np.clip(1 - products / lengths / lengths[:, None], 0, 2)


def _whitened_products(points: Floats, covariance: Floats, shrinkage: float) -> Floats:
    variances = np.diag(covariance)
    scale = np.sqrt(np.where(variances > 1e-14 * variances.max(), variances, 1))
    shrunk = (1 - shrinkage) * covariance / np.outer(scale, scale)
    shrunk[np.diag_indices_from(shrunk)] += shrinkage
    scaled = points / scale
    if shrinkage > TOLERANCE**2:
        return scaled @ cho_solve(cho_factor(shrunk), scaled.T)
    values, directions = np.linalg.eigh(shrunk)
    kept = values > TOLERANCE**2
    whitened = scaled @ directions[:, kept] / np.sqrt(values[kept])
    return whitened @ whitened.T
