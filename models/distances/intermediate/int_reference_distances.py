from typing import Any

import pyarrow as pa

from isophone.warehouse.lexicon import SIDES, lexical_distances
from isophone.warehouse.tables import settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "asjp_doculects")
    dbt.source("raw", "asjp_forms")
    keep_loans = settings_of(dbt.ref("int_settings")).keep_loans
    pairs = lexical_distances(session, dbt.ref("int_language_pairs").to_arrow_table(), keep_loans)
    names = {"ldnd": "lexical_ldnd", "n_concepts": "n_shared_concepts"}
    return pairs.drop_columns(list(SIDES)).rename_columns(names)
