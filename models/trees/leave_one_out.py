from typing import Any

import pyarrow as pa

from isophone.warehouse.trees.leaving_out import leave_one_out_table


def model(dbt: Any, session: Any) -> pa.Table:
    return leave_one_out_table(
        dbt.ref("int_speech_distances"),
        dbt.ref("int_used_vectors"),
        dbt.ref("int_encoders"),
        dbt.ref("int_settings"),
    )
