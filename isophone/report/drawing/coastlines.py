"""Natural Earth's land at 1:110 million, which is in the public domain."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from isophone.analytics.arrays import Floats


@cache
def land() -> list[list[Floats]]:
    """Polygons, each a coast and then its lakes, as rings of (longitude, latitude).

    A ring that crosses the date line runs on past 180°. Antarctica is left out.
    """
    shape = json.loads((files("isophone.report") / "data" / "land.geojson").read_bytes())
    return [[np.array(ring) for ring in polygon] for polygon in shape["coordinates"]]
