from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.correlations import regression_table


def model(dbt: Any, session: Any) -> pa.Table:
    return regression_table(dbt.ref("int_comparable_pairs"), dbt.ref("int_settings"))
