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


def upgma(distances: Floats, leaves: Sequence[int] | None = None) -> Tree:
    """Average linkage of `leaves`, or of every row. A height is the mean distance that it joins."""
    rows = range(len(distances)) if leaves is None else leaves
    nodes = [Tree((row,)) for row in rows]
    pairs = squareform(distances[np.ix_(rows, rows)], checks=False)
    for first, second, height, _ in linkage(pairs, "average").tolist():
        nodes.append(_joined([nodes[int(first)], nodes[int(second)]], height))
    return nodes[-1]


def clade_shares(trees: Sequence[Tree]) -> dict[Clade, float]:
    counts = Counter(clade for tree in trees for clade in tree.clades())
    return {clade: count / len(trees) for clade, count in counts.items()}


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


def sister_groups(tree: Tree, without: int | None = None) -> dict[int, Clade]:
    """The leaves that each leaf is first joined to, once `without` is pruned from the tree."""
    sisters: dict[int, Clade] = {}
    for node, _ in tree.walk():
        clade = frozenset(leaf for leaf in node.leaves if leaf != without)
        if len(clade) > 1:
            sisters |= dict.fromkeys(clade, clade)
    return {leaf: clade - {leaf} for leaf, clade in sisters.items()}
