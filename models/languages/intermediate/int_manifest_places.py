from typing import Any

import pyarrow as pa

from isophone.warehouse.languages.places import places_table


def model(dbt: Any, session: Any) -> pa.Table:
    return places_table(dbt.ref("int_clips"))
