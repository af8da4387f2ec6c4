"""The 54 Common Voice languages of the built-in atlas: one kind of recording, known speakers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import pyarrow as pa

from isophone import Warehouse
from isophone.ingest.atlases import built_in
from isophone.ingest.atlases.file import CLIP_COLUMNS, Atlas, write_atlas
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.atlas import BuiltInAtlas, atlas_clips, shared_atlas, vector_choices
from isophone.warehouse.clips import Clips
from isophone.warehouse.spaces import atlas_space

sys.path.append(str(Path(__file__).parents[1] / "scripts/atlas"))
import calibrate

ENCODER = "whisper-base"  # the tests use its shorter vectors


def common_voice_atlas(encoder: str = ENCODER) -> Atlas:
    atlas = built_in.atlas_named(encoder)
    return atlas.only(atlas.clips["corpus"].to_numpy() == "common_voice")


def real_clips(encoder: str = ENCODER) -> Clips:
    atlas = common_voice_atlas(encoder)
    return atlas_clips(atlas, np.hstack(list(atlas.vectors.values())))


def ingest_as_atlas(warehouse: Warehouse, atlas: Atlas, place_only: bool = False) -> None:
    with TemporaryDirectory() as folder:
        write_atlas(atlas, file := Path(folder, "common_voice.parquet"))
        warehouse.ingest_atlas(file=file, place_only=place_only)


def ingest_common_voice(warehouse: Warehouse, encoder: str = ENCODER) -> None:
    ingest_as_atlas(warehouse, common_voice_atlas(encoder))


def ingest_clips(warehouse: Warehouse, clips: Clips, encoder: str = DEFAULT_ENCODER) -> None:
    """Any vectors, as if the encoder had made them."""
    real = built_in.atlas_named(encoder)
    rows = [
        {"clip_id": clip, "language": language, "speaker": speaker, "duration_s": seconds}
        | {"corpus": "made up", "preparation": "joined" if is_joined else "whole"}
        | {"spans": [{"source_id": clip}]}
        for clip, language, speaker, seconds, is_joined in zip(
            clips.ids,
            clips.languages,
            clips.speakers,
            np.nan_to_num(clips.seconds, nan=10),
            clips.is_joined,
            strict=True,
        )
    ]
    vectors = dict(zip(real.vectors, np.hsplit(clips.vectors, len(real.vectors)), strict=True))
    guesses = real.probabilities[np.zeros(len(clips), int)]
    ingest_as_atlas(
        warehouse, Atlas(real.info, [], pa.Table.from_pylist(rows, CLIP_COLUMNS), vectors, guesses)
    )


def default_atlas(encoder: str = DEFAULT_ENCODER) -> BuiltInAtlas:
    return BuiltInAtlas(encoder, vector_choices(built_in.atlas_named(encoder).vectors)[-1])


def vectors_at(points: Clips, encoder: str = DEFAULT_ENCODER) -> Clips:
    """Clips that have these coordinates in the built-in space."""
    space = atlas_space(default_atlas(encoder)).space
    return replace(points, vectors=space.centre + points.vectors @ np.linalg.pinv(space.axes))


@contextmanager
def atlas_without(encoder: str, is_left_out: np.ndarray) -> Iterator[None]:
    """isophone as it would have shipped without some of the atlas's clips.

    The space is fitted again by the script that fits the real one. The verdicts stay as they are.
    """
    whole, material = built_in.atlas_named(encoder), calibrate.Material(default_atlas(encoder))
    rest, entry = whole.only(~is_left_out), built_in.calibration()["spaces"][encoder]
    kept = np.isin(material.clips.ids, rest.clips["clip_id"].to_pylist())
    caches: list[Any] = [built_in.atlas_named, built_in.atlas_encoders, built_in.calibration]
    caches += [shared_atlas, atlas_space]
    with TemporaryDirectory() as folder, patch.object(built_in, "FOLDER", Path(folder)):
        calibrate.write_calibration({encoder: entry | calibrate.write_space(material, kept)})
        write_atlas(rest, built_in.atlas_file(encoder), np.float16)
        try:
            [cache.cache_clear() for cache in caches]
            yield
        finally:
            [cache.cache_clear() for cache in caches]
