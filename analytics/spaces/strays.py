"""Finding the clips that are of another language than the rest of their set.

A clip's likeness to a language is the cosine between them, seen from the centre of the space.
docs/methods/distances.md gives the rule and how its limits were chosen.
"""

from typing import NamedTuple

import numpy as np

from isophone.analytics.arrays import Floats, Mask, unit_rows

# A clip's foreignness is the share of the usual likeness to its fellows that it has lost, plus any
# lead in its likeness to another language. Short vectors give noisier cosines, so the least
# foreignness of a stray runs between these, by the number of dimensions.
DIMENSIONS, LEAST_FOREIGNNESS = (512, 1536), (0.8, 0.58)
# That is for a clip of this length. The limit rises by this much for each halving of it.
USUAL_S, PER_HALVING = 8.0, 0.12
# The loss must also be this many times the spread of a cosine. Where the languages hardly differ,
# chance alone would meet the first limit.
DEVIATIONS = 3.5
SD_PER_MAD = 1.4826
FEWEST_CLIPS = 4  # among fewer, there is no telling which are the rest
ROUNDS = 6


class Strays(NamedTuple):
    is_stray: Mask
    own_likeness: Floats  # each clip's, to the mean of its fellows that are no strays


def find_strays(points: Floats, seconds: Floats, likenesses: Floats) -> Strays:
    """For one set's clips, whose lengths may be NaN, and their likeness to each other language."""
    points = unit_rows(points)
    kept = np.ones(len(points), bool)
    if len(points) >= FEWEST_CLIPS:
        halvings = np.nan_to_num(np.log2(USUAL_S / seconds)).clip(-1, 3)
        limits = np.interp(points.shape[1], DIMENSIONS, LEAST_FOREIGNNESS) + PER_HALVING * halvings
        kept = _belonging(points, likenesses, limits, kept)
        # The search leans towards clips that are much alike, even if they are the fewer.
        if kept.mean() < 0.5:
            kept = max(kept, _belonging(points, likenesses, limits, ~kept), key=np.sum)
    return Strays(~kept, _likeness_to(points, kept))


def _belonging(points: Floats, likenesses: Floats, limits: Floats, candidates: Mask) -> Mask:
    """Strays pull the mean towards themselves, so this grows from the candidates' better half."""
    kept, best = candidates, likenesses.max(axis=1)
    for _ in range(ROUNDS):
        own = _likeness_to(points, kept)
        kept = candidates & (own >= np.quantile(own[candidates], 0.5, method="lower"))
    chance = _spread(likenesses[kept])
    for _ in range(ROUNDS):
        own = _likeness_to(points, kept)
        usual = float(np.median(own[kept]))
        foreignness = (usual - own) / max(usual, 1e-9) + np.maximum(best - own, 0)
        kept = (foreignness < limits) | (usual - own <= DEVIATIONS * chance)
    return kept


def _likeness_to(points: Floats, kept: Mask) -> Floats:
    """Each point's cosine to the sum of the kept ones, itself left out."""
    total = kept @ points
    products, own = points @ total, kept * np.einsum("ij,ij->i", points, points)
    squares = total @ total - 2 * kept * products + own
    return (products - own) / np.sqrt(np.maximum(squares, 1e-12))


def _spread(columns: Floats) -> float:
    """The standard deviation within a column, from differences so that few rows will do."""
    return float(SD_PER_MAD * np.median(np.abs(np.diff(columns, axis=0))) / np.sqrt(2))
