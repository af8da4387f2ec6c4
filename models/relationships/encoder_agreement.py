from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.relationships.regression import pearson
from isophone.warehouse.correlations import FEWEST_TO_SHUFFLE
from isophone.warehouse.pairs import Matrix, speech_matrices
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, from_rows, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    distances, settings = dbt.ref("int_measured_pairs"), dbt.ref("int_settings")
    matrices = speech_matrices(distances, FEWEST_TO_SHUFFLE)
    return from_rows(
        "encoder_a varchar, encoder_b varchar, mantel_p double, pearson_r double, "
        "spearman_r double, same_nearest_share double, n_languages integer, n_permutations integer",
        (
            {"encoder_a": a, "encoder_b": b, **row}
            for a, b in combinations(matrices, 2)
            if (row := _agreement(matrices[a], matrices[b], settings_of(settings)))
        ),
    )


def _agreement(one: Matrix, other: Matrix, settings: Settings) -> Row | None:
    from scipy.stats import rankdata  # a second to import

    shared = sorted(set(one.languages) & set(other.languages))
    if len(shared) < FEWEST_TO_SHUFFLE:
        return None
    squares = np.array([one.among(shared), other.among(shared)])
    first, second = np.triu_indices(len(shared), 1)
    a, b = squares[:, first, second]
    r, p = (
        PairTest.of(first, second, settings.n_permutations, settings.seed).run(a, b) or [None] * 2
    )
    nearest = np.where(np.eye(len(shared)), np.inf, squares).argmin(axis=2)
    return {
        "mantel_p": p,
        "pearson_r": r,
        "spearman_r": pearson(rankdata(a), rankdata(b)),
        "same_nearest_share": np.mean(nearest[0] == nearest[1]),
        "n_languages": len(shared),
        "n_permutations": settings.n_permutations,
    }
