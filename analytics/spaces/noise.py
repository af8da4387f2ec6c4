"""How much clips and speakers of one language differ in a space.

A sample that cannot show this itself, such as one of a single speaker, borrows it from here.
"""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, cosines, group_means, rows_by_group

UNKNOWN = -1  # in place of a speaker's number
USUAL_S = 10  # a clip's noise falls with the square root of its length, and is stated for this one
MOST_COMPARED = 1000


@dataclass(frozen=True)
class Noise:
    clip_noise: float  # the squared distance of a clip from its speaker
    voice_noise: float  # that of a speaker from their language
    voice_spread: float  # the standard deviation of that, from speaker to speaker
    axis_share: float  # the share of any such noise that falls along another's direction
    language_share: float  # and the share that falls along a language's


def measure_noise(
    points: Floats, codes: Codes, speakers: Codes, seconds: Floats, voice_ratio: float
) -> Noise:
    """`voice_ratio` gives the voices' noise from the clips', where no speakers can show it."""
    shares = _shares(points, codes)
    scales = np.sqrt(np.nan_to_num(seconds, nan=USUAL_S) / USUAL_S)
    total, freedom, voices = 0.0, 0, []
    for rows in rows_by_group(codes):
        own, numbers = points[rows], np.unique(speakers[rows], return_inverse=True)[1]
        counts, means = np.bincount(numbers), group_means(own, numbers)
        squares = ((own - means[numbers]) ** 2).sum(axis=1)
        total, freedom = total + squares @ scales[rows], freedom + len(rows) - len(counts)
        if len(counts) > 1:
            from_clips = np.bincount(numbers, squares) / np.maximum(counts * (counts - 1), 1)
            is_shown = (counts > 1) & (np.unique(speakers[rows]) != UNKNOWN)
            found = np.column_stack([_offsets(means) - from_clips, from_clips, counts])
            voices.extend(found[is_shown])
    # With one clip of each speaker, all that sets two clips apart has to pass for the clips'.
    clip = total / freedom if freedom else _spread_about_languages(points, codes)
    if not voices:
        return Noise(clip, voice_ratio * clip, voice_ratio * clip, *shares)
    offsets, from_clips, counts = np.transpose(voices)
    voice = max(np.average(offsets, weights=counts - 1), 0)
    # Much of the offsets' scatter is only the error in measuring each from a few clips.
    excess = (offsets - voice) ** 2 - 2 * shares[0] * from_clips * (from_clips + 2 * voice)
    variance = max(np.average(excess, weights=counts - 1), 0)
    return Noise(float(clip), float(voice), float(np.sqrt(variance)), *shares)


def _offsets(means: Floats) -> Floats:
    """Each speaker's squared distance from the line through their fellows' mean.

    Along that line a speaker only shows more or less of the language, which moves no cosine.
    """
    squares = (means**2).sum(axis=1)
    with_others = (means @ means.sum(axis=0) - squares) / (len(means) - 1)
    return squares - with_others * np.clip(with_others / max(with_others.mean(), 1e-12), 0, 2)


def _spread_about_languages(points: Floats, codes: Codes) -> float:
    freedom = len(codes) - codes.max() - 1
    residuals = points - group_means(points, codes)[codes] * (freedom > 0)
    return float((residuals**2).sum() / (freedom or len(codes)))


def _shares(points: Floats, codes: Codes) -> tuple[float, float]:
    """The mean squared cosine of a residual to those of other languages, and to their means."""
    rows, means = np.flatnonzero(np.bincount(codes)[codes] > 1), group_means(points, codes)
    rows = rows[:: 1 + len(rows) // MOST_COMPARED]
    residuals = points[rows] - means[codes[rows]]

    def share(others: Floats) -> float:
        squares = (cosines(residuals, others) ** 2)[codes[rows, None] != codes[rows]]
        return float(max(squares.sum() / max(len(squares), 1), 1 / points.shape[1]))

    return share(residuals), share(means[codes[rows]])
