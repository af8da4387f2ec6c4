"""Array types, and the small operations that the analyses share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Codes = NDArray[np.integer]  # a group number for each row, from 0 with none skipped
Mask = NDArray[np.bool_]

ROWS_AT_ONCE = 8192


def encode(labels: object) -> Codes:
    """Group numbers, in the sorted order of the labels."""
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def row_chunks(n_rows: int, size: int = ROWS_AT_ONCE) -> Iterator[slice]:
    """Slices that let single-precision input be worked on in double without a whole copy."""
    return (slice(start, start + size) for start in range(0, n_rows, size))


def rows_by_group(codes: Codes) -> list[Codes]:
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def group_sums(vectors: Floats, codes: Codes, n_groups: int) -> Floats:
    sums = np.zeros((n_groups, vectors.shape[1]))
    for rows in row_chunks(len(codes), 512):
        present = np.unique(codes[rows])
        sums[present] += (present[:, None] == codes[rows]).astype(float) @ vectors[rows]
    return sums


def group_means(vectors: Floats, codes: Codes) -> Floats:
    counts = np.bincount(codes)
    return group_sums(vectors, codes, len(counts)) / counts[:, None]


def unit_rows(vectors: Floats) -> Floats:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def cosines(a: Floats, b: Floats) -> Floats:
    return unit_rows(a) @ unit_rows(b).T


def cosine_distances(a: Floats, b: Floats) -> Floats:
    return np.clip(1 - cosines(a, b), 0, 2)


def centred(products: Floats, weights: Floats) -> Floats:
    """Points' inner products, in the last two axes, moved to be about their weighted centre."""
    with_centre = products @ weights
    offsets = with_centre - (with_centre @ weights)[..., None] / 2
    moved = products - offsets[..., :, None]
    moved -= offsets[..., None, :]
    return moved
