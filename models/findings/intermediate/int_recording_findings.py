from typing import Any

import pyarrow as pa
from more_itertools import map_reduce

from isophone.warehouse.recording import recording_faults
from isophone.warehouse.tables import from_rows, rows_of


def model(dbt: Any, session: Any) -> pa.Table:
    by_encoder = map_reduce(rows_of(dbt.ref("language_acoustics")), lambda row: row["encoder"])
    return from_rows(
        "encoder varchar, language varchar, finding varchar, value double, detail varchar",
        (
            own | fault
            for rows in by_encoder.values()
            for own in rows
            for fault in recording_faults(own, [other for other in rows if other is not own])
        ),
    )
