"""The parts that figures are made of, as Vega-Lite specifications. Lengths are in points.

A mark takes its place from the columns x and y of its rows, and any of `STYLES` from the column of
that name. On the page, a row's `tip` shows on hovering, and a click chooses its `language`.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from isophone.report.drawing.looks import LABEL_SIZE
from isophone.report.drawing.roster import Roster, shortened
from isophone.warehouse.tables import Row

Spec = dict[str, Any]

INK, GREY, PALE, WASH = "#1d232b", "#59636e", "#b4bcc6", "#e6e9ed"
BLUE, RED, CHOSEN = "#004488", "#bb5566", "#0060ff"
# From dark to light, so that it survives greyscale. These are samples of Matplotlib's magma.
DISTANCE_COLOURS = ("#140e36", "#641a80", "#b73779", "#f7705c", "#fecf92", "#fcf5d9")
DASHED = [2.5, 1.5]
FULL_WIDTH = 520.0
LABEL_PITCH = 7.4
MOST_LABELS = 200  # more would be a wall of them
MOST_FAMILIES = 36  # in a legend
SPEECH_DISTANCE = "Speech distance (LDA cosine)"
STYLES = {"text", "url", "shape", "size", "angle", "align", "dx", "fill", "stroke"}
STYLES |= {"strokeWidth", "strokeDash"}
AROUND = ["right", "left", "top", "bottom", "top-right", "bottom-right", "top-left", "bottom-left"]
# The page sets this parameter to the keys of the chosen languages.
IS_CHOSEN = "indexof(chosen, datum.language) >= 0"


class Sheet:
    """It gathers one figure's data, legends and footnotes."""

    def __init__(self, roster: Roster, width: float | None = None, is_grey: bool = False) -> None:
        self.roster, self.is_grey = roster.in_grey() if is_grey else roster, is_grey
        self.width, self._may_grow = width or FULL_WIDTH, width is None
        self.datasets: dict[str, list[Row]] = {}
        self.label_layouts: dict[str, Spec] = {}  # by the names of their layers
        self.notes: list[str] = []
        self._legends: list[Spec] = []
        self._families: Counter[str] = Counter()

    def grow(self, needed: float) -> None:
        """A figure that was given no width may widen, to make room for its labels."""
        self.width = max(self.width, needed * self._may_grow)

    def marks(self, kind: str, rows: Sequence[Row], where: str = "true", **style: Any) -> Spec:
        """A layer. Rows with the same `path` are the points of one line, in order."""
        text = json.dumps(rows, default=lambda number: number.tolist())
        name = f"rows_{hashlib.sha256(text.encode()).hexdigest()[:12]}"
        self.datasets[name] = json.loads(
            text, parse_float=lambda number: round(float(number), 5), parse_constant=lambda _: None
        )
        columns = rows[0].keys() if rows else set()
        styles = {column: {"expr": f"datum.{column}"} for column in sorted(columns & STYLES)}
        channels = {"x": "x", "y": "y", "x2": "x2", "y2": "y2", "detail": "path"}
        return {
            "data": {"name": name},
            "transform": [{"filter": where}],
            "mark": {"type": kind, **styles, **style},
            "encoding": {
                channel: {"field": column, "type": "quantitative"}
                for channel, column in channels.items()
                if column in columns
            },
        }

    def symbols(self, rows: Sequence[Row], size: float = 26, **style: Any) -> list[Spec]:
        """Each language's family symbol, and a ring round those that are chosen."""
        self._families.update(self.roster[row["language"]].family for row in rows)
        rows = [self.roster.symbol(row["language"]) | row for row in rows]
        ring = {"shape": "circle", "fill": None, "stroke": CHOSEN, "strokeWidth": 1.4}
        return [
            self.marks("point", rows, size=size, **style),
            self.marks("point", rows, IS_CHOSEN, size=110, **ring, **style),
        ]

    def tags(self, rows: Sequence[Row], are_named: bool = True, **style: Any) -> list[Spec]:
        """A symbol for each language, and its name running on from it at the row's `angle`."""

        def name(row: Row) -> Row:
            side = -1 if 90 < row["angle"] % 360 <= 270 else 1
            turn = {"angle": (row["angle"] - 180 * (side < 0)) % 360, "dx": 6 * side}
            words = {"text": self.roster[row["language"]].label} | row
            return words | turn | {"align": "left" if side > 0 else "right"}

        places = [{key: row[key] for key in row if key not in STYLES} for row in rows]
        names = self.marks("text", [*map(name, rows)], "true" if are_named else IS_CHOSEN, **style)
        return [*self.symbols(places, 20 if are_named else 9, **style), names]

    def row_names(self, keys: Sequence[str], labels: Sequence[str] = ()) -> list[Spec]:
        """Left of a panel whose y counts its rows."""
        labels = labels or [self.roster[key].label for key in keys]
        rows = enumerate(zip(keys, labels, strict=True))
        return self.tags(
            [{"language": key, "text": text, "y": y, "angle": 180} for y, (key, text) in rows], x=-6
        )

    def starred(self, keys: Sequence[str]) -> list[str]:
        """Labels that mark the languages new to the encoder, with a footnote if there are any."""
        if any(self.roster[key].is_trained is False for key in keys):
            self.notes.append("* The encoder was not trained on its language.")
        return [self.roster[key].starred for key in keys]

    def callouts(
        self,
        rows: Sequence[Row],
        reaches: Sequence[float] = (4, 9, 15, 22, 30, 40),
        sides: Sequence[str] = AROUND,
        layout: Spec | None = None,
        **style: Any,
    ) -> Spec:
        """Each row's text as near its place as Vega finds room, the first rows first."""
        name = f"callouts_{len(self.label_layouts)}"
        offsets = [reach for reach in reaches for _ in sides]
        self.label_layouts[name] = {"anchor": [*sides] * len(reaches), "offset": offsets}
        self.label_layouts[name] |= layout or {}
        return self.marks("text", rows, **style) | {"name": name}

    def named(self, rows: Sequence[Row]) -> Spec:
        """Callouts of the languages or, if there are too many, names for the chosen ones alone."""
        rows = [{"text": self.roster[row["language"]].label} | row for row in rows]
        if len(rows) <= MOST_LABELS:
            return self.callouts(rows)
        return self.marks("text", rows, IS_CHOSEN, dy=-9, fontWeight="bold")

    def legend(self, entries: Mapping[str, Row], title: str | None = None) -> None:
        """From labels and their symbols' styles. The shape `stroke` is a line."""
        plain = {"shape": "circle", "fill": "transparent", "stroke": INK, "strokeDash": [1, 0]}
        columns = max(int(self.width // (room_for(entries) + 14)), 1)
        has_lines = any(style.get("shape") == "stroke" for style in entries.values())
        key = {"title": title, "columns": columns, "symbolOpacity": 1}
        key |= {"symbolSize": 200} if has_lines else {}
        encoding = {
            channel: {
                "field": "label",
                "legend": key,
                "scale": {"domain": [*entries], "range": own},
            }
            for channel, default in plain.items()
            for own in [[style.get(channel, default) for style in entries.values()]]
        }
        sample = self.marks("point", [], strokeWidth=1.2 if has_lines else 0.5)
        self._legends.append(sample | {"encoding": encoding})

    def colour_bar(self, colours: Sequence[str], domain: Sequence[float], title: str) -> None:
        scale = {"domain": [*map(float, domain)], "range": [*colours], "interpolate": "rgb"}
        fill = {"field": "value", "type": "quantitative", "scale": scale, "title": title}
        self._legends.append(self.marks("point", []) | {"encoding": {"fill": fill}})

    def with_legends(self, figure: Spec) -> Spec:
        """Those that were asked for since the last time, and a key to the families drawn."""
        if len(self._families) > MOST_FAMILIES:
            self.notes.append(f"The key has the {MOST_FAMILIES} largest families.")
        if families := sorted(dict(self._families.most_common(MOST_FAMILIES))):
            symbols = {shortened(one): self.roster.symbols[one] for one in families}
            self.legend(symbols, "Family, or branch of Indo-European")
        keys = [legend | {"width": 1, "height": 1} for legend in self._legends]
        self._legends, self._families = [], Counter()
        return stacked([figure, *keys], spacing=2)

    def finished(self, figure: Spec, stamp: str) -> Spec:
        """With its legends, its footnotes, and what its numbers come from."""
        figure = self.with_legends(figure)
        notes = dict.fromkeys([*self.notes, stamp])
        lines = [line for note in notes for line in wrap(note, int(self.width / 3.5))]
        footnote = {"text": lines, "orient": "bottom", "color": GREY, "fontWeight": "normal"}
        return figure | {
            "title": footnote | {"fontSize": LABEL_SIZE, "frame": "bounds", "offset": 8},
            "params": [{"name": "chosen", "value": []}],
        }


def axis(domain: ArrayLike, title: str | None = None, kind: str = "linear", **style: Any) -> Spec:
    """With no title and no style, it is not drawn."""
    limits = {"domain": np.asarray(domain, float).tolist(), "nice": False, "zero": False}
    drawn = {"title": title, **style} if title or style else None
    return {"type": "quantitative", "scale": limits | {"type": kind}, "axis": drawn}


def rows_axis(count: int) -> Spec:
    return axis((count - 0.5, -0.5))


def padded(values: ArrayLike, share: float = 0.06) -> tuple[float, float]:
    """The range of the known values, with a margin."""
    low, high = np.nanmin(np.array(values, float)), np.nanmax(np.array(values, float))
    room = share * (high - low) or 0.1
    return low - room, high + room


def panel(layers: Iterable[Spec], width: float, height: float, x: Spec, y: Spec) -> Spec:
    axes = {"x": x | {"field": "x"}, "y": y | {"field": "y"}}
    frame = {"data": {"values": []}, "mark": "point", "encoding": axes}
    return {"layer": [frame, *layers], "width": round(width), "height": round(height)}


def stacked(parts: Sequence[Spec], columns: int = 1, spacing: float = 14) -> Spec:
    channels = ("fill", "stroke", "shape", "strokeDash")
    resolve = {"scale": dict.fromkeys(channels, "independent")}
    layout = {"columns": columns, "spacing": spacing, "align": {"column": "none", "row": "each"}}
    return {"concat": parts, "resolve": resolve, **layout}


def room_for(labels: Iterable[str]) -> float:
    """About the width of a column of these, with their symbols."""
    widths = (sum(1 if east_asian_width(one) == "W" else 0.52 for one in text) for text in labels)
    return LABEL_SIZE * max(widths, default=0) + 14


def shades(values: ArrayLike, colours: Sequence[str], domain: Sequence[float]) -> list[str]:
    """The colours that a `colour_bar` gives these values."""
    stops, rgb = np.linspace(domain[0], domain[1], len(colours)), map(ImageColor.getrgb, colours)
    parts = [
        np.interp(np.asarray(values, float), stops, channel) for channel in zip(*rgb, strict=True)
    ]
    return [f"#{bytes(one).hex()}" for one in np.transpose(parts).round().astype(np.uint8)]
