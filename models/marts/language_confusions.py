from typing import Any

import pyarrow as pa

from isophone.marts.placements import confusions_table


def model(dbt: Any, session: Any) -> pa.Table:
    return confusions_table(
        session,
        dbt.ref("int_encoders"),
        dbt.ref("int_study_probabilities"),
        dbt.ref("int_settings"),
    )
