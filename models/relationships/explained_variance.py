from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.relationships.controls import variance_shares
from isophone.warehouse.controls import (
    FEWEST_LANGUAGES,
    Measures,
    measures_by_encoder,
)
from isophone.warehouse.tables import Row, from_rows


def model(dbt: Any, session: Any) -> pa.Table:
    speech, pairs = dbt.ref("int_measured_pairs"), dbt.ref("int_measure_pairs")
    comparable = dbt.ref("int_comparable_pairs")
    facts, samples = dbt.ref("int_language_facts"), dbt.ref("language_samples")
    return from_rows(
        "encoder varchar, measure varchar, share double, share_alone double, n_languages integer, "
        "n_pairs integer",
        (
            {"encoder": encoder, **row}
            for encoder, measures in measures_by_encoder(speech, comparable, pairs, facts, samples)
            for row in _shares(measures)
        ),
    )


def _shares(measures: Measures) -> Iterator[Row]:
    names = measures.with_enough_pairs(list(measures.others), [])
    rows = measures.having(*names)
    if (size := measures.size(rows))["n_languages"] < FEWEST_LANGUAGES:
        return
    columns = {n: own for n in names if np.ptp(own := measures.others[n][rows]) > 0}
    if not (columns and np.ptp(measures.speech[rows]) > 0):
        return
    alone, own, total = variance_shares(
        measures.speech[rows], np.column_stack(list(columns.values()))
    )
    for name, share, share_alone in zip(columns, own, alone, strict=True):
        yield {"measure": name, "share": share, "share_alone": share_alone, **size}
    yield {"measure": "shared", "share": total - own.sum(), **size}
    yield {"measure": "unexplained", "share": 1 - total, **size}
