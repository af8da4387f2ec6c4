import json
from typing import Any

import pyarrow as pa

from isophone.warehouse.choices import settings_table
from isophone.warehouse.tables import rows_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "clips")
    dbt.source("raw", "corpora")
    dbt.source("raw", "encoders")
    dbt.source("raw", "speakers")
    (row,) = rows_of(dbt.ref("stg_given_settings"))
    return settings_table(session, json.loads(row["given"]))
