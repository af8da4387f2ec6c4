from typing import Any

import pyarrow as pa

from isophone.warehouse.study.atlas import atlases_table


def model(dbt: Any, session: Any) -> pa.Table:
    dbt.config(materialized="table")
    return atlases_table()
