from typing import Any

import pyarrow as pa

from isophone.analytics.distances.stability import profile_correlations
from isophone.warehouse.pairs import read_samples
from isophone.warehouse.tables import from_rows


def model(dbt: Any, session: Any) -> pa.Table:
    samples = dbt.ref("int_sample_distances").filter("is_for_stability")
    return from_rows(
        "encoder varchar, language varchar, sample_size integer, correlation double, "
        "n_samples integer, n_languages integer",
        (
            {
                "encoder": own.encoder,
                "language": language,
                "correlation": r,
                "sample_size": own.size,
                "n_samples": len(own.matrices),
                "n_languages": len(own.languages),
            }
            for own in read_samples(samples)
            for language, r in zip(own.languages, profile_correlations(own.matrices), strict=True)
        ),
    )
