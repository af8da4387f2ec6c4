from typing import Any

import pyarrow as pa

from isophone.warehouse.placement.placing import placed_sets_table


def model(dbt: Any, session: Any) -> pa.Table:
    return placed_sets_table(
        dbt.ref("int_sets_to_place"),
        dbt.ref("int_measures"),
        dbt.ref("int_encoders"),
        dbt.ref("int_placement_vectors"),
        dbt.ref("stg_encoder_labels"),
        dbt.ref("int_placement_neighbors"),
    )
