from typing import Any

import pyarrow as pa

from isophone.warehouse.relationships.encoder_agreement import encoder_agreement_table


def model(dbt: Any, session: Any) -> pa.Table:
    return encoder_agreement_table(dbt.ref("int_speech_distances"), dbt.ref("int_settings"))
