from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.spaces.cohesion import two_clusters
from isophone.warehouse.clips import clips_by_encoder
from isophone.warehouse.spaces import discriminants_of
from isophone.warehouse.tables import Row, from_rows, rows_of


def model(dbt: Any, session: Any) -> pa.Table:
    spaces = {row["encoder"]: row for row in rows_of(dbt.ref("int_spaces"))}
    used = dbt.ref("int_used_points")

    def rows() -> Iterator[Row]:
        for encoder, points in clips_by_encoder(used):
            axes, _ = discriminants_of(points, spaces[encoder])
            for own in points.by_language():
                # A part that leans towards another language shows best on the discriminants alone.
                leaning = axes.size and two_clusters(own.vectors @ axes)
                clusters = leaning or two_clusters(own.vectors)
                yield {
                    "encoder": encoder,
                    "language": own.names[0],
                    "discriminants": np.round(own.centroids[0] @ axes, 10),
                    **(vars(clusters) if clusters else {}),
                }

    return from_rows(
        "encoder varchar, language varchar, discriminants double[], separation double, "
        "smaller_share double",
        rows(),
    )
