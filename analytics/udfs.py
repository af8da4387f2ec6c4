"""The Python functions that dbt models and `isophone sql` can call.

Every `isophone sql` imports this module, so each function loads its libraries when it is called.
Arrow values are annotated as `Any`, because DuckDB evaluates a function's annotations.
"""

from collections.abc import Callable
from typing import Any

WORD_LIST = "struct(doculect varchar, words struct(concept varchar, form varchar, is_loan bool)[])"
# More would only enlarge the built-in table. Computed values are rounded alike, so that ingesting
# the release that the table came from changes no number.
LDND_DECIMALS = 5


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


def compare_word_lists(first: Any, second: Any, keep_loans: Any) -> Any:
    """The LDND of each two word lists, and the number of concepts that they share."""
    import numpy as np
    import pyarrow as pa

    from isophone.analytics.languages.ldnd import Word, ldnd

    # A list recurs in many pairs, and is prepared once.
    both = pa.chunked_array([*first.chunks, *second.chunks]).combine_chunks()
    names = both.field("doculect").to_pylist()
    _, rows, numbers = np.unique(names, return_index=True, return_inverse=True)
    lists = [[Word(**word) for word in own] for own in both.field("words").take(rows).to_pylist()]
    pairs, with_loans = numbers.reshape(2, -1).T, keep_loans.to_numpy()

    distances, shared = np.empty(len(pairs)), np.empty(len(pairs), np.int32)
    for keep in set(with_loans.tolist()):
        chosen = with_loans == keep
        distances[chosen], shared[chosen] = ldnd(lists, pairs[chosen], keep)
    rounded = pa.array(distances.round(LDND_DECIMALS), from_pandas=True)
    return pa.StructArray.from_arrays([rounded, pa.array(shared)], ["ldnd", "n_concepts"])


# By SQL name: the function, and the SQL types of its parameters and of its result.
FUNCTIONS: dict[str, tuple[Callable[..., Any], list[str], str]] = {
    "frechet_distance": (frechet_distances, ["double[][]", "double[][]"], "double"),
    "compare_word_lists": (
        compare_word_lists,
        [WORD_LIST, WORD_LIST, "bool"],
        "struct(ldnd double, n_concepts integer)",
    ),
}
