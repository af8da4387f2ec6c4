"""The 54 Common Voice languages of the built-in atlas: one kind of recording, known speakers."""

from pathlib import Path
from tempfile import TemporaryDirectory

from isophone import Warehouse
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import Atlas, write_atlas
from isophone.warehouse.study.atlas import atlas_clips
from isophone.warehouse.study.clips import Clips

ENCODER = "whisper-base"  # its atlas has all 2,681 sentences


def common_voice_atlas() -> Atlas:
    atlas = atlas_named(ENCODER)
    return atlas.only(atlas.clips["corpus"].to_numpy() == "common_voice")


def real_clips() -> Clips:
    atlas = common_voice_atlas()
    return atlas_clips(atlas, atlas.vectors["decoder"])


def ingest_common_voice(warehouse: Warehouse) -> None:
    with TemporaryDirectory() as folder:
        write_atlas(common_voice_atlas(), file := Path(folder, "common_voice.parquet"))
        warehouse.ingest_atlas(file=file)
