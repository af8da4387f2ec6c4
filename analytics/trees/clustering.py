"""Rooted trees over the rows of a distance matrix: UPGMA, consensus and support."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from isophone.analytics.arrays import Floats

Clade = frozenset[int]
# Two nodes and the height at which they join. The leaves are numbered first, and then each merge.
Merges = list[tuple[int, int, float]]


@dataclass(frozen=True)
class Tree:
    leaves: tuple[int, ...]  # in drawing order
    height: float = 0.0
    children: tuple["Tree", ...] = ()

    @property
    def clade(self) -> Clade:
        return frozenset(self.leaves)

    def walk(self) -> Iterator[tuple["Tree", "Tree | None"]]:
        """Each node with its parent, parents first and leaves in drawing order."""
        waiting: list[tuple[Tree, Tree | None]] = [(self, None)]
        while waiting:
            node, parent = waiting.pop()
            yield node, parent
            waiting += [(child, node) for child in reversed(node.children)]

    def clades(self) -> set[Clade]:
        return {node.clade for node, _ in self.walk() if node.children}


def _joined(children: Iterable[Tree], height: float) -> Tree:
    ordered = tuple(sorted(children, key=lambda child: (len(child.leaves), min(child.leaves))))
    leaves = tuple(leaf for child in ordered for leaf in child.leaves)
    return Tree(leaves, max(height, *(child.height for child in ordered)), ordered)


def merges_of(distances: Floats, without: int | None = None) -> Merges:
    """Average linkage of every row, or of all but one."""
    pairs = squareform(distances, checks=False)
    if without is not None:
        n, earlier = len(distances), np.arange(without + 1)
        starts = earlier * n - earlier * (earlier + 1) // 2  # of each row in `pairs`
        in_column = starts[:-1] + without - earlier[:-1] - 1
        pairs = np.delete(pairs, np.r_[in_column, starts[-1] + np.arange(n - without - 1)])
    merges = linkage(pairs, "average")
    return list(zip(*merges[:, :2].astype(int).T.tolist(), merges[:, 2].tolist(), strict=True))


def upgma(distances: Floats, leaves: Sequence[int] | None = None) -> Tree:
    """Average linkage of `leaves`, or of every row. A height is the mean distance that it joins."""
    rows = range(len(distances)) if leaves is None else leaves
    nodes = [Tree((row,)) for row in rows]
    for first, second, height in merges_of(distances.take(rows, axis=0).take(rows, axis=1)):
        nodes.append(_joined([nodes[first], nodes[second]], height))
    return nodes[-1]


def clade_shares(trees: Sequence[Tree]) -> dict[Clade, float]:
    counts = Counter(clade for tree in trees for clade in tree.clades())
    return {clade: count / len(trees) for clade, count in counts.items()}


def supports(trees: Sequence[Tree], resamples: Iterable[Floats]) -> list[dict[Clade, float]]:
    """For each tree, the share of the resamples whose own tree of those leaves has each clade."""
    counts = [dict.fromkeys(tree.clades() - {tree.clade}, 0) for tree in trees]
    n_resamples = 0
    for distances in resamples:
        n_resamples += 1
        for tree, own in zip(trees, counts, strict=True):
            for clade in upgma(distances, sorted(tree.leaves)).clades() & own.keys():
                own[clade] += 1
    return [
        {clade: count / n_resamples for clade, count in own.items() if n_resamples}
        for own in counts
    ]


def greedy_consensus(shares: dict[Clade, float], distances: Floats) -> Tree:
    """The commonest clades, each kept if it fits those before it; the tighter wins a tie.

    A height is the mean distance between a node's branches, and never below a child's.
    """

    def mean_distance(parts: Iterable[Sequence[int]]) -> float:
        blocks = [distances[np.ix_(a, b)].ravel() for a, b in combinations(parts, 2)]
        return float(np.concatenate(blocks).mean())

    def precedence(clade: Clade) -> tuple[float, float, list[int]]:
        rows = sorted(clade)
        return (
            -shares[clade],
            distances[np.ix_(rows, rows)].sum() / len(rows) / (len(rows) - 1),
            rows,
        )

    kept: list[Clade] = []
    for clade in sorted(shares, key=precedence):
        if all(clade <= other or other <= clade or clade.isdisjoint(other) for other in kept):
            kept.append(clade)
    roots = [Tree((row,)) for row in range(len(distances))]
    for clade in sorted(kept, key=len):
        children = [root for root in roots if root.leaves[0] in clade]
        roots = [root for root in roots if root.leaves[0] not in clade]
        roots.append(_joined(children, mean_distance(child.leaves for child in children)))
    return roots[0]


def sister_groups(
    merges: Merges, leaves: Sequence[int], without: int | None = None
) -> dict[int, tuple[int, ...]]:
    """The leaves that each leaf is first joined to, once `without` is pruned from the tree."""
    groups: list[tuple[int, ...]] = [(leaf,) * (leaf != without) for leaf in leaves]
    sisters = {}
    for first, second, _ in merges:
        one, other = groups[first], groups[second]
        if len(one) == 1 and other:
            sisters[one[0]] = other
        if len(other) == 1 and one:
            sisters[other[0]] = one
        groups.append(one + other)
    return sisters
