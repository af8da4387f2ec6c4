"""An encoder's built-in atlas as clips, and the rule for using it beside the user's own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.atlases.file import Atlas
from isophone.warehouse.clips import Clips, texts
from isophone.warehouse.tables import Row

BOTH = "both"  # the name for an encoder's two vectors, end to end


@dataclass(frozen=True)
class BuiltInAtlas:
    """For one choice of vector."""

    encoder: str
    vector: str

    @property
    def file(self) -> Atlas:
        return atlas_named(self.encoder)

    @cached_property
    def clips(self) -> Clips:
        return atlas_clips(self.file, self.chosen(self.file.vectors))

    def chosen(self, matrices: Mapping[str, Floats]) -> Floats:
        return np.hstack(list(matrices.values())) if self.vector == BOTH else matrices[self.vector]


shared_atlas = cache(BuiltInAtlas)  # so that every model of a build finds its clips ready


def vector_choices(names: Collection[str]) -> list[str]:
    """The last is the default."""
    return [*names, *([BOTH] if len(names) == 2 else [])]


def atlas_of(encoder: Row, vector: str) -> BuiltInAtlas | None:
    """For a row of `int_encoders`. There is none for a vector that the atlas lacks."""
    if encoder["atlas"] and vector in vector_choices(atlas_named(encoder["atlas"]).vectors):
        return shared_atlas(encoder["atlas"], vector)
    return None


def atlas_clips(atlas: Atlas, vectors: Floats) -> Clips:
    ids, languages, speakers = (texts(atlas.clips[n]) for n in ("clip_id", "language", "speaker"))
    is_joined = texts(atlas.clips["preparation"]) == "joined"
    clips = Clips(
        ids, languages, speakers, vectors, atlas.clips["duration_s"].to_numpy(), is_joined
    )
    return clips[np.lexsort((clips.ids, clips.languages))]


def with_atlas(own: Clips, atlas: Clips) -> Clips:
    """A recording that both have counts once, under the user's label."""
    return own + atlas.without(set(own.ids))
