"""The speech distances as square matrices."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce
from scipy.spatial.distance import squareform

from isophone.analytics.arrays import Floats
from isophone.warehouse.tables import Row, rows_of


@dataclass(frozen=True)
class Matrix:
    languages: list[str]  # sorted
    distances: Floats

    def among(self, languages: list[str]) -> Floats:
        rows = [self.languages.index(language) for language in languages]
        return self.distances[np.ix_(rows, rows)]


def speech_matrices(distances: Relation, fewest_languages: int) -> dict[str, Matrix]:
    """From `int_speech_distances`, for each encoder that has `lda_cosine` for every pair."""
    matrices = {}
    for encoder, pairs in pairs_by_encoder(distances).items():
        languages, values = languages_of(pairs), column(pairs, "lda_cosine")
        if len(languages) >= fewest_languages and not np.isnan(values).any():
            matrices[encoder] = Matrix(languages, squareform(values))
    return matrices


def pairs_by_encoder(pairs: Relation) -> dict[str, list[Row]]:
    ordered = rows_of(pairs.order("encoder, language_a, language_b"))
    return map_reduce(ordered, lambda pair: pair["encoder"])


def languages_of(pairs: list[Row]) -> list[str]:
    return sorted({pair[side] for pair in pairs for side in ("language_a", "language_b")})


def column(rows: list[Row], name: str) -> Floats:
    """NULL becomes NaN."""
    return np.array([row[name] for row in rows], float)
