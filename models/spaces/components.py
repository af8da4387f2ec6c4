from typing import Any

import pyarrow as pa

from isophone.warehouse.spaces.coordinates import components_table


def model(dbt: Any, session: Any) -> pa.Table:
    return components_table(
        dbt.ref("int_used_vectors"),
        dbt.ref("int_encoders"),
        dbt.ref("int_settings"),
        dbt.ref("int_spaces"),
    )
