from typing import Any

import pyarrow as pa

from isophone.warehouse.encoders import encoder_rows
from isophone.warehouse.tables import from_rows, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "clips")
    dbt.source("raw", "corpora")
    dbt.source("raw", "embeddings")
    dbt.source("raw", "encoders")
    return from_rows(
        "encoder varchar, fingerprint varchar, checkpoint varchar, vector_names varchar[], "
        "licence varchar, citation varchar, atlas varchar, default_vector varchar, "
        "vector_name varchar, is_default boolean",
        encoder_rows(session, settings_of(dbt.ref("int_settings"))),
    )
