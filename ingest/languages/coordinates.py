"""Latitudes and longitudes as people write them: 48.2, 48,2, 48.2°N or 48°12'30"N."""

import re
from collections.abc import Mapping

from isophone.base.errors import IsophoneError
from isophone.ingest.tables.cells import is_missing_number, parse_number

_FORM = "((gps|decimal|geo|village|site)_?)?({})(_(in|{}|dd|deg|degrees|decimal|wgs_?84))*"
ALIASES = {
    "latitude": (_FORM.format("latitude|lat", "n|north"),),
    "longitude": (_FORM.format("longitude|long|lon|lng", "e|east"),),
}
LIMITS = {"latitude": 90, "longitude": 180}
HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}
_PART = r"\d+(?:[.,]\d+)?"
SEXAGESIMAL = re.compile(
    rf"""([-−]?)(\d+)\s*[°º ]\s*({_PART})\s*['′’]?\s*(?:({_PART})[\s"″”'′]*)?"""
)


def place_of(cells: Mapping[str, str], where: str) -> tuple[float, float] | None:
    """The latitude and longitude of a row, or None if it gives neither."""
    given = {name: cells[name] for name in LIMITS if not is_missing_number(cells.get(name, ""))}
    if len(given) == 1:
        raise IsophoneError(f"{where}: give both latitude and longitude, or neither.")
    if not given:
        return None
    latitude, longitude = (_degrees(name, text, where) for name, text in given.items())
    return latitude, longitude


def _degrees(name: str, text: str, where: str) -> float:
    positive, negative = HEMISPHERES[name]
    number = text.upper().strip(f"{positive}{negative} ")
    if parts := SEXAGESIMAL.fullmatch(number):
        sizes = (float((part or "0").replace(",", ".")) for part in parts.groups()[1:])
        value = sum(size / 60**n for n, size in enumerate(sizes)) * (-1 if parts[1] else 1)
    else:
        # No coordinate is in the thousands, so a comma is always a decimal mark.
        value = parse_number(number.rstrip("°º ").replace(",", "."), where)
    if name == "longitude" and 180 < value <= 360 and negative not in text.upper():
        value = round(value - 360, 9)  # maps of the Pacific count on past the date line
    if abs(value) > LIMITS[name]:
        raise IsophoneError(
            f"{where}: {name} {text} is not between -{LIMITS[name]} and {LIMITS[name]}. "
            "Give degrees, and check that the columns are not swapped."
        )
    return -abs(value) if negative in text.upper() else value
