"""Finding the clips that belong to another language than their label says."""

import numpy as np

from isophone.analytics.arrays import Codes, Floats, Mask, group_means, rows_by_group
from isophone.analytics.spaces.lda import Space

# A stray lies this share of the way from its own language to another, or further, and also this
# many standard deviations out among its own language's clips. The first alone would take clips
# from sisters that overlap, and the second alone every clip that is merely unusual.
SHARE_OF_THE_WAY = 0.75
DEVIATIONS = 3.0
SD_PER_MAD = 1.4826


def find_strays(vectors: Floats, codes: Codes, space: Space) -> Mask:
    """Each clip is judged along the line from its own language to each other language."""
    is_stray = np.zeros(len(codes), bool)
    centroids = space.transform(group_means(vectors, codes))
    if len(centroids) < 2:
        return is_stray
    spreads, suspects = [], []
    for language, rows in enumerate(rows_by_group(codes)):
        others = np.delete(centroids, language, axis=0)
        along, lengths = _towards(space.transform(vectors[rows]), others)
        offsets = along - np.median(along, axis=0)
        spreads.append(SD_PER_MAD * np.median(np.abs(offsets), axis=0))
        is_far = (along > SHARE_OF_THE_WAY * lengths) & (offsets > DEVIATIONS * spreads[-1])
        suspects.append((rows, np.where(is_far, offsets, 0).max(axis=1)))
    # A few clips can agree by chance, so no language counts as tighter than the typical one.
    typical = np.median(spreads)
    for rows, offsets in suspects:
        is_stray[rows] = offsets > DEVIATIONS * typical
    return is_stray


def _towards(points: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """How far each point lies from the mean of its fellows towards each target, and how far the
    target is from that mean."""
    fellows = (points.sum(axis=0) - points) / max(len(points) - 1, 1)
    squares = (targets**2).sum(axis=1) - 2 * fellows @ targets.T + (fellows**2).sum(axis=1)[:, None]
    lengths = np.sqrt(np.maximum(squares, 1e-12))
    steps = points - fellows
    return (steps @ targets.T - (steps * fellows).sum(axis=1)[:, None]) / lengths, lengths
