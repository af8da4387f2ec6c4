"""The distances that a refit without each language would give, at a fraction of its cost."""

from collections.abc import Iterator

import numpy as np

from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means
from isophone.analytics.spaces.lda import whitening_of, within_covariance


def distances_without_each(
    vectors: Floats, codes: Codes, shrinkage: float, balanced: bool, nuisance: Floats | None = None
) -> Iterator[Floats]:
    """For each language in turn, `lda.fit_space` on the others, and all centroids' distances there.

    The clips are passed over twice in all, since a language's scatter can be subtracted. Cosines
    need only the whitening, and not the discriminants.
    """
    counts, means = np.bincount(codes), group_means(vectors, codes)
    freedom = len(codes) - len(counts)
    scatter = within_covariance(vectors, codes, means) * freedom
    for language, count in enumerate(counts):
        residuals = vectors[codes == language] - means[language]
        within = (scatter - residuals.T @ residuals) / (freedom - count + 1)
        weights = np.ones(len(counts)) if balanced else counts.astype(float)
        weights[language] = 0
        points = (means - weights @ means / weights.sum()) @ whitening_of(
            within, shrinkage, nuisance
        )
        yield cosine_distances(points, points)
