from typing import Any

import pyarrow as pa

from isophone.warehouse.trees.trees import agreement_table


def model(dbt: Any, session: Any) -> pa.Table:
    return agreement_table(
        dbt.ref("int_tree_nodes"), dbt.ref("int_language_facts"), dbt.ref("int_settings")
    )
