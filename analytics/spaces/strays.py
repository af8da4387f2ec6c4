"""Finding the clips that are of another language than the rest of their set.

A clip's likeness to the rest is the cosine between them. No other language enters the rule, so a
set has the same strays in any study and under any label.
"""

import numpy as np

from isophone.analytics.arrays import Codes, Floats, Mask, encode, group_means, unit_rows
from isophone.analytics.spaces.noise import USUAL_S

FEWEST_CLIPS = 4  # among fewer, there is no telling which are the rest
ROUNDS = 4


def find_strays(
    points: Floats, seconds: Floats, speakers: Codes, most_lost: float, by_chance: float
) -> Mask:
    """A stray has lost more than the share `most_lost` of the usual likeness, and more of a cosine
    than it could `by_chance`. Clips count by their lengths, which may be NaN."""
    everything = np.ones(len(points), bool)
    if len(points) < FEWEST_CLIPS:
        return ~everything
    points, seconds = unit_rows(points), np.nan_to_num(seconds, nan=USUAL_S)
    # A short clip is noisier, and so is less like anything.
    expected = seconds**0.25

    def belonging(candidates: Mask) -> Mask:
        """Strays pull the mean towards themselves, so this grows from the better half."""
        kept = candidates
        for _ in range(ROUNDS):
            likeness = likeness_to(points, kept * seconds)
            kept = candidates & (likeness >= _median(likeness[candidates], seconds[candidates]))
        for _ in range(ROUNDS):
            likeness = likeness_to(points, kept * seconds)
            usual = _median((likeness / expected)[kept], seconds[kept]) * expected
            chance = by_chance * np.sqrt(1 - np.minimum(usual**2, 1))
            kept = usual - likeness <= np.maximum(most_lost * usual, chance)
        return kept

    kept = belonging(everything)
    if kept.all():
        return ~kept
    # The search leans towards clips that are much alike, even if they are the lesser part.
    if seconds[kept].sum() <= seconds[~kept].sum():
        kept = belonging(~kept)
    numbers = encode(speakers)
    # Keeping one part of a mixture would give it a direction that it lacks. So what is kept must
    # be the greater part, in which each speaker's further speech counts less and less.
    sizes = (np.sqrt(np.bincount(numbers, seconds * part)).sum() for part in (kept, ~kept))
    if next(sizes) <= next(sizes):
        return ~everything
    # Nor may it hold together only by each speaker's likeness to themselves.
    voices = unit_rows(group_means(points[kept], encode(numbers[kept])))
    together = likeness_to(voices, np.ones(len(voices))).mean() if len(voices) > 1 else 1
    return ~kept & (together**2 > by_chance**2 * (1 - together**2) and together > 0)


def likeness_to(directions: Floats, weights: Floats) -> Floats:
    """Each unit vector's cosine to the weighted sum of the others."""
    total = weights @ directions
    products = directions @ total
    squares = total @ total - 2 * weights * products + weights**2
    return (products - weights) / np.sqrt(np.maximum(squares, 1e-6))


def _median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(values[order][weights[order].cumsum().searchsorted(weights.sum() / 2)])
