from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from isophone.place.confusions import COLUMNS, Confusions
from isophone.warehouse.clips import read_clips
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of, where


def model(dbt: Any, session: Any) -> pa.Table:
    # These are read through `session`.
    dbt.source("raw", "asjp_doculects")
    dbt.source("raw", "clips")
    dbt.source("raw", "glottolog")
    dbt.source("raw", "encoder_labels")
    dbt.source("raw", "language_overrides")
    dbt.source("raw", "predictions")
    unit, sets = settings_of(dbt.ref("int_settings")).unit, dbt.ref("placed_sets")
    predictions = dbt.ref("stg_predictions").select("encoder, clip_id, probabilities as vector")
    studied = dbt.ref("int_clips").filter("is_in_study").join(predictions, "encoder, clip_id")
    encoders = rows_of(
        dbt.ref("int_encoders").join(predictions, "encoder", "semi").order("encoder")
    )

    def rows() -> Iterator[Row]:
        for encoder in encoders:
            name, confusions = encoder["encoder"], Confusions(session, encoder)
            yield from confusions.rows("reference", read_clips(where(studied, encoder=name)), unit)
            yield from confusions.of_sets(
                [row["language"] for row in rows_of(where(sets, encoder=name))]
            )

    return from_rows(COLUMNS, rows())
