from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from isophone.place.inputs import read_inputs
from isophone.place.placing import PARTS, SET_COLUMNS, Placer
from isophone.warehouse.tables import Row, from_rows, rows_of

DONORS = "clip_id varchar, distance double"


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "acoustics")
    dbt.source("raw", "asjp_doculects")
    dbt.source("raw", "asjp_forms")
    dbt.source("raw", "clips")
    dbt.source("raw", "corpora")
    dbt.source("raw", "embeddings")
    dbt.source("raw", "encoder_labels")
    dbt.source("raw", "failures")
    dbt.source("raw", "glottolog")
    dbt.source("raw", "language_overrides")
    dbt.source("raw", "measures")
    dbt.source("raw", "speakers")
    has_sets = len(dbt.ref("stg_clips").filter("role = 'query'").limit(1))
    encoders = rows_of(dbt.ref("int_encoders")) if has_sets else []

    def rows() -> Iterator[Row]:
        for placer in (Placer(read_inputs(session, encoder)) for encoder in encoders):
            for name in placer.inputs.sets.names:
                found = placer.place(name, with_map=True)
                yield found.about | vars(found) | {"donors": placer.donors(name)}

    lists = ", ".join(
        f"{name} struct({own})[]" for name, own in (PARTS | {"donors": DONORS}).items()
    )
    return from_rows(f"{SET_COLUMNS}, {lists}", rows())
