"""FID between languages, and the samples of their clips that it is measured on."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.distances.frechet import (
    common_sample_size,
    frechet_distance,
    frechet_matrix,
    speaker_disjoint_samples,
)
from isophone.warehouse.settings import Settings
from isophone.warehouse.study.clips import Clips, clips_by_encoder
from isophone.warehouse.tables import Row, from_columns, settings_of


def fid_sample(clips: Clips, size: int, seed: int) -> Clips:
    return clips.shuffled(seed)[np.arange(size)]


def floor_samples(clips: Clips, size: int, seed: int) -> list[Clips]:
    """Two samples with no speaker in common, or none."""
    known, speakers = clips.shuffled(seed).known_speakers()
    return [known[rows] for rows in speaker_disjoint_samples(speakers, size)]


def fid_table(vectors: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    return from_columns(
        "encoder varchar, language_a varchar, language_b varchar, fid double, sample_size integer",
        (
            {"encoder": np.full(len(columns["fid"]), encoder, object), **columns}
            for encoder, clips in clips_by_encoder(vectors)
            if (columns := _scores(clips, recipe))
        ),
    )


def _scores(clips: Clips, settings: Settings) -> Row | None:
    """A language is paired with itself too, for its floor."""
    counts = dict(zip(clips.names, np.bincount(clips.codes).tolist(), strict=True))
    counts = {name: count for name, count in counts.items() if count >= (settings.min_clips or 0)}
    size = common_sample_size(list(counts.values()), settings.fid_sample_size)
    if size is None:
        return None
    names = np.array([name for name, count in counts.items() if count >= size], object)
    samples, floors = [], []
    for own in map(clips.of, names):
        samples.append(fid_sample(own, size, settings.seed).vectors)
        halves = [half.vectors for half in floor_samples(own, size, settings.seed)]
        floors.append(frechet_distance(*halves) if halves else np.nan)
    a, b = np.triu_indices(len(names))
    scores = (frechet_matrix(samples) + np.diag(floors))[a, b]
    sizes = np.full(len(scores), size)
    return {"language_a": names[a], "language_b": names[b], "fid": scores, "sample_size": sizes}
