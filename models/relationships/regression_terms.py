from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Floats
from isophone.analytics.relationships.regression import Design, naive_p
from isophone.warehouse.correlations import (
    Pairs,
)
from isophone.warehouse.pairs import pairs_by_encoder
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, from_rows, settings_of

TERMS = ("geography", "lexicon", "interaction")


def model(dbt: Any, session: Any) -> pa.Table:
    pairs, settings = dbt.ref("int_comparable_pairs"), dbt.ref("int_settings")
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, term varchar, permutation_p double, model_permutation_p double, "
        "coefficient double, standard_error double, t_value double, naive_p double, "
        "adjusted_r_squared double, n_languages integer, n_pairs integer, n_permutations integer",
        (
            {"encoder": encoder, **row, "n_permutations": recipe.n_permutations}
            for encoder, rows in pairs_by_encoder(pairs)
            for row in _regression_terms(Pairs(rows), recipe)
        ),
    )


def _regression_terms(pairs: Pairs, settings: Settings) -> Iterator[Row]:
    pairs = pairs.having(*pairs.references)
    speech, geo, lex = pairs.measures()
    regression = Design(geo, lex).fit(speech)
    if regression is None:
        return
    test = pairs.test(settings)

    def permutation_p(tested: Floats, *controls: Floats) -> float | None:
        result = test.run(speech, tested, *controls)
        return result[1] if result else None

    predictors = [geo, lex, geo * lex]
    model_p = permutation_p(np.column_stack(predictors))
    p_values = {
        term: permutation_p(predictors[index], *predictors[:index], *predictors[index + 1 :])
        for index, term in enumerate(TERMS)
    }
    for term, coefficient, error in zip(
        ("intercept", *TERMS), regression.coefficients, regression.standard_errors, strict=True
    ):
        yield {
            "term": term,
            "permutation_p": p_values.get(term),
            "model_permutation_p": model_p,
            "coefficient": coefficient,
            "standard_error": error,
            "t_value": coefficient / error,
            "naive_p": naive_p(coefficient / error, regression.freedom),
            "adjusted_r_squared": regression.adjusted_r_squared,
            **pairs.counts,
        }
