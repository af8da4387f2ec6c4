"""Linear discriminant analysis: a space in which variation within a language is round."""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means, row_chunks

# Directions with less spread than this, in standardised units, are dropped, as in scikit-learn.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Space:
    """The whole whitened space, turned so that the discriminants come first.

    The fitted languages' centroids lie within the discriminants, so their cosines are the same
    with or without the other axes. Anything else must be measured on all axes: projecting it
    would hide how far it lies from every fitted language.
    """

    centre: Floats
    axes: Floats  # dimensions x axes
    between_shares: Floats  # of the between-language variance, one for each discriminant

    @property
    def n_discriminants(self) -> int:
        return len(self.between_shares)

    def transform(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.axes

    def distances(self, a: Floats, b: Floats) -> Floats:
        return cosine_distances(self.transform(a), self.transform(b))


def fit_space(
    vectors: Floats, codes: Codes, shrinkage: float = 0.0, balanced: bool = False
) -> Space:
    """Fit on clips and their languages. The defaults give scikit-learn's plain LDA.

    `shrinkage` mixes the standardised within-language covariance with the identity. `balanced`
    counts each language once, however many clips it has.
    """
    counts = np.bincount(codes)
    means = group_means(vectors, codes)
    weights = np.full(len(counts), 1 / len(counts)) if balanced else counts / len(codes)
    within = within_covariance(vectors, codes, means)
    whitening = _whitening(within, shrinkage)
    centre = weights @ means
    spread = np.sqrt(weights)[:, None] * ((means - centre) @ whitening)
    _, singular, rotation = np.linalg.svd(spread)
    variances = singular[singular > TOLERANCE * singular.max(initial=1e-6)] ** 2
    axes = whitening @ rotation.T
    # An axis has no natural sign. Fixing one keeps plots the same from machine to machine.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return Space(centre, axes, variances / variances.sum())


def within_covariance(vectors: Floats, codes: Codes, means: Floats) -> Floats:
    scatter = np.zeros((vectors.shape[1],) * 2)
    for rows in row_chunks(len(codes)):
        residuals = vectors[rows] - means[codes[rows]]
        scatter += residuals.T @ residuals
    return scatter / max(len(codes) - len(means), 1)


def _whitening(covariance: Floats, shrinkage: float) -> Floats:
    scale = np.sqrt(np.diag(covariance))
    scale = np.where(scale > 1e-12 * scale.max(), scale, 1)
    standardised = covariance / np.outer(scale, scale)
    values, directions = np.linalg.eigh(
        (1 - shrinkage) * standardised + shrinkage * np.eye(len(scale))
    )
    kept = values > TOLERANCE**2
    return directions[:, kept] / np.sqrt(values[kept]) / scale[:, None]
