"""Choosing the clips that stand for each language: the outlier filter and the cap."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from isophone.analytics.arrays import (
    Codes,
    Floats,
    Mask,
    group_means,
    group_sums,
    row_chunks,
    rows_by_group,
    unit_rows,
)
from isophone.analytics.spaces.noise import UNKNOWN

Metric = Literal["cosine", "euclidean"]
Totals = Iterator[tuple[slice, Floats]]  # some clips, and their summed distances to each language
TILE = 2048


def silhouettes(vectors: Floats, codes: Codes, metric: Metric) -> Floats:
    """How much nearer each clip is to its own language than to the next nearest, from -1 to 1.

    This is Rousseeuw's (1987) silhouette. With one language, or one clip in a language, it is 0.
    """
    counts = np.bincount(codes)
    if not 1 < len(counts) < len(codes):
        return np.zeros(len(codes))
    scores = np.zeros(len(codes))
    totals_of = _cosine_totals if metric == "cosine" else _euclidean_totals
    for rows, totals in totals_of(vectors, codes, counts):
        own, peers = (np.arange(len(totals)), codes[rows]), counts[codes[rows]] - 1
        within = totals[own] / np.maximum(peers, 1)
        totals[own] = np.inf
        between = (totals / counts).min(axis=1)
        larger = np.maximum(within, between)
        np.divide(between - within, larger, out=scores[rows], where=(peers > 0) & (larger > 0))
    return scores


def _cosine_totals(vectors: Floats, codes: Codes, counts: Codes) -> Totals:
    """A cosine is linear in unit vectors, so their sums spare us the pairs of clips."""
    chunks = list(row_chunks(len(codes)))
    sums = sum(
        group_sums(unit_rows(vectors[rows].astype(float)), codes[rows], len(counts))
        for rows in chunks
    )
    for rows in chunks:
        yield rows, counts - unit_rows(vectors[rows].astype(float)) @ np.transpose(sums)


def _euclidean_totals(vectors: Floats, codes: Codes, counts: Codes) -> Totals:
    """Each pair of clips is met once, in single precision. scikit-learn takes minutes longer."""
    # Centring keeps that precision accurate when the squared distances are expanded.
    centre = group_means(vectors, np.zeros(len(codes), int))[0].astype(np.float32)
    tiles, totals = list(row_chunks(len(codes), TILE)), np.zeros((len(codes), len(counts)))

    def add(rows: slice, distances: Floats, columns: slice) -> None:
        present = np.unique(codes[columns])
        totals[rows, present] += distances @ (codes[columns, None] == present).astype(np.float32)

    for index, rows in enumerate(tiles):
        a = vectors[rows].astype(np.float32) - centre
        for columns in tiles[index:]:
            b = vectors[columns].astype(np.float32) - centre
            distances = (-2 * a) @ b.T
            distances += np.einsum("ij,ij->i", a, a)[:, None]
            distances += np.einsum("ij,ij->i", b, b)
            np.sqrt(np.maximum(distances, 0, out=distances), out=distances)
            if columns == rows:
                np.fill_diagonal(distances, 0)
            else:
                add(columns, distances.T, rows)
            add(rows, distances, columns)
        yield rows, totals[rows]


def seeded_draws(ids: Iterable[str], seed: int) -> Codes:
    """A random number for each id that depends on nothing else, so neither does a sample."""
    digests = b"".join(hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8] for name in ids)
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def ranks_within(codes: Codes, *keys: Floats | Codes | Mask) -> Codes:
    """Each row's place in its group, from 0, by the keys in turn."""
    order = np.lexsort((*reversed(keys), codes))
    counts = np.bincount(codes)
    ranks = np.empty(len(codes), int)
    ranks[order] = np.arange(len(codes)) - (counts.cumsum() - counts)[codes[order]]
    return ranks


def lowest_share(scores: Floats, codes: Codes, share: float) -> Mask:
    """The lowest-scoring share of each language, rounded down; none if there are no scores."""
    if not scores.any():
        return np.zeros(len(codes), bool)
    quota = np.floor(np.bincount(codes) * share + 1e-9)
    return ranks_within(codes, scores) < quota[codes]


def folds_of(codes: Codes, speakers: Codes, n_folds: int) -> Codes:
    """Each language's speakers are dealt in turn, or its clips if that has only one or none."""
    parts = np.where(speakers == UNKNOWN, -1 - np.arange(len(codes)), speakers)
    folds, dealt = np.empty(len(codes), int), 0
    for rows in rows_by_group(codes):
        own = parts[rows] if np.ptp(parts[rows]) else rows
        _, first, numbers = np.unique(own, return_index=True, return_inverse=True)
        folds[rows] = (dealt + first.argsort().argsort()[numbers]) % n_folds
        dealt += len(first)
    return folds
