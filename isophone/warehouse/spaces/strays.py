"""What each clip sounds like, and whether it belongs with the others of its label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isophone.analytics.arrays import Floats, Mask, cosine_distances, rows_by_group
from isophone.analytics.spaces.lda import Space
from isophone.analytics.spaces.strays import find_strays
from isophone.warehouse.study.clips import Clips, Texts


class Neighbors(NamedTuple):
    """The columns of `clip_neighbors`, in the order of the clips."""

    neighbor: Texts
    distance: Floats
    is_stray: Mask

    @classmethod
    def unknown(cls, n_clips: int) -> "Neighbors":
        return cls(np.full(n_clips, None), np.full(n_clips, np.nan), np.zeros(n_clips, bool))


def neighbors_of_set(clips: Clips, space: Space, references: Clips) -> Neighbors:
    points, centroids = space.transform(clips.vectors), space.transform(references.centroids)
    is_stray = find_strays(points, clips.seconds, centroids).is_stray
    return Neighbors(*_nearest(points, references.names, centroids), is_stray)


def neighbors_of_references(clips: Clips, space: Space, strangers: Clips | None) -> Neighbors:
    """A clip may be nearest to its own language, which is then taken without it.

    `strangers` are further languages that a clip may be said to sound like. They judge no clip.
    """
    found = Neighbors.unknown(len(clips))
    if len(clips.names) < 2:
        return found
    names, centroids = clips.names, space.transform(clips.centroids)
    if strangers:
        names = names + strangers.names
        centroids = np.vstack([centroids, space.transform(strangers.centroids)])
    for code, rows in enumerate(rows_by_group(clips.codes)):
        points, others = space.transform(clips.vectors[rows]), np.delete(centroids, code, axis=0)
        is_stray, own_likeness = find_strays(
            points, clips.seconds[rows], others[: len(clips.names) - 1]
        )
        neighbor, distance = _nearest(points, names[:code] + names[code + 1 :], others)
        is_home = ~is_stray & (1 - own_likeness <= distance)
        found.neighbor[rows] = np.where(is_home, names[code], neighbor)
        found.distance[rows] = np.where(is_home, (1 - own_likeness).clip(0, 2), distance)
        found.is_stray[rows] = is_stray
    return found


def _nearest(points: Floats, names: Sequence[str], centroids: Floats) -> tuple[Texts, Floats]:
    distances = cosine_distances(points, centroids)
    return np.array(names, object)[distances.argmin(axis=1)], distances.min(axis=1)
