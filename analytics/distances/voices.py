"""One language's speakers, as a space that had not been fitted to them would show them.

The space is whitened with these very clips, so they differ less in it than new clips would. The
error of their mean is not shrunk in that way, so it cannot be read off them as they are.
docs/methods/distances.md derives the correction.
"""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, group_means

UNKNOWN = -1  # in place of a speaker's number
TINY = 1e-30  # keeps identical vectors from dividing by zero
# Only plain LDA with fewer clips than dimensions comes near this.
HIGHEST_LEVERAGE = 0.9999
MOST_COMPARED = 50


@dataclass(frozen=True)
class Fit:
    """What it takes to undo one contrast's part in the whitening."""

    axes: Floats
    variances: Floats  # within languages, of each raw dimension
    freedom: int  # of the within-language covariance
    shrinkage: float

    @property
    def clip_weight(self) -> float:
        return (1 - self.shrinkage) / self.freedom

    def without_each(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """Raw contrasts in the space, in one form for products and in another for squares.

        By the Sherman-Morrison formula, fitting shrinks a contrast's product with any vector by
        one less its leverage. Its own square shrinks by that same factor, and not by it twice.
        """
        points = contrasts @ self.axes
        squares = (points**2).sum(axis=1)
        inflation = 1 / (1 - np.minimum(squares * self.clip_weight, HIGHEST_LEVERAGE))
        # The contrast also raised the variances that the covariance is shrunk towards.
        shares = np.clip(contrasts**2 / (self.variances * self.freedom + TINY), TINY, 0.5)
        raised = (shares / (1 - shares)).sum(axis=1) / shares.sum(axis=1)
        raised *= 1 - shares.mean(axis=1)
        reliance = self.shrinkage * (points @ self.axes.T) ** 2 @ self.variances / (squares + TINY)
        for_squares = inflation * raised ** np.minimum(inflation * reliance, 1)
        return points * inflation[:, None], points * np.sqrt(for_squares)[:, None]


@dataclass(frozen=True)
class Voices:
    """A language's independent parts. A part is a speaker, or else a clip, where the speaker is
    unknown or is the only one."""

    means: Floats
    n_clips: Codes
    speakers: Codes
    for_products: Floats  # each mean's deviation, in the two forms of `Fit.without_each`
    for_squares: Floats
    clip_variances: Floats  # of each part's clips about its mean, and NaN for a single clip
    clip_weight: float  # in the whitening, and 0 for clips that had no part in it
    overlap: float  # the mean squared cosine between two contrasts, and 0 if there are not two

    @property
    def is_one_speaker(self) -> bool:
        return bool(self.speakers[0] != UNKNOWN and (self.speakers == self.speakers[0]).all())


def voices_of(vectors: Floats, speakers: Codes, axes: Floats, fit: Fit | None = None) -> Voices:
    """From raw vectors. Leave out `fit` if they had no part in fitting the space."""

    def in_space(contrasts: Floats) -> tuple[Floats, Floats]:
        return fit.without_each(contrasts) if fit else (contrasts @ axes,) * 2

    parts, first_clips = _parts(speakers)
    n_clips, means = np.bincount(parts), group_means(vectors, parts)
    repeated = n_clips[parts] > 1
    within = (vectors - means[parts])[repeated] / np.sqrt(1 - 1 / n_clips[parts[repeated], None])
    squares = np.bincount(parts[repeated], (in_space(within)[1] ** 2).sum(axis=1), len(n_clips))
    for_products, for_squares = in_space(_contrasts(means, n_clips))
    return Voices(
        means @ axes,
        n_clips,
        speakers[first_clips],
        _deviations(for_products, n_clips),
        _deviations(for_squares, n_clips),
        clip_variances=np.where(n_clips > 1, squares / n_clips, np.nan),
        clip_weight=fit.clip_weight if fit else 0.0,
        overlap=_overlap(for_products[-MOST_COMPARED:], for_squares[-MOST_COMPARED:]),
    )


def _parts(speakers: Codes) -> tuple[Codes, Codes]:
    """Each clip's part, and each part's first clip. Small parts come first; names play no role."""
    is_alone = (speakers == UNKNOWN) | (speakers == speakers[0]).all()
    keys = np.where(is_alone, -1 - np.arange(len(speakers)), speakers)
    _, first, parts, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((first, sizes))
    return order.argsort()[parts], first[order]


def _contrasts(means: Floats, n_clips: Codes) -> Floats:
    """Helmert contrasts, of each part with all before it. Their outer products sum to the scatter
    between the parts, and unlike deviations from one mean they are all but independent."""
    before = n_clips.cumsum()[:-1, None]
    earlier = (means * n_clips[:, None]).cumsum(axis=0)[:-1] / before
    return (means[1:] - earlier) / np.sqrt(1 / before + 1 / n_clips[1:, None])


def _deviations(contrasts: Floats, n_clips: Codes) -> Floats:
    """The parts' deviations from the mean of all the clips, back from their contrasts."""
    before = n_clips.cumsum()[:-1, None]
    scaled = contrasts / np.sqrt(1 / before + 1 / n_clips[1:, None])
    deviations = np.zeros((len(n_clips), contrasts.shape[1]))
    deviations[1:] += scaled / n_clips[1:, None]
    deviations[:-1] -= (scaled / before)[::-1].cumsum(axis=0)[::-1]
    return deviations


def _overlap(for_products: Floats, for_squares: Floats) -> float:
    products, squares = np.triu(for_products @ for_products.T, 1), (for_squares**2).sum(axis=1)
    return min(
        float((products**2).sum() / (np.triu(np.outer(squares, squares), 1).sum() + TINY)), 1
    )
