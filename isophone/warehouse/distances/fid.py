"""The samples of a language's clips that FID is measured on."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.distances.frechet import common_sample_size, speaker_disjoint_samples
from isophone.warehouse.settings import Settings
from isophone.warehouse.study.clips import Clips, clips_by_encoder
from isophone.warehouse.tables import Row, from_rows, settings_of


def fid_sample(clips: Clips, size: int, seed: int) -> Clips:
    return clips.shuffled(seed)[np.arange(size)]


def floor_samples(clips: Clips, size: int, seed: int) -> list[Clips]:
    """Two samples with no speaker in common, or none."""
    known, speakers = clips.shuffled(seed).known_speakers()
    return [known[rows] for rows in speaker_disjoint_samples(speakers, size)]


def fid_samples_table(vectors: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, language varchar, use varchar, position integer, clip_id varchar",
        (
            {"encoder": encoder, **row}
            for encoder, clips in clips_by_encoder(
                vectors.select("encoder, clip_id, language, person")
            )
            for row in _samples(clips, recipe)
        ),
    )


def _samples(clips: Clips, settings: Settings) -> Iterator[Row]:
    counts = dict(zip(clips.names, np.bincount(clips.codes).tolist(), strict=True))
    counts = {name: count for name, count in counts.items() if count >= (settings.min_clips or 0)}
    size = common_sample_size(list(counts.values()), settings.fid_sample_size)
    if size is None:
        return
    for name in (name for name, count in counts.items() if count >= size):
        drawn = clips.of(name), size, settings.seed
        samples = [fid_sample(*drawn), *floor_samples(*drawn)]
        for use, sample in zip(("pairs", "floor 1", "floor 2"), samples, strict=False):
            for position, clip_id in enumerate(sample.ids):
                yield {"language": name, "use": use, "position": position, "clip_id": clip_id}
