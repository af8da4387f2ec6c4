"""How far a centroid would move with other speakers, for distances that keep their noise.

The percentile bootstrap fails here. Sampling noise lengthens every centroid, which pulls cosine
distances towards 1, and each resample adds that noise once more. The steps named below are those
of "Intervals under the paper recipe" in docs/methods/distances.md.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from isophone.analytics.arrays import Codes, Floats, centred, group_means

LEVEL = 0.9
FEWEST_SPEAKERS = 4
# Beyond this many, the jackknife leaves speakers out in groups, which bounds its cost.
MOST_GROUPS = 50
# Above this the space is so fitted to a speaker that the clips cannot say how others would differ.
HIGHEST_LEVERAGE = 0.99


@dataclass(frozen=True)
class SpeakerMeans:
    """One language's speakers in the fitted space (steps 2 and 3).

    The space was fitted to make these very speakers alike, so they vary less in it than new ones
    would. `inflation` undoes that: it is 1 / (1 - leverage), which by the Sherman-Morrison
    formula gives a speaker's deviation as a space fitted without it would measure it.

    The outlier filter hides the oddest speakers altogether. As for any trimmed mean, the standard
    error is divided by `survival`, the share of speakers expected to have kept a clip.
    """

    means: Floats
    n_clips: Codes
    inflation: Floats
    survival: float

    def __len__(self) -> int:
        return len(self.means)


def speaker_means(
    points: Floats, codes: Codes, clip_weight: float, outlier_share: float
) -> SpeakerMeans | None:
    """From one language's clips in the space; None if they cannot stand for other speakers.

    `clip_weight` is what one clip's squared residual counts in the covariance that was whitened.
    """
    n_clips = np.bincount(codes)
    if len(n_clips) < FEWEST_SPEAKERS:
        return None
    means = group_means(points, codes)
    residuals = means - points.mean(axis=0)
    leverage = clip_weight * n_clips / (1 - n_clips / len(codes)) * (residuals**2).sum(axis=1)
    if not 1e-12 < leverage.max() < HIGHEST_LEVERAGE:
        return None
    was_filtered = (len(codes) + 1) * outlier_share >= 1
    survival = 1 - np.mean(outlier_share**n_clips) if was_filtered else 1
    return SpeakerMeans(means, n_clips, 1 / (1 - leverage), float(survival))


def distance_intervals(
    centroids: Floats, speakers: Mapping[int, SpeakerMeans], centre_weights: Floats
) -> tuple[Floats, Floats]:
    """Matrices of lower and upper bounds; NaN unless both languages are in `speakers`.

    `centre_weights` are the languages' shares in the centre of the space, which moves with them.
    """
    jackknives = {language: _Jackknife.of(own) for language, own in speakers.items()}
    point = _distances(centroids @ centroids.T, centre_weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = _bounds(point, *_estimate(centroids, jackknives, centre_weights))
    # A centroid that noise could put on the centre has no direction, and any distance may be true.
    low, high = np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=2)
    is_sampled = np.isin(np.arange(len(centroids)), list(speakers))
    unknown = np.where(np.outer(is_sampled, is_sampled), 0, np.nan)
    return np.clip(low, 0, 2) + unknown, np.clip(high, 0, 2) + unknown


@dataclass(frozen=True)
class _Jackknife:
    """One language's groups of speakers, each counting once however many clips it has.

    Leverage shrinks a deviation's product with anything by the same factor, its own square
    included. So there are two corrected forms: one to multiply by centroids, one by deviations.
    """

    mean: Floats
    deviations: Floats
    noise_vectors: Floats
    survival: float

    @classmethod
    def of(cls, speakers: SpeakerMeans) -> "_Jackknife":
        groups = np.arange(len(speakers)) % MOST_GROUPS
        mean = group_means(speakers.means, groups).mean(axis=0)
        residuals, inflation = speakers.means - mean, speakers.inflation[:, None]
        deviations, noise_vectors = (
            group_means(residuals * inflation**p, groups) for p in (1, 0.5)
        )
        return cls(mean, deviations, noise_vectors, speakers.survival)

    def __len__(self) -> int:
        return len(self.deviations)

    @property
    def noise(self) -> float:
        """The mean's squared length less this is unbiased (step 1)."""
        return float((self.noise_vectors**2).sum() / (len(self) * (len(self) - 1)))

    def replicates(self, products: Floats, means: Floats, language: int) -> Floats:
        """The centroids' inner products with each group left out in turn (step 3)."""
        n = len(self)
        shifts = -self.deviations @ means.T / (n - 1)
        squares = (self.noise_vectors**2).sum(axis=1)
        replicates = np.repeat(products[None], n, axis=0)
        replicates[:, language, :] += shifts
        replicates[:, :, language] += shifts
        replicates[:, language, language] += 2 * (squares - squares.mean()) / (n - 1) / (n - 2)
        return replicates

    def excess_variance(self) -> float:
        """By how much the jackknife overstates the variance of the squared length (step 4)."""
        n = len(self)
        products = self.noise_vectors @ self.noise_vectors.T
        # The unbiased estimate of the trace of the squared covariance.
        trace = (
            (n - 1) * (n - 2) * (products**2).sum()
            + np.trace(products) ** 2
            - n * (n - 1) * (np.diag(products) ** 2).sum()
        ) / (n * (n - 1) * (n - 2) * (n - 3))
        return max(2 * trace / (n - 1) / (n - 2), 0)


def _estimate(
    centroids: Floats, jackknives: Mapping[int, _Jackknife], centre_weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Distances corrected for bias, their standard errors, and Welch's degrees of freedom."""
    means, noise = centroids.copy(), np.zeros(len(centroids))
    for language, jackknife in jackknives.items():
        means[language], noise[language] = jackknife.mean, jackknife.noise
    products = means @ means.T - np.diag(noise)
    distances = _distances(products, centre_weights)

    bias, variance, spread = np.zeros((3, *products.shape))
    for language, jackknife in jackknives.items():
        replicates = _distances(jackknife.replicates(products, means, language), centre_weights)
        freedom = len(jackknife) - 1
        part = freedom * replicates.var(axis=0) / jackknife.survival**2
        bias += freedom * (replicates.mean(axis=0) - distances)
        variance += part
        spread += part**2 / (freedom + 2)

    squares = np.diag(centred(products, centre_weights))
    excess = _excess_variance(jackknives, len(means)) / np.outer(squares, squares)
    excess += (1 - distances) ** 2 / 4 * np.add.outer(np.diag(excess), np.diag(excess))
    # In theory the excess is at most two thirds of the whole, but its estimate is noisy.
    error = np.sqrt(np.maximum(variance - excess, variance / 3))
    return distances - bias, error, variance**2 / spread - 2


def _excess_variance(jackknives: Mapping[int, _Jackknife], n_languages: int) -> Floats:
    """By how much the jackknife overstates the variance of each inner product (step 4)."""
    excess = np.zeros((n_languages, n_languages))
    for (a, one), (b, other) in combinations(jackknives.items(), 2):
        n_pairs = len(one) * (len(one) - 1) * len(other) * (len(other) - 1)
        excess[a, b] = ((one.noise_vectors @ other.noise_vectors.T) ** 2).sum() / n_pairs
    excess += excess.T
    for language, jackknife in jackknives.items():
        excess[language, language] = jackknife.excess_variance()
    return excess


def _distances(products: Floats, centre_weights: Floats) -> Floats:
    about_centre = centred(products, centre_weights)
    squares = np.diagonal(about_centre, axis1=-2, axis2=-1)
    lengths = np.sqrt(np.where(squares > 0, squares, np.nan))
    return 1 - about_centre / lengths[..., :, None] / lengths[..., None, :]


def _bounds(
    point: Floats, estimate: Floats, error: Floats, freedom: Floats
) -> tuple[Floats, Floats]:
    """A t interval around the corrected estimate that also holds the uncorrected `point` (step 5).

    Where one end must stretch to reach the point, the other takes up the error rate that this
    saves, so the level stays as stated.
    """
    gap = point - estimate
    near = np.maximum(np.abs(gap) / error, stdtrit(freedom, (1 + LEVEL) / 2))
    far = stdtrit(freedom, LEVEL + stdtr(freedom, -near))
    below, above = np.where(gap > 0, far, near), np.where(gap > 0, near, far)
    return estimate - below * error, estimate + above * error


def resampled_centroids(
    centroids: Floats,
    speakers: Mapping[int, SpeakerMeans],
    centre_weights: Floats,
    n_resamples: int,
    seed: int,
) -> Iterator[Floats]:
    """Centroids from speakers drawn with replacement, about their new centre.

    Languages that are not in `speakers` stay where they are.
    """
    rng = np.random.default_rng(seed)
    shifts = np.zeros((n_resamples, *centroids.shape), np.float32)
    for language, own in speakers.items():
        # Drawing one fewer than there are gives the variance of the mean without bias.
        draws = rng.multinomial(len(own) - 1, np.full(len(own), 1 / len(own)), n_resamples)
        weights = draws * own.n_clips
        residuals = own.means - np.average(own.means, axis=0, weights=own.n_clips)
        deviations = residuals * own.inflation[:, None]
        shifts[:, language] = weights @ deviations / weights.sum(axis=1, keepdims=True)
    return (centroids + shift - centre_weights @ shift for shift in shifts)
