"""How well a tree agrees with a classification that leaves many branches unresolved."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, encode
from isophone.analytics.relationships.permutation import p_value, shuffles

MOST_TRIPLETS = 100_000

Lineages = Sequence[Sequence[Hashable]]  # for each leaf, the groups that it belongs to


@dataclass(frozen=True)
class Agreement:
    permutation_p: float
    agreement: float
    chance_agreement: float
    n_triplets: int


def triplet_agreement(
    tree: Lineages, reference: Lineages, n_permutations: int, seed: int
) -> Agreement | None:
    """Wherever the reference joins two leaves before a third, does the tree?

    Chance is the same tree with its leaves shuffled. None if the reference resolves no triplet.
    """
    expected, found = _shared_groups(reference), _shared_groups(tree)
    n = len(found)
    first, second, third = _resolved_triplets(expected, seed)
    if not len(first):
        return None

    def agreement(order: Codes) -> float:
        rows = n * order.take(first)
        inner, outer = (found.take(rows + order.take(other)) for other in (second, third))
        return np.count_nonzero(inner > outer) / len(first)

    observed = agreement(np.arange(n))
    by_chance = np.array([agreement(order) for order in shuffles(n, n_permutations, seed)])
    return Agreement(p_value(observed, by_chance), observed, by_chance.mean(), len(first))


def _resolved_triplets(shared: Codes, seed: int) -> Codes:
    """As three rows of leaves. A thousand leaves have too many to list, so they are counted."""
    n, joined = len(shared), np.triu(shared, 1)
    counts = np.array([np.sort(shared[leaf]).searchsorted(joined[leaf]).sum() for leaf in range(n)])
    total, starts = counts.sum(), counts.cumsum() - counts
    if total > MOST_TRIPLETS:
        ranks = np.sort(np.random.default_rng(seed).choice(total, MOST_TRIPLETS, False))
    else:
        ranks = np.arange(total)
    chosen = [
        leaf * n**2 + np.flatnonzero(joined[leaf, :, None] > shared[leaf])[own - starts[leaf]]
        for leaf, own in enumerate(np.split(ranks, ranks.searchsorted(starts[1:])))
    ]
    return np.array(np.unravel_index(np.concatenate(chosen), (n, n, n)))


def _shared_groups(lineages: Lineages) -> Codes:
    leaves = [leaf for leaf, lineage in enumerate(lineages) for _ in lineage]
    groups = encode([group for lineage in lineages for group in lineage])
    members = np.zeros((len(lineages), groups.max() + 1))
    members[leaves, groups] = 1
    return (members @ members.T).astype(np.int16)
