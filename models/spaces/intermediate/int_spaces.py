from typing import Any

import pyarrow as pa

from isophone.warehouse.spaces.studies import spaces_table


def model(dbt: Any, session: Any) -> pa.Table:
    return spaces_table(
        dbt.ref("int_used_vectors"), dbt.ref("int_encoders"), dbt.ref("int_settings")
    )
