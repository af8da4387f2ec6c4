from typing import Any

import pyarrow as pa

from isophone.warehouse.distances.samples import stability_table


def model(dbt: Any, session: Any) -> pa.Table:
    return stability_table(dbt.ref("int_sample_distances"))
