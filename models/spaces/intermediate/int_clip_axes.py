from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from isophone.analytics.spaces.components import principal_components
from isophone.warehouse.clips import clips_by_encoder, lists, read_clips
from isophone.warehouse.spaces import discriminants_of
from isophone.warehouse.tables import Row, from_columns, rows_of, where

N_COMPONENTS = 5


def model(dbt: Any, session: Any) -> pa.Table:
    spaces = {row["encoder"]: row for row in rows_of(dbt.ref("int_spaces"))}
    used, vectors = dbt.ref("int_used_points"), dbt.ref("int_used_vectors")

    def parts() -> Iterator[Row]:
        for encoder, points in clips_by_encoder(used):
            raw = read_clips(where(vectors, encoder=encoder))
            axes, between = discriminants_of(points, spaces[encoder])
            for method, (scores, shares) in {
                "pca": principal_components(raw.vectors, N_COMPONENTS),
                "lda": (points.vectors @ axes[:, :N_COMPONENTS], between[:N_COMPONENTS]),
            }.items():
                yield {
                    "encoder": encoder,
                    "method": method,
                    "clip_id": points.ids,
                    "scores": lists(scores),
                    "shares": [shares] * len(points),
                }

    return from_columns(
        "encoder varchar, method varchar, clip_id varchar, scores double[], shares double[]",
        parts(),
    )
