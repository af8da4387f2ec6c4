"""The built-in atlas as reference clips, and the rule for using it beside the user's own."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from isophone.ingest import atlas as built_in
from isophone.ingest.atlas import Atlas, find_atlas
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row, from_rows


def atlases_table() -> pa.Table:
    def row(name: str, fingerprint: str) -> Row:
        with np.load(built_in.FOLDER / f"{name}.npz") as stored:
            languages = np.unique(stored["languages"]).tolist()
        credit = {"licence": built_in.LICENCE, "citation": built_in.CITATION}
        return {"fingerprint": fingerprint, "languages": languages, **credit}

    return from_rows(
        "fingerprint varchar, languages varchar[], licence varchar, citation varchar",
        (row(name, info.fingerprint) for name, info in built_in.atlas_encoders().items()),
    )


def atlas_of(encoder: Row) -> Atlas | None:
    """For a row of `int_encoders`."""
    return find_atlas(encoder["atlas"]) if encoder["atlas"] else None


def atlas_clips(atlas: Atlas) -> Clips:
    ids, languages, speakers = np.array([atlas.clip_ids, atlas.languages, atlas.speakers], object)
    clips = Clips(ids, languages, speakers, atlas.vectors)
    return clips[np.lexsort((clips.ids, clips.languages))]


def atlas_additions(atlas: Clips, own: Clips, studied: Sequence[str] = ()) -> Clips:
    """The atlas's clips that may join the user's.

    A recording that both have counts once, under the user's label. A language that is `studied`
    rests on the user's clips alone, since the distances reported for it must be theirs.
    """
    return atlas[~np.isin(atlas.languages, studied)].without(set(own.ids))
