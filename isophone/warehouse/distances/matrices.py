"""The speech distances as square matrices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Floats
from isophone.warehouse.tables import square_of, where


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
    needed = distances.select("encoder, language_a, language_b, lda_cosine")
    for encoder, pairs in pairs_by_encoder(needed):
        languages = languages_of(pairs)
        square = square_of(pairs, "lda_cosine", languages)
        np.fill_diagonal(square, 0)
        if len(languages) >= fewest_languages and not np.isnan(square).any():
            matrices[encoder] = Matrix(languages, square)
    return matrices


def pairs_by_encoder(pairs: Relation) -> Iterator[tuple[str, pa.Table]]:
    for (encoder,) in sorted(pairs.select("encoder").distinct().fetchall()):
        yield (
            encoder,
            where(pairs, encoder=encoder).order("language_a, language_b").to_arrow_table(),
        )


def languages_of(pairs: pa.Table) -> list[str]:
    sides = (pc.unique(pairs[side]).to_pylist() for side in ("language_a", "language_b"))
    return sorted(set().union(*sides))
