"""The languages that the figures show, and the colour and shape of each one's family."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from itertools import cycle, product

from isophone.warehouse.tables import Row

# Paul Tol's "muted" scheme, which readers with any common colour blindness can tell apart.
COLOURS = (
    "#332288",
    "#cc6677",
    "#117733",
    "#88ccee",
    "#ddcc77",
    "#882255",
    "#44aa99",
    "#999933",
    "#aa4499",
)
GREYS = ("#000000", "#ffffff", "#888888")
STAR = "M0,-1.3L.31,-.42L1.24,-.4L.5,.16L.76,1.05L0,.52L-.76,1.05L-.5,.16L-1.24,-.4L-.31,-.42Z"
SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left"),
    *("triangle-right", "M-1,-1L1,-1L-1,1L1,1Z", "M-1,-1L-1,1L1,-1L1,1Z", "M-1,-1L1,1L-1,1Z"),
)
UNCLASSIFIED = "Unclassified"
LONGEST_LABEL = 30


@dataclass(frozen=True)
class Language:
    key: str
    name: str
    family: str = UNCLASSIFIED  # the branch, for Indo-European
    is_trained: bool | None = None

    @property
    def label(self) -> str:
        return shortened(self.name)

    @property
    def starred(self) -> str:
        return self.label + ("*" if self.is_trained is False else "")


class Roster:
    """From rows of `language`, `name`, `subfamily` and `is_trained`. The first of a key counts."""

    def __init__(self, rows: Iterable[Row]) -> None:
        by_key: dict[str, Row] = {}
        for row in rows:
            by_key.setdefault(row["language"], row)
        namesakes = Counter(row["name"] for row in by_key.values())
        self.languages = {
            key: Language(
                key,
                row["name"] if namesakes[row["name"]] == 1 else f"{row['name']} [{key}]",
                row["subfamily"] or UNCLASSIFIED,
                row["is_trained"],
            )
            for key, row in by_key.items()
        }
        self._sizes = Counter(language.family for language in self.languages.values())
        self.symbols = _symbols(self._sizes, COLOURS)

    def in_grey(self) -> "Roster":
        """With only as many shades as print keeps apart, and so with more shapes."""
        grey = copy(self)
        grey.symbols = _symbols(self._sizes, GREYS)
        return grey

    def __getitem__(self, key: str) -> Language:
        """Half-built marts can name a language that `languages` lacks."""
        return self.languages.get(key) or Language(key, key)

    @property
    def names(self) -> list[str]:
        return [f"{one.name} {one.family}" for one in self.languages.values()]

    def symbol(self, key: str) -> Row:
        return self.symbols[self[key].family]

    def pair(self, row: Row) -> str:
        return f"{self[row['language_a']].name} and {self[row['language_b']].name}"


def neighbors_of(placements: Iterable[Row]) -> list[Row]:
    """A placed set's neighbours, as rows for a roster."""
    return [row | {"language": row["neighbor"], "name": row["neighbor_name"]} for row in placements]


def shortened(name: str) -> str:
    """One line that fits a figure. Control characters would make an SVG file unreadable."""
    line = "".join(" " if letter < " " else letter for letter in name)
    return line if len(line) <= LONGEST_LABEL else line[: LONGEST_LABEL - 1] + "…"


def _symbols(sizes: Counter[str], colours: tuple[str, ...]) -> dict[str, Row]:
    """The largest families get the colours first. Each new round of them has a new shape."""
    families = sorted(set(sizes) - {UNCLASSIFIED}, key=lambda family: (-sizes[family], family))
    return {
        family: {"fill": fill, "shape": shape}
        for family, (shape, fill) in zip(families, cycle(product(SHAPES, colours)), strict=False)
    } | {UNCLASSIFIED: {"fill": "#dddddd", "shape": "circle"}}
