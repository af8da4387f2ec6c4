"""The Python functions that dbt models and `isophone sql` can call.

Every `isophone sql` imports this module, so each function loads its libraries when it is called.
Arrow values are annotated as `Any`, because DuckDB evaluates a function's annotations.
"""

from collections.abc import Callable
from typing import Any


def frechet_distances(first: Any, second: Any) -> Any:
    """The FID of each two lists of vectors. NULL unless both have two vectors or more."""
    import numpy as np
    import pyarrow as pa

    from isophone.analytics.distances.frechet import frechet_distance

    def score(*samples: Any) -> float | None:
        if not all(sample.is_valid and len(sample) > 1 for sample in samples):
            return None
        a, b = (np.stack(sample.values.to_numpy(zero_copy_only=False)) for sample in samples)
        return frechet_distance(a, b)

    return pa.array(map(score, first, second), pa.float64())


# By SQL name: the function, and the SQL types of its parameters and of its result.
FUNCTIONS: dict[str, tuple[Callable[..., Any], list[str], str]] = {
    "frechet_distance": (frechet_distances, ["double[][]", "double[][]"], "double"),
}
