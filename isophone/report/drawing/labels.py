"""Finding room for labels beside their points. All lengths are in points.

The label libraries redraw the whole figure as they go, or leave labels overlapping when room
runs out. Here a label with no room gets no place, and the figure says so.
"""

from collections.abc import Sequence

import numpy as np

from isophone.analytics.arrays import Floats

CLEARANCE = 3.2  # round a marker
REACHES = (4.5, 8, 12, 17, 23, 30, 38, 47, 57, 68, 80, 95, 110, 130)
DIRECTIONS = 24
SHORTLIST = 120
# Penalties for a label that lies on a leader line, on any other line, or beside another's marker.
# Each counts as this many more points of distance from the label's own marker.
CROSSING_COST, COVERING_COST, CONFUSION_COST = 45, 2, 9


def place_labels(
    anchors: Floats,
    sizes: Floats,
    obstacles: Floats,
    frame: Floats,
    lines: Sequence[Floats] = (),
    farthest: float = REACHES[-1],
) -> Floats:
    """A box (x0, y0, x1, y1) for each label, or NaN, clear of the others and of `obstacles`.

    No two leader lines cross. Labels also keep off the segments in `lines`, if that costs little.
    """
    boxes = np.full((len(anchors), 4), np.nan)
    taken = np.hstack([obstacles - CLEARANCE, obstacles + CLEARANCE])
    surroundings = np.hstack([anchors - 2.2 * CLEARANCE, anchors + 2.2 * CLEARANCE])
    leaders, ends = np.empty((0, 2)), np.empty((0, 4))
    ink = np.vstack(
        [leaders, *(np.linspace(a, b, int(np.hypot(*(b - a)) / 3) + 2) for a, b in lines)]
    )
    for index in _crowded_first(anchors, obstacles):
        reach, options = _options(anchors[index], sizes[index])
        is_inside = (options[:, :2] >= frame[:2]).all(1) & (options[:, 2:] <= frame[2:]).all(1)
        is_free = is_inside & (reach <= farthest) & ~_overlap(options, taken).any(axis=1)
        is_free &= ~_cross(anchors[index], nearest_on(options, anchors[index]), ends)
        if not is_free.any():
            continue
        reach, options = reach[is_free][:SHORTLIST], options[is_free][:SHORTLIST]
        paths = _leader_paths(anchors[index], options)
        crossings = _overlap(options, np.tile(leaders, 2)).any(axis=1).astype(int)
        under = _overlap(np.tile(paths.reshape(-1, 2), 2), boxes).reshape(*paths.shape[:2], -1)
        covered = _overlap(options, np.tile(ink, 2)).sum(axis=1).clip(max=6)
        crossings += under.any(axis=1).sum(axis=1)
        is_confusing = _overlap(options, np.delete(surroundings, index, axis=0)).any(axis=1)
        penalty = (
            CROSSING_COST * crossings + COVERING_COST * covered + CONFUSION_COST * is_confusing
        )
        best = np.argmin(reach + penalty)
        boxes[index] = options[best]
        taken = np.vstack([taken, options[best]])
        leaders = np.vstack([leaders, paths[best]])
        ends = np.vstack([ends, [*anchors[index], *nearest_on(options[best], anchors[index])]])
    return boxes


def nearest_on(boxes: Floats, point: Floats) -> Floats:
    return np.clip(point, boxes[..., :2], boxes[..., 2:])


def _crowded_first(anchors: Floats, obstacles: Floats) -> list[int]:
    gaps = np.linalg.norm(anchors[:, None] - obstacles[None], axis=2)
    return np.argsort(-(gaps < 30).sum(axis=1), kind="stable").tolist()


def _options(anchor: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Boxes on rings round the anchor, the nearest first and sideways before above."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    angles = angles[np.argsort(np.abs(np.sin(angles)).round(6), kind="stable")]
    ways = np.tile(np.column_stack([np.cos(angles), np.sin(angles)]), (len(REACHES), 1))
    reach = np.repeat(REACHES, DIRECTIONS)
    centres = anchor + ways * reach[:, None] + np.clip(ways * 2, -1, 1) * size / 2
    return reach, np.hstack([centres - size / 2, centres + size / 2])


def _leader_paths(anchor: Floats, boxes: Floats) -> Floats:
    """Points along the line from the anchor to each box."""
    steps = np.linspace(0.1, 0.95, 10)[None, :, None]
    return anchor + steps * (nearest_on(boxes, anchor) - anchor)[:, None]


def _cross(start: Floats, stops: Floats, lines: Floats) -> np.ndarray:
    """Whether the line from `start` to each stop crosses any of `lines`, given by their ends."""

    def turn(a: Floats, b: Floats, c: Floats) -> Floats:
        (x, y), (u, v) = np.moveaxis(b - a, -1, 0), np.moveaxis(c - a, -1, 0)
        return x * v - y * u

    p, q, stops = lines[None, :, :2], lines[None, :, 2:], stops[:, None]
    apart = turn(start, stops, p) * turn(start, stops, q), turn(p, q, start) * turn(p, q, stops)
    return np.any((apart[0] < 0) & (apart[1] < 0), axis=1)


def _overlap(a: Floats, b: Floats) -> Floats:
    x0, y0, x1, y1 = a.T[:, :, None]
    return (x0 < b[:, 2]) & (x1 > b[:, 0]) & (y0 < b[:, 3]) & (y1 > b[:, 1])
