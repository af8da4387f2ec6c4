from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.controls import controlled_table


def model(dbt: Any, session: Any) -> pa.Table:
    return controlled_table(
        dbt.ref("int_speech_distances"),
        dbt.ref("int_measure_pairs"),
        dbt.ref("int_language_facts"),
        dbt.ref("language_samples"),
        dbt.ref("int_settings"),
    )
