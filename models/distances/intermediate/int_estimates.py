from typing import Any

import pyarrow as pa

from isophone.warehouse.distances.estimates import estimates_table


def model(dbt: Any, session: Any) -> pa.Table:
    return estimates_table(
        dbt.ref("int_used_vectors"),
        dbt.ref("int_encoders"),
        dbt.ref("int_settings"),
        dbt.ref("int_spaces"),
    )
