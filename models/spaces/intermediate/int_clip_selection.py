from typing import Any

import pyarrow as pa

from isophone.warehouse.spaces.studies import selection_table


def model(dbt: Any, session: Any) -> pa.Table:
    return selection_table(
        dbt.ref("int_study_vectors"), dbt.ref("int_encoders"), dbt.ref("int_settings")
    )
