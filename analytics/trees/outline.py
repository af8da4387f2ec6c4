"""Drawing a split network as its outline (Bagci, Bryant, Cetinkaya and Huson 2021).

Each split is one edge, or two parallel ones, as long as its weight. Cutting them parts its taxa
from the rest. The edges inside the boxes, which grow with the square of the splits, are left out.
"""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.analytics.trees.neighbornet import Network


@dataclass(frozen=True)
class Outline:
    points: Floats  # vertices x 2
    edges: list[tuple[int, int, int]]  # two vertices and a split
    taxon_vertices: list[int]  # in circular order
    taxon_angles: Floats


def outline(network: Network) -> Outline:
    """Walk round the taxa, stepping out along each split on entering it and back on leaving."""
    n = len(network.order)
    angles = 2 * np.pi * np.arange(n) / n
    directions = (angles[network.starts] + angles[network.stops - 1]) / 2
    steps = network.weights[:, None] * np.column_stack([np.cos(directions), np.sin(directions)])

    inside = 0  # a bit for each split that the walk is in, which identifies a vertex
    vertices, points, edges, taxon_vertices = {inside: 0}, [np.zeros(2)], set(), []
    for position in range(n):
        for split in _crossings(network, position):
            here = vertices[inside]
            inside ^= 1 << split
            if inside not in vertices:
                vertices[inside] = len(points)
                points.append(points[here] + steps[split] * (1 if inside >> split & 1 else -1))
            edges.add((min(here, vertices[inside]), max(here, vertices[inside]), split))
        taxon_vertices.append(vertices[inside])
    return Outline(
        np.array(points), sorted(edges), taxon_vertices[-1:] + taxon_vertices[:-1], angles
    )


def _crossings(network: Network, position: int) -> list[int]:
    """The splits between this taxon and the next: the smallest is left first and entered last."""
    leaving, entering = (
        np.flatnonzero(side == position + 1) for side in (network.stops, network.starts)
    )
    return [
        *leaving[np.argsort(-network.starts[leaving])].tolist(),
        *entering[np.argsort(-network.stops[entering])].tolist(),
    ]
