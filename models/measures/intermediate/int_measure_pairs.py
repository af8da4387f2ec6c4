from typing import Any

import pyarrow as pa

from isophone.warehouse.measures.pairs import measure_pairs_table


def model(dbt: Any, session: Any) -> pa.Table:
    return measure_pairs_table(
        dbt.ref("int_language_facts"),
        dbt.ref("int_language_acoustics"),
        dbt.ref("int_encoders"),
        dbt.ref("int_reference_distances"),
        dbt.ref("int_measures"),
        dbt.ref("int_settings"),
    )
