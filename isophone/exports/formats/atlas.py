"""The reference languages as an atlas, for others to place recordings against with no audio."""

from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, notify
from isophone.base.sql import scalar
from isophone.exports.request import Request
from isophone.ingest.atlases.file import write_atlas
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.ingest.store.atlases import stored_atlas
from isophone.ingest.store.default_encoder import encoders_in_use
from isophone.ingest.store.sources import BUILT_IN_ATLAS

HAS_OWN_VOICES = """
    select 1 from raw.clips inner join raw.corpora using (role, corpus)
    where role = 'reference' and corpus != ? and not is_for_placing
"""


def write(request: Request) -> list[Path]:
    con = request.con
    if scalar(con, HAS_OWN_VOICES, [BUILT_IN_ATLAS]) and not request.include_private:
        raise IsophoneError(
            "An atlas holds a vector for every clip, and a vector can identify a voice. If the "
            "speakers agree, or the recordings are published, add --include-private."
        )
    atlas = stored_atlas(con, request.encoder or [*encoders_in_use(con), DEFAULT_ENCODER][0])
    path = request.file("atlas.parquet")
    write_atlas(atlas, path)
    notify(
        f"Wrote the {atlas.info.name} vectors of {counted(len(atlas.clips), 'clip')} in "
        f"{counted(len(atlas.clips['language'].unique()), 'language')}, with no audio, path or "
        "speaker id."
    )
    return [path]
