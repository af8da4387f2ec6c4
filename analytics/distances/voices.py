"""One language's speakers, as a space that had not been fitted to them would show them.

The space is whitened with these very clips, so they differ less in it than new clips would. The
error of their mean is not shrunk in that way, so it cannot be read off them as they are.
docs/methods/distances.md derives the correction.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np
from more_itertools import constrained_batches

from isophone.analytics.arrays import Codes, Floats, group_means

UNKNOWN = -1  # in place of a speaker's number
TINY = 1e-30  # keeps identical vectors from dividing by zero
# Only plain LDA with fewer clips than dimensions comes near this.
HIGHEST_LEVERAGE = 0.9999
MOST_COMPARED = 50
ROWS_AT_ONCE = 512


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

    @cached_property
    def _standard_axes(self) -> Floats:
        """In single precision, which halves the time of a product that only sizes a correction."""
        return (self.axes * np.sqrt(self.variances)[:, None]).astype(np.float32)

    def without_each(self, contrasts: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Raw contrasts, and their points in the space, in a form for products and one for squares.

        By the Sherman-Morrison formula, fitting shrinks a contrast's product with any vector by
        one less its leverage. Its own square shrinks by that same factor, and not by it twice.
        """
        squares = (points**2).sum(axis=1)
        inflation = 1 / (1 - np.minimum(squares * self.clip_weight, HIGHEST_LEVERAGE))
        # The contrast also raised the variances that the covariance is shrunk towards.
        shares = np.clip(contrasts**2 / (self.variances * self.freedom + TINY), TINY, 0.5)
        raised = (shares / (1 - shares)).sum(axis=1) / shares.sum(axis=1)
        raised *= 1 - shares.mean(axis=1)
        leaning = np.square(points.astype(np.float32) @ self._standard_axes.T).sum(axis=1)
        reliance = self.shrinkage * leaning / (squares + TINY)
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


def voices_of(
    languages: Iterable[tuple[Floats, Codes]], axes: Floats, fit: Fit | None = None
) -> Iterator[Voices]:
    """From each language's raw vectors and speakers. Leave out `fit` if they had no part in it."""
    # A product with the axes takes nearly as long for five rows as for fifty.
    for batch in constrained_batches(
        starmap(_Parts.of, languages), ROWS_AT_ONCE, get_len=len, strict=False
    ):
        contrasts = np.vstack([own.contrasts for own in batch])
        points = contrasts @ axes
        forms = points, *(fit.without_each(contrasts, points) if fit else (points, points))
        ends = np.cumsum([len(own) for own in batch])[:-1]
        means = np.vstack([own.mean for own in batch]) @ axes
        for own, mean, *in_space in zip(
            batch, means, *(np.split(form, ends) for form in forms), strict=True
        ):
            yield own.voices(mean, fit.clip_weight if fit else 0.0, *in_space)


@dataclass(frozen=True)
class _Parts:
    """One language in raw vectors."""

    n_clips: Codes
    speakers: Codes
    mean: Floats
    contrasts: Floats  # those between the parts, and then one for each clip that has a fellow
    owners: Codes  # the part of each of those clips

    @classmethod
    def of(cls, vectors: Floats, speakers: Codes) -> "_Parts":
        parts, first_clips = _parts(speakers)
        n_clips, means = np.bincount(parts), group_means(vectors, parts)
        repeated = n_clips[parts] > 1
        owners = parts[repeated]
        within = (vectors[repeated] - means[owners]) / np.sqrt(1 - 1 / n_clips[owners, None])
        contrasts = np.vstack([_contrasts(means, n_clips), within])
        return cls(n_clips, speakers[first_clips], n_clips @ means / len(parts), contrasts, owners)

    def __len__(self) -> int:
        return len(self.contrasts)

    def voices(
        self, mean: Floats, weight: float, points: Floats, for_products: Floats, for_squares: Floats
    ) -> Voices:
        """From the mean and the contrasts in the space."""
        n_clips, k = self.n_clips, len(self.n_clips) - 1
        squares = np.bincount(self.owners, (for_squares[k:] ** 2).sum(axis=1), len(n_clips))
        for_products, for_squares = for_products[:k], for_squares[:k]
        return Voices(
            mean + _deviations(points[:k], n_clips),
            n_clips,
            self.speakers,
            _deviations(for_products, n_clips),
            _deviations(for_squares, n_clips),
            clip_variances=np.where(n_clips > 1, squares / n_clips, np.nan),
            clip_weight=weight,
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
    earlier = _running_sums(means[:-1] * n_clips[:-1, None]) / before
    return (means[1:] - earlier) / np.sqrt(1 / before + 1 / n_clips[1:, None])


def _deviations(contrasts: Floats, n_clips: Codes) -> Floats:
    """The parts' deviations from the mean of all the clips, back from their contrasts."""
    before = n_clips.cumsum()[:-1, None]
    scaled = contrasts / np.sqrt(1 / before + 1 / n_clips[1:, None])
    deviations = np.zeros((len(n_clips), contrasts.shape[1]))
    deviations[1:] += scaled / n_clips[1:, None]
    deviations[:-1] -= _running_sums((scaled / before)[::-1])[::-1]
    return deviations


def _running_sums(rows: Floats) -> Floats:
    """In place. `cumsum` goes column by column, which takes many times as long for wide rows."""
    for earlier, row in pairwise(rows):
        row += earlier
    return rows


def _overlap(for_products: Floats, for_squares: Floats) -> float:
    products, squares = np.triu(for_products @ for_products.T, 1), (for_squares**2).sum(axis=1)
    return min(
        float((products**2).sum() / (np.triu(np.outer(squares, squares), 1).sum() + TINY)), 1
    )
