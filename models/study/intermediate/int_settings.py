from typing import Any

import pyarrow as pa

from isophone.warehouse.study.choices import settings_table


def model(dbt: Any, session: Any) -> pa.Table:
    return settings_table(dbt.ref("stg_given_settings"), dbt.ref("int_setting_choices"))
