"""The ground that maps are drawn on. The land is Natural Earth's, which is in the public domain."""

import json
from functools import cache, partial
from importlib.resources import files

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from isophone.analytics.arrays import Floats
from isophone.report.drawing.chart import INK, Chart

KM_PER_DEGREE = 111.2
TALLEST = 400
# At 1:110 million, the coasts of a smaller map would put villages in the sea.
NARROWEST_WITH_COASTS = 8


def base_map(chart: Chart, area: Bbox, widest: float, down: float = 0) -> Axes:
    """An equirectangular map that is true to scale at its middle latitude."""
    squeeze = squeeze_at(area.intervaly.mean())
    shape = area.height / area.width / squeeze
    width = min(widest, TALLEST / shape)
    axes = chart.panel(width, width * shape, (widest - width) / 2, down)
    axes.set(xlim=area.intervalx, ylim=area.intervaly)
    axes.spines[:].set_visible(True)
    for axis, sides, length in ((axes.xaxis, "WE", width), (axes.yaxis, "SN", width * shape)):
        axis.set_major_locator(MaxNLocator(max(int(length / 65), 2), steps=[1, 2, 3, 5, 10]))
        axis.set_major_formatter(partial(_degrees, sides))
    if max(area.size) >= NARROWEST_WITH_COASTS:
        _draw_land(axes, area)
    else:
        _draw_scale(axes, area.width * squeeze * KM_PER_DEGREE)
    return axes


def around(points: Floats, margin: float) -> Bbox:
    room = np.maximum(np.ptp(points, axis=0).max() * margin * np.array([1, 0.55]), (5, 3))
    spans = np.ptp(points, axis=0) + 2 * room
    room[0] += max(1.5 * spans[1] - spans[0], 0) / 2  # a narrow strip is hard to recognise
    west, south, east, north = np.concatenate(
        [points.min(axis=0), points.max(axis=0)]
    ) + np.concatenate([-room, room])
    return Bbox.from_extents(west, max(south, -90), east, min(north, 90))


def squeeze_at(latitude: float) -> float:
    """How long a degree of longitude is, beside one of latitude."""
    return max(np.cos(np.radians(latitude)), 0.3)


def unbroken(longitudes: Floats) -> Floats:
    """Longitudes with the map's edge in the widest gap between them, which may be the Atlantic."""
    ordered = np.sort(longitudes)
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    return np.where(longitudes < west, longitudes + 360, longitudes)


def _draw_land(axes: Axes, area: Bbox) -> None:
    rings = [ring + np.array([turn, 0]) for turn in (-360, 0, 360) for ring in coasts()]
    visible = [ring for ring in rings if area.overlaps(Bbox([ring.min(axis=0), ring.max(axis=0)]))]
    coast = Path.make_compound_path(*(Path(ring, closed=True) for ring in visible))
    axes.set_facecolor("#edf3f8")
    axes.add_artist(PathPatch(coast, facecolor="white", edgecolor="#aab4bf", linewidth=0.4))


def _draw_scale(axes: Axes, width_km: float) -> None:
    km = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, width_km)[1]
    y, end = 6 / axes.bbox.height, 0.02 + km / width_km
    axes.plot([0.02, end], [y, y], color=INK, transform=axes.transAxes, solid_capstyle="butt")
    axes.text(end + 0.01, y, f"{km:g} km", size=7, va="center_baseline", transform=axes.transAxes)


@cache
def coasts() -> list[Floats]:
    """Rings of (longitude, latitude). One that crosses the date line runs on past 180°."""
    shape = json.loads((files("isophone.report") / "data" / "land.geojson").read_bytes())
    return [np.array(ring) for polygon in shape["coordinates"] for ring in polygon]


def _degrees(sides: str, value: float, _position: int) -> str:
    value = round((value + 180) % 360 - 180, 6)
    return f"{abs(value):g}°{sides[int(value > 0)] if value % 180 else ''}"
