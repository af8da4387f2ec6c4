"""The speech distances as square matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce
from scipy.spatial.distance import squareform

from isophone.analytics.arrays import Floats
from isophone.warehouse.tables import square_of, where


@dataclass(frozen=True)
class Matrix:
    languages: list[str]  # sorted
    distances: Floats

    def among(self, languages: list[str]) -> Floats:
        rows = np.searchsorted(np.array(self.languages, object), languages)
        return self.distances[np.ix_(rows, rows)]


def speech_matrices(distances: Relation, fewest_languages: int) -> dict[str, Matrix]:
    """From `int_measured_pairs`, for each encoder that has so many languages there."""
    matrices = {}
    needed = distances.select("encoder, language_a, language_b, lda_cosine")
    for encoder, pairs in pairs_by_encoder(needed):
        languages = languages_of(pairs)
        if len(languages) >= fewest_languages:
            square = square_of(pairs, "lda_cosine", languages)
            np.fill_diagonal(square, 0)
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


@dataclass(frozen=True)
class SamplesOfSize:
    encoder: str
    size: int
    languages: list[str]
    matrices: list[Floats]


def read_samples(samples: Relation) -> Iterator[SamplesOfSize]:
    """From rows of `int_sample_distances`."""
    table = samples.order("encoder, sample_size, sample").to_arrow_table()
    keys = zip(table["encoder"].to_pylist(), table["sample_size"].to_pylist(), strict=True)
    for (encoder, size), rows in map_reduce(enumerate(keys), itemgetter(1), itemgetter(0)).items():
        matrices = [squareform(table["distances"][row].values.to_numpy()) for row in rows]
        yield SamplesOfSize(encoder, size, table["languages"][rows[0]].as_py(), matrices)
