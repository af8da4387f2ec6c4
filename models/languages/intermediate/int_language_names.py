from typing import Any

import pyarrow as pa

from isophone.ingest.languages.labels import fold_name
from isophone.warehouse.facts import language_facts
from isophone.warehouse.names import FAMILY, spellings_of
from isophone.warehouse.tables import from_rows, rows_of, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "asjp_doculects")
    dbt.source("raw", "glottolog")
    dbt.source("raw", "language_overrides")
    studied, unit = (
        rows_of(dbt.ref("int_language_facts")),
        settings_of(dbt.ref("int_settings")).unit,
    )
    placed = dbt.ref("int_placed_sets")
    sets = placed.select("language").distinct().fetchall()
    references = placed.select("unnest(ranking).neighbor").distinct().fetchall()
    facts = language_facts(session, {key for (key,) in sets + references})
    roles = {
        "study": studied,
        "set": [facts[key] for (key,) in sets],
        "reference": [facts[key] for (key,) in references],
    }
    return from_rows(
        "role varchar, language varchar, name varchar, precedence integer, is_family boolean, "
        "spelling varchar, folded varchar",
        (
            row
            | {"role": role, "precedence": kind, "is_family": kind == FAMILY}
            | {"spelling": text, "folded": fold_name(text)}
            for role, rows in roles.items()
            for row in rows
            for kind, text in spellings_of(row, role != "study" or unit == "language")
        ),
    )
