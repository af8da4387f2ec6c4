"""Word lists sound alike for being word lists, by more than any whitening takes away."""

import numpy as np

from isophone.analytics.arrays import Floats, Mask

# The most of two lists' likeness that can be their style. Unrelated real lists have about 0.3.
MOST_FROM_STYLE = 0.5


def allowing_for_style(high: Floats, distances: Floats, is_word_list: Mask) -> Floats:
    """Upper bounds that also hold if all that the word lists have in common is their style.

    Taking a shared cosine `c` out of two unit vectors divides their distance by `1 - c`.
    """
    are_lists = np.outer(is_word_list, is_word_list) & ~np.eye(len(high), dtype=bool)
    if not are_lists.any():
        return high
    shared = np.clip(1 - distances[are_lists].mean(), 0, MOST_FROM_STYLE)
    return np.where(are_lists, np.minimum(high / (1 - shared), 2), high)
