from typing import Any

import pyarrow as pa

from isophone.warehouse.trees.networks import networks_table


def model(dbt: Any, session: Any) -> pa.Table:
    return networks_table(dbt.ref("int_speech_distances"))
