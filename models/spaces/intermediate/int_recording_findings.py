from typing import Any

import pyarrow as pa

from isophone.warehouse.study.recording import recording_findings_table


def model(dbt: Any, session: Any) -> pa.Table:
    return recording_findings_table(dbt.ref("int_language_acoustics"))
