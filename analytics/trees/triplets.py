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
    joined = np.triu(expected, 1)
    triplets = np.flatnonzero(joined[:, :, None] > expected[:, None, :])
    if not len(triplets):
        return None
    if len(triplets) > MOST_TRIPLETS:
        triplets = np.sort(np.random.default_rng(seed).choice(triplets, MOST_TRIPLETS, False))
    inner, outer = triplets // n, triplets // n**2 * n + triplets % n

    def agreement(order: Codes) -> float:
        depths = found[order][:, order].ravel()
        return np.count_nonzero(depths.take(inner) > depths.take(outer)) / len(triplets)

    observed = agreement(np.arange(n))
    by_chance = np.array([agreement(order) for order in shuffles(n, n_permutations, seed)])
    return Agreement(p_value(observed, by_chance), observed, by_chance.mean(), len(triplets))


def _shared_groups(lineages: Lineages) -> Codes:
    leaves = [leaf for leaf, lineage in enumerate(lineages) for _ in lineage]
    groups = encode([group for lineage in lineages for group in lineage])
    members = np.zeros((len(lineages), groups.max() + 1))
    members[leaves, groups] = 1
    return (members @ members.T).astype(np.int16)
