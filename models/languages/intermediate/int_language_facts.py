from typing import Any

import pyarrow as pa

from isophone.warehouse.facts import COLUMNS, study_facts
from isophone.warehouse.tables import from_rows, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "asjp_doculects")
    dbt.source("raw", "glottolog")
    dbt.source("raw", "language_overrides")
    settings = settings_of(dbt.ref("int_settings"))
    facts = study_facts(session, dbt.ref("int_clips"), settings.unit, settings.word_list)
    return from_rows(COLUMNS, facts)
