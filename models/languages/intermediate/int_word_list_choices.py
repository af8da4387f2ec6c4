from typing import Any

import pyarrow as pa

from isophone.warehouse.languages.word_lists import word_list_choices_table


def model(dbt: Any, session: Any) -> pa.Table:
    return word_list_choices_table(
        dbt.ref("int_language_identities"), dbt.ref("stg_asjp_doculects"), dbt.ref("stg_glottolog")
    )
