from typing import Any

import pyarrow as pa

from isophone.warehouse.distances.samples import samples_table


def model(dbt: Any, session: Any) -> pa.Table:
    return samples_table(
        dbt.ref("int_speech_distances"),
        dbt.ref("int_used_vectors"),
        dbt.ref("int_encoders"),
        dbt.ref("int_settings"),
    )
