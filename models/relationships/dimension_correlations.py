from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import cosine_distances
from isophone.analytics.relationships.regression import transformed
from isophone.analytics.spaces.components import on_principal_axes
from isophone.warehouse.correlations import (
    CORRELATIONS,
    FEWEST_PAIRS,
    Pairs,
    correlating,
)
from isophone.warehouse.pairs import pairs_by_encoder, speech_matrices
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    pairs, coordinates = dbt.ref("int_comparable_pairs"), dbt.ref("language_coordinates")
    is_corrected = settings_of(dbt.ref("int_settings")).correct_noise
    matrices = speech_matrices(dbt.ref("int_measured_pairs"), FEWEST_PAIRS) if is_corrected else {}
    points = {
        (row["encoder"], row["language"]): row["discriminants"] for row in rows_of(coordinates)
    }

    def rows(encoder: str, chosen: Pairs) -> Iterator[Row]:
        raw, geo, lex = transformed(chosen.column("raw_cosine"), *chosen.references)
        correlations = correlating(geo, lex)
        yield {"measure": "raw_cosine", **correlations(raw)}
        centroids = np.array([points[encoder, language] for language in chosen.languages])
        sizes = range(2, centroids.shape[1] + 1)
        if matrix := matrices.get(encoder):
            kept = np.array([matrix.languages.index(language) for language in chosen.languages])
            steps = on_principal_axes(matrix.distances, *kept[chosen.sides])
        else:
            squares = (cosine_distances(centroids[:, :n], centroids[:, :n]) for n in sizes)
            steps = (square[tuple(chosen.sides)] for square in squares)
        for n, distances in zip(sizes, steps, strict=False):
            yield {"measure": "lda_cosine", "n_dimensions": n, **correlations(np.exp(distances))}

    return from_rows(
        f"encoder varchar, measure varchar, n_dimensions integer, {CORRELATIONS}",
        (
            {"encoder": encoder, **row}
            for encoder, own in pairs_by_encoder(pairs)
            if len(own) >= FEWEST_PAIRS
            for row in rows(encoder, Pairs(own))
        ),
    )
