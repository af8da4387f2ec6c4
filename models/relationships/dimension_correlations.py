from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.correlations import dimensions_table


def model(dbt: Any, session: Any) -> pa.Table:
    return dimensions_table(
        dbt.ref("int_comparable_pairs"), dbt.ref("language_coordinates"), dbt.ref("int_estimates")
    )
