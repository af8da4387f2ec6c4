from typing import Any

import pyarrow as pa

from isophone.analytics.trees.neighbornet import Network, neighbor_net
from isophone.analytics.trees.outline import outline
from isophone.warehouse.pairs import speech_matrices
from isophone.warehouse.tables import Row, from_rows

# Three languages always make a star.
FEWEST_LANGUAGES = 4


def model(dbt: Any, session: Any) -> pa.Table:
    distances = dbt.ref("int_measured_pairs")
    return from_rows(
        """
        encoder varchar, fit double, is_tree boolean,
        taxa struct(language varchar, position integer, vertex integer, angle double)[],
        splits struct(
            split integer, weight double, first_position integer, last_position integer
        )[],
        vertices struct(vertex integer, x double, y double)[],
        edges struct(edge integer, vertex_a integer, vertex_b integer, split integer)[]
        """,
        (
            {"encoder": encoder, **_described(network, matrix.languages)}
            for encoder, matrix in speech_matrices(distances, FEWEST_LANGUAGES).items()
            if (network := neighbor_net(matrix.distances, matrix.languages))
        ),
    )


def _described(network: Network, names: list[str]) -> Row:
    """Everything is numbered from 1, as in NEXUS."""
    drawing = outline(network)
    taxa = zip(network.order, drawing.taxon_vertices, drawing.taxon_angles, strict=True)
    splits = zip(network.weights, network.starts + 1, network.stops, strict=True)
    return {
        "fit": network.fit,
        "is_tree": network.is_tree,
        "taxa": [(names[row], n, at + 1, angle) for n, (row, at, angle) in enumerate(taxa, 1)],
        "splits": [(n, *split) for n, split in enumerate(splits, 1)],
        "vertices": [(n, x, y) for n, (x, y) in enumerate(drawing.points, 1)],
        "edges": [(n, a + 1, b + 1, split + 1) for n, (a, b, split) in enumerate(drawing.edges, 1)],
    }
