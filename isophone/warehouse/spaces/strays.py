"""What each clip sounds like, and whether it belongs with the others of its label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from more_itertools import constrained_batches

from isophone.analytics.arrays import Codes, Floats, Mask, cosines, rows_by_group, unit_rows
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
    likenesses = cosines(points, centroids)
    is_stray = find_strays(points, clips.seconds, likenesses).is_stray
    return Neighbors(*_nearest(references.names, likenesses), is_stray)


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
    for code, (rows, points, likenesses) in enumerate(_by_language(clips, space, centroids)):
        others = np.delete(likenesses, code, axis=1)
        is_stray, own_likeness = find_strays(
            points, clips.seconds[rows], others[:, : len(clips.names) - 1]
        )
        neighbor, distance = _nearest(names[:code] + names[code + 1 :], others)
        is_home = ~is_stray & (1 - own_likeness <= distance)
        found.neighbor[rows] = np.where(is_home, names[code], neighbor)
        found.distance[rows] = np.where(is_home, (1 - own_likeness).clip(0, 2), distance)
        found.is_stray[rows] = is_stray
    return found


def _by_language(
    clips: Clips, space: Space, centroids: Floats
) -> Iterator[tuple[Codes, Floats, Floats]]:
    """Each language's rows, points and likenesses. Small languages are multiplied together."""
    directions = unit_rows(centroids)
    for batch in constrained_batches(rows_by_group(clips.codes), 512, strict=False):
        points = space.transform(clips.vectors[np.concatenate(batch)])
        ends = np.cumsum([len(rows) for rows in batch])[:-1]
        likenesses = unit_rows(points) @ directions.T
        yield from zip(batch, np.split(points, ends), np.split(likenesses, ends), strict=True)


def _nearest(names: Sequence[str], likenesses: Floats) -> tuple[Texts, Floats]:
    distances = np.clip(1 - likenesses, 0, 2)
    return np.array(names, object)[distances.argmin(axis=1)], distances.min(axis=1)
