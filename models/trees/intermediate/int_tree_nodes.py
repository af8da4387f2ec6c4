from typing import Any

import pyarrow as pa

from isophone.warehouse.trees.trees import nodes_table


def model(dbt: Any, session: Any) -> pa.Table:
    return nodes_table(
        dbt.ref("int_speech_distances"),
        dbt.ref("int_language_facts"),
        dbt.ref("int_sample_distances"),
        dbt.ref("int_used_vectors"),
        dbt.ref("int_encoders"),
        dbt.ref("int_settings"),
        dbt.ref("int_spaces"),
    )
