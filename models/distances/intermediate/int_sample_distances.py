from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.spatial.distance import squareform

from isophone.analytics.arrays import cosine_distances
from isophone.analytics.distances.stability import common_pool, consensus_plan, stability_plan
from isophone.analytics.spaces.lda import Fit, Method
from isophone.analytics.spaces.selection import ranks_within, seeded_draws
from isophone.warehouse.clips import Clips, read_clips
from isophone.warehouse.pairs import speech_matrices
from isophone.warehouse.spaces import refitting_method
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of, where

# A correlation takes three other languages.
FEWEST_LANGUAGES = 4


def model(dbt: Any, session: Any) -> pa.Table:
    settings = settings_of(dbt.ref("int_settings"))
    matrices = speech_matrices(dbt.ref("int_measured_pairs"), FEWEST_LANGUAGES)
    encoders = [row for row in rows_of(dbt.ref("int_encoders")) if row["encoder"] in matrices]
    points, vectors = dbt.ref("int_used_points"), dbt.ref("int_used_vectors")

    def rows() -> Iterator[Row]:
        for encoder in encoders:
            name, method = encoder["encoder"], refitting_method(encoder, settings)
            clips = read_clips(where(vectors if method else points, encoder=name))
            clips = clips[np.isin(clips.languages, matrices[name].languages)]
            yield from (row | {"encoder": name} for row in _samples(clips, method, settings.seed))

    return from_rows(
        "encoder varchar, sample_size integer, sample integer, is_for_stability boolean, "
        "is_for_consensus boolean, languages varchar[], distances double[]",
        rows(),
    )


def _samples(clips: Clips, method: Method | None, seed: int) -> Iterator[Row]:
    """Equally many clips of each language that has enough, dealt into disjoint samples.

    Samples of one size have the same noise, which moves no correlation and no tree, so it stays.
    """
    counts = np.bincount(clips.codes)
    pool = common_pool(counts, FEWEST_LANGUAGES)
    clips = clips[counts[clips.codes] >= pool]
    ranks = ranks_within(clips.codes, seeded_draws(clips.ids, seed))
    stability, consensus = stability_plan(pool), consensus_plan(pool)
    for size in sorted(stability | consensus):
        for_stability, for_consensus = stability.get(size, 0), consensus.get(size, 0)
        for number in range(max(for_stability, for_consensus)):
            sample = clips[ranks // size == number]
            means = sample.centroids
            if method:
                means = Fit(sample.vectors, sample.codes, method).space.transform(means)
            yield {
                "sample_size": size,
                "sample": number,
                "is_for_stability": number < for_stability,
                "is_for_consensus": number < for_consensus,
                "languages": clips.names,
                "distances": squareform(cosine_distances(means, means), checks=False),
            }
