"""The rows of `measure_distances`, for the languages of the study."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.warehouse.measures.comparisons import Comparison, comparisons
from isophone.warehouse.tables import Row, from_columns, rows_of, settings_of, square_of

COLUMNS = "distance double, n_compared integer, percentile double, reading varchar, shared varchar"


def measure_pairs_table(
    facts: Relation,
    acoustics: Relation,
    encoders: Relation,
    references: Relation,
    measures: Relation,
    settings: Relation,
) -> pa.Table:
    languages = rows_of(facts.order("language"))
    keys = np.array([row["language"] for row in languages], object)
    # Where two encoders use different clips, the default one's stand for the language.
    ordered = acoustics.join(encoders.select("encoder, is_default"), "encoder").order(
        "is_default, encoder"
    )
    averages = {row["language"]: row for row in rows_of(ordered)}
    pairs, unit = references.to_arrow_table(), settings_of(settings).unit
    first, second = np.triu_indices(len(keys), 1)

    def found() -> Iterator[tuple[str, Comparison]]:
        for name in ("geographic_km", "lexical_ldnd"):
            yield name, Comparison(square_of(pairs, name, list(keys)))
        own = [averages.get(key) for key in keys]
        yield from comparisons(languages, own, measures.order("measure").to_arrow_table(), unit)

    def parts() -> Iterator[Row]:
        for name, comparison in found() if len(keys) > 1 else ():
            # A pair with too few features keeps its row, so that its count shows.
            is_listed = ~np.isnan(comparison.distances[first, second])
            if comparison.counts is not None:
                is_listed |= comparison.counts[first, second] > 0
            a, b = first[is_listed], second[is_listed]
            sides = {"measure": [name] * len(a), "language_a": keys[a], "language_b": keys[b]}
            yield sides | comparison.columns(a, b)

    return from_columns(
        f"measure varchar, language_a varchar, language_b varchar, {COLUMNS}", parts()
    )
