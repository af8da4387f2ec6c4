"""The ground that maps are drawn on. The land is Natural Earth's, which is in the public domain."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.report.drawing.sheet import INK, Sheet, Spec, axis, panel
from isophone.warehouse.tables import Row

KM_PER_DEGREE = 111.2
TALLEST = 420
SEA = "#edf3f8"
POLYGON: Spec = {"interpolate": "linear-closed", "order": False, "clip": True}
# At 1:110 million, the coasts of a smaller map would put villages in the sea.
NARROWEST_WITH_COASTS = 8
DEGREES = (
    "format(abs((datum.value + 540) % 360 - 180), '~f') + '°' + "
    "(datum.value % 180 == 0 ? '' : (datum.value + 540) % 360 > 180 ? '{}' : '{}')"
)


class Area(NamedTuple):
    """The west, south, east and north edges, in degrees."""

    x: float
    y: float
    x2: float
    y2: float

    def holds(self, place: Row) -> bool:
        return self.x <= place["x"] <= self.x2 and self.y <= place["y"] <= self.y2


def map_panel(sheet: Sheet, area: Area, layers: Sequence[Spec], columns: int = 1) -> Spec:
    """An equirectangular map that is true to scale at its middle latitude."""
    shape = (area.y2 - area.y) / (area.x2 - area.x) / squeeze_at((area.y + area.y2) / 2)
    width = min(sheet.width / columns - 45, TALLEST / shape)
    x = axis((area.x, area.x2), labelExpr=DEGREES.format(*"EW"), tickCount=width // 70 + 1)
    y = axis((area.y, area.y2), labelExpr=DEGREES.format(*"NS"), tickCount=width * shape // 70 + 1)
    xs, ys = (json.dumps(one["scale"]["domain"]) for one in (x, y))
    return panel([*ground(sheet, xs, ys, str(round(width))), *layers], width, width * shape, x, y)


def ground(sheet: Sheet, xs: str, ys: str, width: str, **type_size: float) -> list[Spec]:
    """Coasts or else a scale bar, from Vega expressions for what the map spans and its width."""
    has_coasts = f"max(span({xs}), span({ys})) >= {NARROWEST_WITH_COASTS}"
    land = sheet.marks("line", coasts(), stroke="#aab4bf", strokeWidth=0.4, **POLYGON)
    land["transform"] = [
        {"calculate": "[-360, 0, 360]", "as": "turn"},
        {"flatten": ["turn"]},
        {"filter": f"datum.west + datum.turn < {xs}[1] && datum.east + datum.turn > {xs}[0]"},
        {"filter": f"datum.south < {ys}[1] && datum.north > {ys}[0] && {has_coasts}"},
        {"flatten": ["x", "y"]},
        {"calculate": "datum.x + datum.turn", "as": "x"},
        {"calculate": "datum.path * 1000 + datum.turn", "as": "path"},
    ]
    across = f"(span({xs}) * max(cos(({ys}[0] + {ys}[1]) * PI / 360), 0.3) * {KM_PER_DEGREE})"
    km = f"pow(10, floor(log({across} / 3) / LN10))"
    bar: Spec = {"width": {"expr": f"{width} * {km} / {across}"}, "align": "left"}
    row = [{"is_scale": True}]
    words = {"text": {"expr": f"format({km}, '~f') + ' km'"}, "align": "left", "baseline": "top"}
    return [
        sheet.marks("rect", row, has_coasts, fill=SEA),
        land,
        sheet.marks("rect", row, f"!({has_coasts})", x=8, y=5, height=1.5, fill=INK, **bar),
        sheet.marks("text", row, f"!({has_coasts})", x=8, y=9, **words, **type_size),
    ]


def located(rows: Sequence[Row]) -> list[Row]:
    """Each row's language, with its place as x and y."""
    xs = unbroken(np.array([row["longitude"] for row in rows], float)).tolist()
    return [
        {"language": row["language"], "x": x, "y": row["latitude"]}
        for row, x in zip(rows, xs, strict=True)
    ]


def around(places: Sequence[Row], margin: float) -> Area:
    points = np.array([(place["x"], place["y"]) for place in places], float)
    room = np.maximum(np.ptp(points, axis=0).max() * margin * np.array([1, 0.55]), (5, 3))
    spans = np.ptp(points, axis=0) + 2 * room
    room[0] += max(1.5 * spans[1] - spans[0], 0) / 2  # a narrow strip is hard to recognise
    (west, south), (east, north) = points.min(axis=0) - room, points.max(axis=0) + room
    return Area(west, max(south, -90), east, min(north, 90))


def squeeze_at(latitude: float) -> float:
    """How long a degree of longitude is, beside one of latitude."""
    return max(np.cos(np.radians(latitude)), 0.3)


def unbroken(longitudes: Floats) -> Floats:
    """Longitudes with the map's edge in the widest gap between them, which may be the Atlantic."""
    if not len(ordered := np.sort(longitudes)):
        return longitudes
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    return np.where(longitudes < west, longitudes + 360, longitudes)


@cache
def coasts() -> list[Row]:
    """A row for each ring, in the order to paint them. One may run on past the date line."""
    shape = json.loads((files("isophone.report") / "data" / "land.geojson").read_bytes())
    rings = [(ring, n > 0) for polygon in shape["coordinates"] for n, ring in enumerate(polygon)]
    return [
        {"path": path, "x": x, "y": y, "fill": SEA if is_lake else "white"}
        | {"west": min(x), "east": max(x), "south": min(y), "north": max(y)}
        for path, (ring, is_lake) in enumerate(rings)
        for x, y in [zip(*ring, strict=True)]
    ]
