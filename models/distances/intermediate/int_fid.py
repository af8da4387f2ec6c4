from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.distances.frechet import common_sample_size, frechet_matrix
from isophone.warehouse.clips import clips_by_encoder
from isophone.warehouse.fid import fid_floor, fid_sample
from isophone.warehouse.tables import Row, from_columns, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    settings, vectors = settings_of(dbt.ref("int_settings")), dbt.ref("int_study_vectors")

    def parts() -> Iterator[Row]:
        for encoder, clips in clips_by_encoder(vectors):
            counts = np.bincount(clips.codes)
            is_enough = counts >= (settings.min_clips or 0)
            if not (
                size := common_sample_size(counts[is_enough].tolist(), settings.fid_sample_size)
            ):
                continue
            names = np.array(clips.names, object)[is_enough & (counts >= size)]
            samples = [fid_sample(clips.of(name), size, settings.seed) for name in names]
            # A language is paired with itself too, for its floor.
            floors = [fid_floor(clips.of(name), size, settings.seed) for name in names]
            a, b = np.triu_indices(len(names))
            scores = (frechet_matrix(samples) + np.diag(floors))[a, b]
            pairs = {"language_a": names[a], "language_b": names[b], "fid": scores}
            yield pairs | {"encoder": encoder, "sample_size": size}

    return from_columns(
        "encoder varchar, language_a varchar, language_b varchar, fid double, sample_size integer",
        parts(),
    )
