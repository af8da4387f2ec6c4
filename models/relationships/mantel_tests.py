from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.relationships.controls import correlation, without
from isophone.analytics.relationships.regression import naive_p
from isophone.warehouse.correlations import (
    FEWEST_TO_SHUFFLE,
    Pairs,
    groups_of,
    known,
)
from isophone.warehouse.groups import BY_KINSHIP
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    pairs, settings = dbt.ref("int_comparable_pairs"), dbt.ref("int_settings")
    facts = dbt.ref("int_language_facts")
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, language_group varchar, comparison varchar, mantel_p double, r double, "
        "r_low double, r_high double, naive_p double, n_languages integer, n_pairs integer, "
        "n_permutations integer",
        (
            {**key, **row, "n_permutations": recipe.n_permutations}
            for key, chosen in groups_of(pairs, rows_of(facts), recipe)
            # Shuffling languages does not keep a pair related, so these sets have no such test.
            if key["language_group"] not in BY_KINSHIP
            for row in _mantel_tests(chosen, recipe)
        ),
    )


def _mantel_tests(pairs: Pairs, settings: Settings) -> Iterator[Row]:
    speech, geo, lex = pairs.measures()
    for comparison, measures in {
        "emb_geo": (speech, geo),
        "emb_lex": (speech, lex),
        "geo_lex": (lex, geo),
        "emb_geo_given_lex": (speech, geo, lex),
        "emb_lex_given_geo": (speech, lex, geo),
    }.items():
        own = pairs.having(*measures)
        freedom = len(own) - len(measures)
        if freedom <= 0 or len(own.languages) < FEWEST_TO_SHUFFLE:
            continue
        if result := own.test(settings).run(*known(*measures)):
            r, p = result
            t = r * np.sqrt(freedom / max(1 - r**2, 1e-300))
            values = np.column_stack(known(*measures))
            x, y = without(values[:, :2], values[:, 2:]).T
            _, low, high = correlation(x, y, own.sides[0], own.sides[1])
            found = {
                "mantel_p": p,
                "r": r,
                "r_low": low,
                "r_high": high,
                "naive_p": naive_p(t, freedom),
            }
            yield {"comparison": comparison, **found, **own.counts}
