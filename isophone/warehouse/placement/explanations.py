"""On which other measures a placed set is unusually like or unlike its references."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from isophone.warehouse.measures.comparisons import comparisons
from isophone.warehouse.tables import Row, rows_from

NEIGHBORS = 10


def explanations(ranking: Sequence[Row], own: Row, measures: pa.Table) -> list[Row]:
    """For the nearest references, against all pairs of the references and the set.

    Each row has a language's facts under its `neighbor`, and its `acoustics`.
    """
    if not ranking:
        return []
    languages = [row | {"language": row["neighbor"]} for row in [*ranking, own]]
    nearest = np.arange(min(NEIGHBORS, len(ranking)))
    keys = np.array([row["neighbor"] for row in ranking])[nearest]
    acoustics = [row.get("acoustics") for row in languages]
    return [
        row | {"measure": name, "n_compared": row["n_compared"] and int(row["n_compared"])}
        for name, found in comparisons(languages, acoustics, measures, "language")
        for row in rows_from(language_b=keys, **found.columns(nearest, np.full_like(nearest, -1)))
        if not np.isnan(row["distance"])
    ]
