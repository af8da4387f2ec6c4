"""Step 2 of the method: the space in which voices, microphones and style count for little.

It is that of linear discriminant analysis, where the variation within a language is round.
"""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, group_means, group_sums, row_chunks

# Directions with less spread than this, in standardised units, are dropped, as in scikit-learn.
TOLERANCE = 1e-4
N_FOLDS = 8


@dataclass(frozen=True)
class Space:
    centre: Floats
    axes: Floats  # dimensions x axes

    def transform(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.axes


@dataclass(frozen=True)
class Method:
    """The defaults give scikit-learn's plain LDA."""

    shrinkage: float = 0.0  # mixes the standardised covariance within languages with the identity
    balanced: bool = False  # counts each language once, however many clips it has
    nuisance: Floats | None = None  # rows whose directions are to count for less
    n_axes: int | None = None  # keeps only the leading principal axes
    power: float = 0.0  # and multiplies each of those by this power of its variance


class Fit:
    """A space, and what it would have been without some of its clips."""

    def __init__(self, vectors: Floats, codes: Codes, method: Method) -> None:
        self._vectors, self._codes, self._method = vectors, codes, method
        self._counts, self._means = np.bincount(codes), group_means(vectors, codes)
        self._scatter = np.zeros((vectors.shape[1],) * 2)
        for rows in row_chunks(len(codes)):
            residuals = vectors[rows] - self._means[codes[rows]]
            self._scatter += residuals.T @ residuals
        centre, axes, self._leading = self._solved(self._counts, self._means, self._scatter)
        self.space = Space(centre, axes)

    def without(self, rows: Codes) -> Space:
        """The clips are not passed over again, since the scatter of these can be subtracted."""
        codes = self._codes[rows]
        residuals = self._vectors[rows] - self._means[codes]
        counts = self._counts - np.bincount(codes, minlength=len(self._counts))
        shifts = -group_sums(residuals, codes, len(counts)) / np.maximum(counts, 1)[:, None]
        scatter = self._scatter - residuals.T @ residuals - (shifts.T * counts) @ shifts
        centre, axes, leading = self._solved(counts, self._means + shifts, scatter)
        # Leading axes are turned to point as those of the whole fit do.
        return Space(centre, axes @ (leading.T @ self._leading) if leading.size else axes)

    def cross_fitted(self, folds: Codes) -> Floats:
        """Each clip's coordinates on axes that were fitted without its fold.

        A space makes the speakers that it was fitted on too alike, and their languages too
        distinct. These coordinates behave as those of new speakers do.
        """
        points = np.empty((len(folds), self.space.axes.shape[1]), np.float32)
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            space = self.without(rows) if len(rows) < len(folds) else self.space
            for part in row_chunks(len(rows)):
                points[rows[part]] = (self._vectors[rows[part]] - self.space.centre) @ space.axes
        return points

    def _solved(self, counts: Codes, means: Floats, scatter: Floats) -> tuple[Floats, ...]:
        """The centre, the axes, and if only some are kept, their whitened directions."""
        method = self._method
        weights = np.minimum(counts, 1) if method.balanced else counts
        weights = weights / weights.sum()
        centre = weights @ means
        within = scatter / max(counts.sum() - np.count_nonzero(counts), 1)
        whitening = _whitening(within, method)
        if method.n_axes is None:
            return centre, whitening, np.empty(0)
        total = within + ((means - centre).T * weights) @ (means - centre)
        variances, directions = np.linalg.eigh(whitening.T @ total @ whitening)
        kept = variances.argsort()[::-1][: method.n_axes]
        leading = with_fixed_signs(directions[:, kept])
        return centre, whitening @ leading * np.abs(variances[kept]) ** method.power, leading


def _whitening(covariance: Floats, method: Method) -> Floats:
    """By the symmetric square root, so that the axes of two fits point the same ways."""
    scale = np.sqrt(np.maximum(np.diag(covariance), 0))
    scale = np.where(scale > 1e-7 * scale.max(), scale, 1)
    shrunk = covariance * (1 - method.shrinkage) / np.outer(scale, scale)
    shrunk[np.diag_indices_from(shrunk)] += method.shrinkage
    if method.nuisance is not None:
        standardised = method.nuisance / scale
        shrunk += standardised.T @ standardised
    values, directions = np.linalg.eigh(shrunk)
    kept = values > TOLERANCE**2
    return (directions[:, kept] / np.sqrt(values[kept])) @ directions[:, kept].T / scale[:, None]


def discriminants(centroids: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The axes along which languages in a space differ, and each one's share of that variance."""
    _, singular, axes = np.linalg.svd(np.sqrt(weights)[:, None] * centroids, full_matrices=False)
    variances = singular[singular > TOLERANCE * singular.max(initial=1e-6)] ** 2
    return with_fixed_signs(axes[: len(variances)].T), variances / variances.sum()


def with_fixed_signs(axes: Floats) -> Floats:
    """An axis has no natural sign. Fixing one keeps plots the same from machine to machine."""
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
