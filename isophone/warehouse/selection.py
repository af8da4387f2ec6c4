"""Which clips stand for each language or placed set, and what each clip sounds like."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isophone.analytics.arrays import Floats, Mask, rows_by_group, unit_rows
from isophone.analytics.spaces.selection import ranks_within, seeded_draws
from isophone.analytics.spaces.strays import find_strays, likeness_to
from isophone.warehouse.atlas import BuiltInAtlas
from isophone.warehouse.clips import Clips, Texts
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces import CalibratedSpace, space_for

USED, OUTLIER = "used", "outlier"


class Neighbors(NamedTuple):
    """Columns of `clip_neighbors`, in the order of the clips."""

    neighbor: Texts
    distance: Floats
    own_distance: Floats


@dataclass(frozen=True)
class Selection:
    points: Clips  # with coordinates for vectors
    is_stray: Mask
    status: Texts

    @classmethod
    def of(cls, clips: Clips, space: CalibratedSpace, settings: Settings) -> "Selection":
        points, is_stray = space.locate(clips), np.zeros(len(clips), bool)
        by_chance = space.tuned["least_deviations"] * np.sqrt(space.noise.axis_share)
        for rows in rows_by_group(clips.codes):
            labels = clips.seconds[rows], clips.speaker_codes[rows]
            is_stray[rows] = find_strays(
                points.vectors[rows], *labels, space.tuned["most_lost"], by_chance
            )
        return cls(points, is_stray, status_of(clips, is_stray, settings))

    @property
    def is_used(self) -> Mask:
        return self.status == USED

    @cached_property
    def used(self) -> Clips:
        return self.points[self.is_used]

    def neighbors(self, others: Clips | None = None) -> Neighbors:
        """Each clip's nearest language, of these or `others`. Its own is taken without it."""
        clips, known = self.points, [one for one in (self.used, others) if one]
        names = np.array([name for one in known for name in one.names], object)
        found = Neighbors(np.full(len(clips), None), *np.full((2, len(clips)), np.nan))
        if len(names) < 2:
            return found
        directions = unit_rows(np.vstack([one.centroids for one in known])).astype(np.float32)
        for code, rows in enumerate(rows_by_group(clips.codes)):
            own = unit_rows(clips.vectors[rows])
            likenesses = own @ directions.T
            at_home = likeness_to(own, self.is_used[rows].astype(float))
            found.own_distance[rows] = np.clip(1 - at_home, 0, 2)
            likenesses[:, code] = np.where(self.is_stray[rows], -np.inf, at_home)
            found.neighbor[rows] = names[likenesses.argmax(axis=1)]
            found.distance[rows] = np.clip(1 - likenesses.max(axis=1), 0, 2)
        return found


def status_of(clips: Clips, is_outlier: Mask, settings: Settings) -> Texts:
    turn = ranks_within(clips.codes, is_outlier, seeded_draws(clips.ids, settings.seed))
    return np.select([is_outlier, turn >= settings.max_clips], [OUTLIER, "over the cap"], USED)


def space_without_strays(
    clips: Clips, atlas: BuiltInAtlas | None, settings: Settings
) -> CalibratedSpace:
    """Mislabelled clips would whiten away the very differences between the languages, so a study's
    own space is fitted again without those that it shows. It takes `max_clips` of each at most."""
    if atlas and settings.use_atlas:
        return space_for(clips, atlas, settings)
    clips = clips[status_of(clips, np.zeros(len(clips), bool), settings) == USED]
    space = space_for(clips, atlas, settings)
    is_stray = Selection.of(clips, space, settings).is_stray
    return space_for(clips[~is_stray], atlas, settings) if is_stray.any() else space


def strangers(space: CalibratedSpace, own: Clips, unit: str) -> Clips | None:
    """The atlas's other languages, which a clip of a study may be said to sound like."""
    if not space.uses_atlas:
        return None
    atlas = space.fitted.without(set(own.ids))
    is_namesake = np.isin(atlas.languages, own.names)
    if unit == "language":
        return atlas[~is_namesake]
    # A village called cat is not Catalan, so both stay, under different names.
    names = np.where(is_namesake, atlas.languages + " (atlas)", atlas.languages)
    return replace(atlas, languages=names)
