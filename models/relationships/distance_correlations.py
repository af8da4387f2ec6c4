from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.correlations import correlations_table


def model(dbt: Any, session: Any) -> pa.Table:
    return correlations_table(
        dbt.ref("int_comparable_pairs"), dbt.ref("int_language_facts"), dbt.ref("int_settings")
    )
