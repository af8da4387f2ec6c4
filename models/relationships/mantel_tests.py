from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.correlations import mantel_table


def model(dbt: Any, session: Any) -> pa.Table:
    return mantel_table(
        dbt.ref("int_comparable_pairs"), dbt.ref("int_language_facts"), dbt.ref("int_settings")
    )
