from typing import Any

import pyarrow as pa

from isophone.analytics.arrays import Floats
from isophone.analytics.relationships.regression import pearson
from isophone.warehouse.correlations import CORRELATIONS, correlating, groups_of, known
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    pairs, settings = dbt.ref("int_comparable_pairs"), dbt.ref("int_settings")
    facts = dbt.ref("int_language_facts")
    return from_rows(
        "encoder varchar, language_group varchar, n_languages integer, n_pairs integer, "
        f"{CORRELATIONS}, geo_lex double",
        (
            {**key, **chosen.counts, **_correlations(*chosen.measures())}
            for key, chosen in groups_of(pairs, rows_of(facts), settings_of(settings))
        ),
    )


def _correlations(speech: Floats, geo: Floats, lex: Floats) -> Row:
    return correlating(geo, lex)(speech) | {"geo_lex": pearson(*known(geo, lex))}
