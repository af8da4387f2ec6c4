"""How sure a placement is. Vectors here are already in the whitened space.

A placed set's centroid is its language's centroid plus an error, which comes from its speakers
and from its clips. Drawing that error gives the distances that other recordings of the language
could have had. docs/methods/distances.md derives the draws, under Placement.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from isophone.analytics.arrays import Codes, Floats, encode, group_means, group_sums, unit_rows

# From here on a set's own speakers show how much speakers differ.
ENOUGH_SPEAKERS = 3
# Some speakers stray much further than others: the log-normal spread of their squared error.
SPEAKER_SPREAD = 0.5


@dataclass(frozen=True)
class Scatter:
    """A zero-mean Gaussian, held as rows whose outer products sum to its covariance."""

    rows: Floats

    def draw(self, n_draws: int, rng: Generator) -> Floats:
        return rng.standard_normal((n_draws, len(self.rows))) @ self.rows

    @property
    def variance(self) -> float:
        return float((self.rows**2).sum())


def speaker_scatter(vectors: Floats, languages: Codes, speakers: Codes) -> Scatter:
    """How a speaker's mean differs from the language's. A negative speaker is unknown.

    Two clips of one speaker share that speaker's offset and nothing else, so their products
    estimate its covariance. With too few such pairs, all variation counts as the speakers'.
    """
    residuals = vectors - group_means(vectors, languages)[languages]
    # The language's mean has absorbed part of each of its speakers' offsets.
    known = speakers >= 0
    voices = encode(speakers[known])
    sizes = np.bincount(voices)
    shares = (sizes[voices] / np.bincount(languages)[languages[known]])[:, None]
    repeated = (sizes[voices] > 1) & (shares[:, 0] <= 0.5)
    if len(set(voices[repeated])) < 10:
        return _scatter_of(residuals.T @ residuals / len(residuals))
    own = (residuals[known] / np.sqrt(1 - np.minimum(shares, 0.5)))[repeated]
    voices = encode(voices[repeated])
    sizes = np.bincount(voices)
    own = own / np.sqrt(sizes - 1)[voices, None]
    sums = group_sums(own, voices, len(sizes))
    return _scatter_of((sums.T @ sums - own.T @ own) / len(own))


def _scatter_of(covariance: Floats) -> Scatter:
    """An estimate's negative directions are dropped, and the rest scaled to keep its total."""
    values, directions = np.linalg.eigh(covariance)
    positive = values > 0
    scale = max(values.sum(), 0) / values[positive].sum() if positive.any() else 0
    return Scatter((directions[:, positive] * np.sqrt(values[positive] * scale)).T)


def mean_scatter(vectors: Floats, clusters: Codes) -> Scatter:
    """The error of a mean whose clips come in independent clusters, by the jackknife."""
    sizes = np.bincount(clusters)
    sums = group_sums(vectors - vectors.mean(axis=0), clusters, len(sizes))
    left = np.maximum(len(vectors) - sizes, 1)[:, None]
    return Scatter(sums / left * np.sqrt((len(sizes) - 1) / len(sizes)))


def concentration(speakers: Codes) -> float:
    """The share of one speaker's variance that stays in the mean: 1 for one, 1/n for n equal."""
    return float(((np.bincount(speakers) / len(speakers)) ** 2).sum())


def distance_draws(
    vectors: Floats,
    speakers: Codes,
    centroids: Floats,
    speaker_variation: Scatter,
    clip_variation: Scatter,
    n_draws: int,
    rng: Generator,
) -> Floats:
    """Draws x references of the cosine distance of the set's language.

    Pass every unknown speaker as one speaker. `clip_variation` serves a set too small to show it.
    """
    mean = vectors.mean(axis=0)
    if speakers.max() + 1 >= ENOUGH_SPEAKERS and concentration(speakers) < 0.5:
        errors, sizes = _own_errors(mean_scatter(vectors, speakers), speakers, n_draws, rng)
    else:
        if len(vectors) >= ENOUGH_SPEAKERS:
            clips = np.arange(len(vectors))
            errors, sizes = _own_errors(mean_scatter(vectors, clips), clips, n_draws, rng)
        else:
            errors, sizes = _learnt_errors(clip_variation, 1 / len(vectors), n_draws, rng)
        voices, voice_sizes = _learnt_errors(
            speaker_variation, concentration(speakers), n_draws, rng
        )
        errors, sizes = errors + voices, sizes + voice_sizes
    # Error in all the other directions lengthens the mean, which pushes every distance towards 1.
    length = mean @ mean
    signal = np.clip(1 - sizes / length, 0.1, 1)
    lengths = np.maximum(length - sizes - 2 * signal * (errors @ mean), 0.1 * length)
    products = (mean - errors) @ unit_rows(centroids).T
    return 1 - products / np.sqrt(lengths)[:, None]


def _own_errors(
    scatter: Scatter, clusters: Codes, n_draws: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Errors with the heavy tails of Student's t, and their squared length."""
    freedom = max(1 / concentration(clusters) - 1, 2)
    widths = np.sqrt(freedom / rng.chisquare(freedom, n_draws))
    return scatter.draw(n_draws, rng) * widths[:, None], np.full(n_draws, scatter.variance)


def _learnt_errors(
    scatter: Scatter, share: float, n_draws: int, rng: Generator
) -> tuple[Floats, Floats]:
    scales = share * rng.lognormal(-(SPEAKER_SPREAD**2) / 2, SPEAKER_SPREAD, n_draws)
    return scatter.draw(n_draws, rng) * np.sqrt(scales)[:, None], scales * scatter.variance


def reference_error(mean: Floats, vectors: Floats, speakers: Codes) -> float:
    """The standard error of a cosine that comes from the reference language's own sample."""
    centroid = vectors.mean(axis=0)
    towards, along = unit_rows(mean), unit_rows(centroid)
    slope = (towards - (towards @ along) * along) / np.linalg.norm(centroid)
    clusters = speakers if speakers.max() + 1 >= ENOUGH_SPEAKERS else np.arange(len(vectors))
    return float(np.sqrt(mean_scatter((vectors @ slope)[:, None], clusters).variance))
