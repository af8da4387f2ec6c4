"""Each language's centroid, and how much of it is sampling noise.

docs/methods/distances.md derives what is computed here. Lengths are those of the whitened space.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.linalg import block_diag

from isophone.analytics.arrays import Codes, Floats, group_means, group_sums, rows_by_group
from isophone.analytics.distances.voices import TINY, UNKNOWN, Fit, Voices, voices_of
from isophone.analytics.spaces.lda import Space, within_covariance

# A centroid's error is described by at most this many rows, which bounds the cost of a draw.
MOST_ERROR_ROWS = 50


@dataclass(frozen=True)
class Variation:
    """The squared lengths by which clips and speakers differ, pooled over the languages."""

    of_clips: float  # about their speaker, or about their language if `of_speakers` is unknown
    of_speakers: float | None = None
    voice_spread: float = 0.0  # how much one speaker's part varies, as a share of `of_speakers`

    def weights(self, n_clips: Codes) -> Floats:
        """Each part counts by its precision, so more clips of one speaker add less and less."""
        precision = 1 / ((self.of_speakers or 0) + self.of_clips / n_clips + TINY)
        return precision / precision.sum()


@dataclass(frozen=True)
class Centroid:
    mean: Floats
    errors: Floats  # rows whose outer products sum to the covariance of the mean's error
    freedom: int  # of `errors` and `noise`
    overlap: float  # as in `Voices`
    noise: float  # the error's expected squared length, as far as the clips show it
    lone_voice: float  # what is presumed on top of that for a single speaker
    unknown_voices: float  # what would come on top if all unknown speakers were one person
    is_one_speaker: bool
    needs_variation: bool  # its own speakers cannot show how far other speakers would move it


@dataclass(frozen=True)
class Sample:
    """A study's languages in their space, with all that they show of its noise."""

    space: Space
    variation: Variation
    centroids: list[Centroid]
    shared_noise: Floats  # the expected products of two centroids' errors, with a zero diagonal
    error_shape: Floats  # the covariance of a typical centroid's error, for a `noise` of 1
    overlap: float  # the mean squared cosine between the errors of two languages
    # Of some points. With Z symmetric and standard normal, √this Z √this is the error that the
    # metric gives their inner products. Only draws need it.
    axes_error: Callable[[Floats], Floats]

    def with_unfitted(self, groups: Iterable[tuple[Floats, Codes]]) -> "Sample":
        """Add further languages, each as (vectors, speakers), without fitting anything to them."""
        centre, axes = self.space.centre, self.space.axes
        voices = list(voices_of(((rows - centre, speakers) for rows, speakers in groups), axes))
        if not voices:
            return self
        added, shared_noise = _centroids(voices, self.variation)
        if self.variation.of_speakers is None:
            added = list(map(_with_unmeasured_voice, added))
        shared_noise = block_diag(self.shared_noise, shared_noise)
        return replace(self, centroids=[*self.centroids, *added], shared_noise=shared_noise)


def measure_sample(
    vectors: Floats, languages: Codes, speakers: Codes, space: Space, shrinkage: float
) -> Sample:
    """From the clips that `space` was fitted on. A speaker has one number in every language."""
    members, freedom = rows_by_group(languages), max(len(languages) - languages.max() - 1, 1)
    scatter = sum(len(rows) * vectors[rows].var(axis=0, dtype=float) for rows in members)
    fit = Fit(space.axes, scatter / freedom, freedom, shrinkage)
    groups = ((vectors[rows] - space.centre, speakers[rows]) for rows in members)
    voices = list(voices_of(groups, space.axes, fit))
    variation = _pooled_variation(voices)
    centroids, shared_noise = _centroids(voices, variation)
    between, n_within = _between_speakers(voices)

    @cache
    def raw_axes_error() -> Floats:
        within = within_covariance(vectors, languages, group_means(vectors, languages))
        whitened_trace = np.vdot(within, space.axes @ space.axes.T)
        # Clips of one speaker tell less about the covariance than as many independent ones would.
        share = min(between / (whitened_trace * freedom + TINY), 1)
        variance = share**2 / max(freedom - n_within, 1) + (1 - share) ** 2 / max(n_within, 1)
        return within * (1 - shrinkage) * np.sqrt(variance)

    def axes_error(points: Floats) -> Floats:
        raw = points @ space.axes.T
        return raw @ raw_axes_error() @ raw.T

    return Sample(
        space,
        variation,
        centroids,
        shared_noise,
        *_error_shape(centroids),
        axes_error,
    )


def _pooled_variation(languages: Sequence[Voices]) -> Variation:
    """Only a speaker with several clips shows which part is the speaker's and which the clip's."""
    # Variances of clips with their degrees of freedom: about a speaker, and about a language.
    within: list[tuple[float, int]] = []
    overall: list[tuple[float, int]] = []
    offsets: list[float] = []
    for voices in (voices for voices in languages if len(voices.means) > 1):
        k, repeated = len(voices.means), voices.n_clips > 1
        squares = ((voices.for_squares - voices.for_squares.mean(axis=0)) ** 2).sum(axis=1)
        if not repeated.any():
            (within if voices.is_one_speaker else overall).append((squares.sum() / (k - 1), k - 1))
            continue
        own = np.average(voices.clip_variances[repeated], weights=voices.n_clips[repeated] - 1)
        within.append((float(own), int(voices.n_clips.sum()) - k))
        from_clips = np.where(repeated, voices.clip_variances, own) / voices.n_clips
        excess = squares - from_clips * (1 - 2 / k) - from_clips.mean() / k
        offsets.extend(excess[repeated] / (1 - 1 / k))
    variances, freedom = zip(*(within or overall or [(0.0, 1)]), strict=True)
    of_clips = float(np.average(variances, weights=freedom))
    if not offsets:
        return Variation(of_clips)
    of_speakers = max(float(np.mean(offsets)), 0.0)
    # A spread over a half is mostly the error in measuring each speaker from a few clips.
    return Variation(of_clips, of_speakers, min(float(np.std(offsets)) / (of_speakers + TINY), 0.5))


def _centroid(voices: Voices, variation: Variation) -> tuple[Centroid, Floats]:
    """The centroid, and each part's share of its error."""
    weights, k = variation.weights(voices.n_clips), len(voices.n_clips)
    # Dividing by the root of 1 - weight allows for the mean having moved towards each part.
    scales = (weights / np.sqrt(1 - weights + TINY))[:, None]
    errors, parts = ((d - weights @ d) * scales for d in (voices.for_products, voices.for_squares))
    parts *= np.sqrt(_share_not_whitened((parts**2).sum(axis=1) / weights**2, weights, voices))
    rows = np.arange(k) % MOST_ERROR_ROWS
    of_speakers, unknown = variation.of_speakers or 0.0, weights[voices.speakers == UNKNOWN]
    centroid = Centroid(
        mean=weights @ voices.means,
        errors=group_sums(errors, rows, min(k, MOST_ERROR_ROWS)),
        freedom=k - 1,
        overlap=voices.overlap,
        noise=float((parts**2).sum()) if k > 1 else variation.of_clips,
        lone_voice=of_speakers * voices.is_one_speaker,
        unknown_voices=of_speakers * float(unknown.sum() ** 2 - (k > 1) * unknown @ unknown),
        is_one_speaker=voices.is_one_speaker,
        needs_variation=voices.is_one_speaker or unknown.sum() > 0.1,
    )
    return centroid, parts


def _with_unmeasured_voice(centroid: Centroid) -> Centroid:
    """Where nothing shows how speakers differ, up to half of a lone voice's length may be voice."""
    length = max(float(centroid.mean @ centroid.mean) - centroid.noise, 0)
    return replace(centroid, unknown_voices=length / 2 * centroid.needs_variation)


def _share_not_whitened(variances: Floats, weights: Floats, voices: Voices) -> float:
    """A part much odder than the rest is whitened away, and its pull on the mean along with it.

    This is exact for parts whose errors are at right angles, and is 1 if none is odd.
    """
    n, c = voices.n_clips, voices.clip_weight
    shrunk = variances / (1 + c * n * variances)
    left = weights**2 @ shrunk + c * (weights @ (n * shrunk)) ** 2 / (n.sum() - c * n**2 @ shrunk)
    return float((left + TINY) / (weights**2 @ variances + TINY))


def _centroids(languages: Sequence[Voices], variation: Variation) -> tuple[list[Centroid], Floats]:
    """With their shared noise: a person who speaks two languages moves both the same way."""
    spoken = Counter(
        speaker for own in languages if not own.is_one_speaker for speaker in own.speakers.tolist()
    )
    centroids, errors = [], defaultdict[int, dict[int, Floats]](dict)
    for language, own in enumerate(languages):
        centroid, parts = _centroid(own, variation)
        centroids.append(centroid)
        for speaker, error in zip(own.speakers.tolist(), parts, strict=True):
            if speaker != UNKNOWN and spoken[speaker] > 1 and not centroid.is_one_speaker:
                errors[speaker][language] = error.copy()
    lone = np.array([v.speakers[0] if v.is_one_speaker else np.nan for v in languages])
    products = (lone[:, None] == lone) * (variation.of_speakers or 0.0)
    for by_language in errors.values():
        rows = np.array(list(by_language.values()))
        products[np.ix_(list(by_language), list(by_language))] += rows @ rows.T
    np.fill_diagonal(products, 0)
    return centroids, products


def _error_shape(centroids: Sequence[Centroid]) -> tuple[Floats, float]:
    weights = np.array([min(own.freedom, MOST_ERROR_ROWS) for own in centroids])
    blocks = [
        own.errors * np.sqrt(weight / (own.noise + TINY))
        for own, weight in zip(centroids, weights, strict=True)
    ]
    rows = np.vstack(blocks, dtype=np.float32)  # twice as fast, and errs far less than chance does
    total = (rows.T @ rows).astype(float)
    # Products within one language are left out, since they are not of independent errors.
    across = (total**2).sum() - sum(((block @ block.T) ** 2).sum() for block in blocks)
    overlap = across / max(weights.sum() ** 2 - weights @ weights, 1)
    return total / max(weights.sum(), 1), float(np.clip(overlap, 1 / max(len(total), 1), 1))


def _between_speakers(languages: Sequence[Voices]) -> tuple[float, int]:
    """The scatter between each language's speakers, and the degrees of freedom within them."""
    between = sum(
        own.n_clips @ ((own.means - np.average(own.means, 0, own.n_clips)) ** 2).sum(axis=1)
        for own in languages
    )
    return between, sum(own.n_clips.sum() - len(own.n_clips) for own in languages)
