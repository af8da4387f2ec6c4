"""The geometry of a dialect map: an area round each place, and a colour for how it sounds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from isophone.analytics.arrays import Floats, centred

MARGIN = 0.6  # beyond the outermost places, as a share of the usual gap between neighbours


@dataclass(frozen=True)
class Areas:
    cells: list[Floats]  # for each place, the polygon of all that is nearer to it than to another
    borders: Mapping[tuple[int, int], Floats]  # the ends of the line between two neighbours


def areas_of(points: Floats) -> Areas:
    """Voronoi cells of distinct points on a plane, cut off a little beyond the outermost."""
    gap = np.median(KDTree(points).query(points, k=2)[0][:, 1])
    places = shapely.MultiPoint(points)
    region = places.convex_hull.buffer(max(MARGIN * gap, np.ptp(points, axis=0).max() / 20))
    whole = shapely.get_parts(shapely.voronoi_polygons(places, extend_to=region, ordered=True))
    borders = {}
    for a, b in shapely.STRtree(whole).query(whole, "intersects").T.tolist():
        if a < b and (line := whole[a] & whole[b] & region).length > gap / 100:
            borders[a, b] = shapely.get_coordinates(line)[[0, -1]]
    return Areas([shapely.get_coordinates(cell & region) for cell in whole], borders)


def first_dimensions(distances: Floats, n_dimensions: int = 3) -> Floats:
    """Classical scaling. A cosine distance is half the squared length of a chord."""
    n = len(distances)
    values, vectors = np.linalg.eigh(centred(-distances, np.full(n, 1 / n)))
    points = (vectors * np.sqrt(values.clip(min=0)))[:, : -n_dimensions - 1 : -1]
    # An axis has no natural sign. Fixing one keeps the colours the same from machine to machine.
    return points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(points.shape[1])])


def as_colours(points: Floats) -> Floats:
    """Red, green and blue on one scale, so that a minor dimension makes a minor difference."""
    middles = (points.min(axis=0) + points.max(axis=0)) / 2
    return 0.55 + 0.8 * (points - middles) / max(np.ptp(points, axis=0).max(), 1e-12)
