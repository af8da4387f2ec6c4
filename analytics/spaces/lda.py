"""Linear discriminant analysis: a space in which variation within a language is round."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack

from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means, row_chunks

# Directions with less spread than this, in standardised units, are dropped, as in scikit-learn.
TOLERANCE = 1e-4
# The squared length of the nuisance that is left, for each unit of that along the mean fault.
LEFTOVER_SHARE = 0.4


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
    # A point's product with this says how much nuisance the whitening has left in it.
    leftover: Floats

    @property
    def n_discriminants(self) -> int:
        return len(self.between_shares)

    def transform(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.axes

    def distances(self, a: Floats, b: Floats) -> Floats:
        return cosine_distances(self.transform(a), self.transform(b))


def fit_space(
    vectors: Floats,
    codes: Codes,
    shrinkage: float = 0.0,
    balanced: bool = False,
    nuisance: Floats | None = None,
) -> Space:
    """Fit on clips and their languages. The defaults give scikit-learn's plain LDA.

    `shrinkage` mixes the standardised within-language covariance with the identity. `balanced`
    counts each language once, however many clips it has. `nuisance` has rows whose outer products
    are added to that covariance, so that their directions count for less.
    """
    space, weights, means = _whitened(vectors, codes, shrinkage, balanced, nuisance)
    _, singular, rotation = np.linalg.svd(np.sqrt(weights)[:, None] * space.transform(means))
    variances = singular[singular > TOLERANCE * singular.max(initial=1e-6)] ** 2
    axes = space.axes @ rotation.T
    # An axis has no natural sign. Fixing one keeps plots the same from machine to machine.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    leftover = space.leftover @ rotation.T * signs
    return Space(space.centre, axes * signs, variances / variances.sum(), leftover)


def whiten_space(
    vectors: Floats, codes: Codes, shrinkage: float, balanced: bool, nuisance: Floats | None
) -> Space:
    """The same space before it is turned. It has the same distances, but no discriminants."""
    return _whitened(vectors, codes, shrinkage, balanced, nuisance)[0]


def _whitened(
    vectors: Floats, codes: Codes, shrinkage: float, balanced: bool, nuisance: Floats | None
) -> tuple[Space, Floats, Floats]:
    counts = np.bincount(codes)
    means = group_means(vectors, codes)
    weights = np.full(len(counts), 1 / len(counts)) if balanced else counts / len(codes)
    within = within_covariance(vectors, codes, means)
    axes = whitening_of(within, shrinkage, nuisance)
    leftover = np.zeros(axes.shape[1])
    if nuisance is not None:
        leftover = _leftover(whitening_of(within, shrinkage), nuisance) @ axes
    return Space(weights @ means, axes, np.empty(0), leftover), weights, means


def _leftover(plain_whitening: Floats, nuisance: Floats) -> Floats:
    """No sample of faults spans all that a real one does, and the rest is not whitened away. That
    rest grows with a point's distance along the mean fault, measured as if there were no nuisance.

    The result times the axes is a vector whose product with a point of the space gives that.
    """
    mean = nuisance.mean(axis=0)
    along = mean @ plain_whitening
    gauge = plain_whitening @ along
    # The whitening undoes the covariance, so the gauge is multiplied by it first.
    return (mean + (nuisance @ gauge) @ nuisance) * np.sqrt(LEFTOVER_SHARE / (along @ along))


def within_covariance(vectors: Floats, codes: Codes, means: Floats) -> Floats:
    scatter = np.zeros((vectors.shape[1],) * 2)
    for rows in row_chunks(len(codes)):
        residuals = vectors[rows] - means[codes[rows]]
        scatter += residuals.T @ residuals
    return scatter / max(len(codes) - len(means), 1)


def whitening_of(covariance: Floats, shrinkage: float, nuisance: Floats | None = None) -> Floats:
    """Dimensions x axes, on which the shrunk covariance plus the nuisance is the identity."""
    scale = np.sqrt(np.diag(covariance))
    scale = np.where(scale > 1e-7 * scale.max(), scale, 1)
    shrunk = covariance * ((1 - shrinkage) / scale)
    shrunk /= scale[:, None]
    shrunk[np.diag_indices_from(shrunk)] += shrinkage
    if nuisance is not None:
        standardised = nuisance / scale
        shrunk += standardised.T @ standardised
    if shrinkage > TOLERANCE**2:
        # No direction can vanish, and a triangular factor costs a fraction of the eigenvectors.
        factor = cholesky(shrunk.T, overwrite_a=True, check_finite=False)
        return lapack.dtrtri(factor, overwrite_c=True)[0] / scale[:, None]
    values, directions = np.linalg.eigh(shrunk)
    kept = values > TOLERANCE**2
    return directions[:, kept] / np.sqrt(values[kept]) / scale[:, None]
