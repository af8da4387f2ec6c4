from typing import Any

import pyarrow as pa

from isophone.warehouse.distances.fid import fid_table


def model(dbt: Any, session: Any) -> pa.Table:
    return fid_table(dbt.ref("int_study_vectors"), dbt.ref("int_settings"))
