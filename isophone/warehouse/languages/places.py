"""Where each language, village or placed set was recorded, by the coordinates in its manifest."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.ingest.languages.coordinates import ALIASES, place_of
from isophone.warehouse.tables import Row, from_rows, rows_of

# In degrees. A placed set is often one household, and its place could be worked out from its
# distances too, so nothing downstream gets more than this.
SET_GRID = 0.5
COORDINATES = ", ".join(
    f"coalesce({', '.join(f'attributes[{each!r}]' for each in (name, *others))}, '') as {name}"
    for name, others in ALIASES.items()
)


def places_table(clips: Relation) -> pa.Table:
    """From `int_clips`. A label that was recorded in several places lies in the middle of them."""
    studied = clips.filter("is_in_study").select(f"'study' as purpose, language, {COORDINATES}")
    placeable = clips.select(
        f"if(role = 'query', 'set', 'placement'), spoken_language, {COORDINATES}"
    )
    rows = rows_of(studied.union(placeable).distinct().order("all"))
    places = map_reduce(_readable(rows), lambda one: one[0], lambda one: one[1], _middle)
    for (purpose, _), at in places.items():
        if purpose == "set":
            at |= {name: round(degrees / SET_GRID) * SET_GRID for name, degrees in at.items()}
    return from_rows(
        "purpose varchar, language varchar, latitude double, longitude double",
        ({"purpose": purpose, "language": key} | at for (purpose, key), at in places.items()),
    )


def _readable(rows: list[Row]) -> Iterator[tuple[tuple[str, str], tuple[float, float]]]:
    for row in rows:
        # An ingest names each place that cannot be read.
        with suppress(IsophoneError):
            if place := place_of(row, ""):
                yield (row["purpose"], row["language"]), place


def _middle(places: list[tuple[float, float]]) -> Row:
    """Of points on a sphere, so that the date line makes no difference."""
    up, around = np.radians(list(dict.fromkeys(places))).T
    level = np.mean(np.cos(up) * np.exp(1j * around))
    middle = np.degrees([np.arctan2(np.sin(up).mean(), abs(level)), np.angle(level)]).round(9)
    return {"latitude": middle[0], "longitude": middle[1]}
