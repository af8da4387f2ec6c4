from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.warehouse.comparisons import COLUMNS, Comparison, comparisons, known_measures
from isophone.warehouse.tables import Row, from_columns, rows_of, settings_of, square_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "measures")
    languages = rows_of(dbt.ref("int_language_facts").order("language"))
    keys = np.array([row["language"] for row in languages], object)
    # Where two encoders use different clips, the default one's stand for the language.
    encoders = dbt.ref("int_encoders").select("encoder, is_default")
    acoustics = dbt.ref("language_acoustics").join(encoders, "encoder").order("is_default, encoder")
    averages = {row["language"]: row for row in rows_of(acoustics)}
    pairs = dbt.ref("int_reference_distances").to_arrow_table()
    unit, (first, second) = settings_of(dbt.ref("int_settings")).unit, np.triu_indices(len(keys), 1)

    def found() -> Iterator[tuple[str, Comparison]]:
        for name in ("geographic_km", "lexical_ldnd"):
            yield name, Comparison(square_of(pairs, name, list(keys)))
        own = [averages.get(key) for key in keys]
        yield from comparisons(languages, own, known_measures(session), unit)

    def parts() -> Iterator[Row]:
        for name, comparison in found() if len(keys) > 1 else ():
            # A pair with too few features keeps its row, so that its count shows.
            is_listed = ~np.isnan(comparison.distances[first, second])
            if comparison.counts is not None:
                is_listed |= comparison.counts[first, second] > 0
            a, b = first[is_listed], second[is_listed]
            sides = {"measure": name, "language_a": keys[a], "language_b": keys[b]}
            yield sides | comparison.columns(a, b)

    return from_columns(
        f"measure varchar, language_a varchar, language_b varchar, {COLUMNS}", parts()
    )
