"""A tree as rows, one for each node."""

from collections.abc import Iterator, Mapping
from typing import Any

from isophone.analytics.trees.clustering import Clade, Tree


def node_rows(
    tree: Tree, names: list[str], support: Mapping[Clade, float]
) -> Iterator[dict[str, Any]]:
    nodes = list(tree.walk())
    numbers = {node.leaves: number for number, (node, _) in enumerate(nodes)}
    positions: dict[tuple[int, ...], float] = {(leaf,): n for n, leaf in enumerate(tree.leaves, 1)}
    for node, _ in reversed(nodes):
        if node.children:
            places = [positions[child.leaves] for child in node.children]
            positions[node.leaves] = sum(places) / len(places)
    for node, parent in nodes:
        yield {
            "node": numbers[node.leaves],
            "parent": numbers[parent.leaves] if parent else None,
            "language": None if node.children else names[node.leaves[0]],
            "height": node.height,
            "branch_length": (parent.height - node.height) / 2 if parent else None,
            "position": positions[node.leaves],
            "n_leaves": len(node.leaves),
            "members": [names[leaf] for leaf in node.leaves],
            "support": support.get(node.clade),
        }
