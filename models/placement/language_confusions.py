from typing import Any

import pyarrow as pa

from isophone.warehouse.placement.confusions import confusions_table


def model(dbt: Any, session: Any) -> pa.Table:
    return confusions_table(
        dbt.ref("int_sets_to_place"),
        dbt.ref("int_encoders"),
        dbt.ref("int_placement_probabilities"),
        dbt.ref("stg_encoder_labels"),
        dbt.ref("int_placement_languages"),
        dbt.ref("int_study_probabilities"),
        dbt.ref("int_settings"),
    )
