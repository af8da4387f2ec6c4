"""FID between every two languages, and of each against itself."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.frechet import common_sample_size, frechet_distance
from isophone.clips import Clips, clips_by_encoder
from isophone.fitting import fid_floor, fid_sample
from isophone.marts.tables import Row, from_rows, settings_of
from isophone.settings import Settings


def fid_table(vectors: Relation, settings: Relation) -> pa.Table:
    """Pairs with language_a < language_b. Where the two are equal, the row is the floor."""
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, language_a varchar, language_b varchar, fid double, sample_size integer",
        (
            {"encoder": encoder, **row}
            for encoder, clips in clips_by_encoder(vectors)
            for row in _scores(clips, recipe)
        ),
    )


def _scores(clips: Clips, settings: Settings) -> Iterator[Row]:
    counts = dict(zip(clips.names, np.bincount(clips.codes).tolist(), strict=True))
    counts = {name: count for name, count in counts.items() if count >= settings.min_clips}
    size = common_sample_size(list(counts.values()), settings.fid_sample_size)
    if size is None:
        return
    samples = {}
    for name in (name for name, count in counts.items() if count >= size):
        own = clips.of(name)
        samples[name] = fid_sample(own, size, settings.seed)
        floor = fid_floor(own, size, settings.seed)
        yield {"language_a": name, "language_b": name, "fid": floor, "sample_size": size}
    for a, b in combinations(samples, 2):
        fid = frechet_distance(samples[a], samples[b])
        yield {"language_a": a, "language_b": b, "fid": fid, "sample_size": size}
