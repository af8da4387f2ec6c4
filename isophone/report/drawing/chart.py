"""A Matplotlib figure laid out in points, which remembers where it drew each language.

The page lays those marks over the figure's SVG for hovering and selection, so the page and the
files come from one drawing. The origin is the top left corner, and y grows upwards.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox
from more_itertools import map_reduce
from numpy.typing import ArrayLike

from isophone.analytics.arrays import Floats
from isophone.report.drawing.labels import nearest_on, place_labels
from isophone.report.drawing.looks import LABEL_SIZE
from isophone.report.drawing.roster import Roster, Symbol, shortened

INK, GREY, PALE = "#1d232b", "#59636e", "#b4bcc6"
BLUE, RED = "#004488", "#bb5566"
FULL_WIDTH, NARROW_WIDTH = 520.0, 380.0
LABEL_PITCH = 7.8
MOST_LABELS = 200  # more would be a wall of them
MOST_FAMILIES = 36  # in a legend
SPEECH_DISTANCE = "Speech distance (LDA cosine)"

# On the page, hovering over a mark selects its languages, and their marks are highlighted. An
# `area` is never highlighted, and a `grid` has a cell for each pair of its languages.
MarkKind = Literal["dot", "line", "label", "area", "grid"]


@dataclass(frozen=True)
class Mark:
    kind: MarkKind
    languages: Sequence[str]
    points: Floats
    tip: str  # for a pair, the page adds its names and distances


class Chart:
    def __init__(self, roster: Roster, width: float | None = None) -> None:
        """With no `width`, a figure may grow beyond the usual one to make room for its labels."""
        self.roster, self.width, self.may_grow = roster, width or FULL_WIDTH, width is None
        self.is_narrow = self.width < NARROW_WIDTH
        self.bar_room = 0 if self.is_narrow else 52  # beside a panel, for `colour_bar`
        self.choice: dict[str, Any] | None = None
        # At 72 dots an inch a pixel is a point. Saving crops or extends to what was drawn.
        self.figure = Figure(figsize=(1, 1), dpi=72)
        self.marks: list[Mark] = []
        self.origin = np.zeros(2)
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()
        self._in_points = Affine2D().scale(1 / 72) + self.figure.transFigure
        self._boxes: dict[Artist, Bbox | None] = {}
        self._families: Counter[str] = Counter()
        self._footnotes: list[str] = []

    def panel(self, width: float, height: float, left: float = 0, down: float = 0) -> Axes:
        x, y = self.origin + np.array([left, -down - height])
        return self.figure.add_axes((x / 72, y / 72, width / 72, height / 72))

    def locate(self, axes: Axes, values: ArrayLike) -> Floats:
        """Where data values lie on the chart. Call it once the axes' limits are final."""
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        return axes.transData.transform(np.asarray(values, float))

    def extent(self) -> Bbox:
        """The box round all that is drawn. Measuring is slow, so each part is measured once."""
        for artist in (*self.figure.axes, *self.figure.texts, *self.figure.legends):
            if artist not in self._boxes:
                self._boxes[artist] = artist.get_tightbbox(self._renderer)
        return Bbox.union([box for box in self._boxes.values() if box and box.width > 0])

    def span(self, corners: ArrayLike) -> None:
        """Count this box as drawn. `extent` sees panels and text, but no loose lines or symbols."""
        self._boxes[Artist()] = Bbox(np.asarray(corners, float))

    def text(self, x: float, y: float, words: str, **style: Any) -> Text:
        return self.figure.text(x, y, words, transform=self._in_points, **style)

    def text_width(self, words: str, size: float = LABEL_SIZE) -> float:
        if (words, size) not in self.roster.widths:
            font = FontProperties(size=size)
            self.roster.widths[words, size] = self._renderer.get_text_width_height_descent(
                words, font, False
            )[0]
        return self.roster.widths[words, size]

    def room_for(self, labels: Iterable[str]) -> float:
        """The width of a column of these, with their symbols."""
        return max(map(self.text_width, labels)) + 14

    def lines(self, paths: Sequence[ArrayLike], **style: Any) -> None:
        self.figure.add_artist(LineCollection(paths, transform=self._in_points, **style))

    def mark(
        self, kind: MarkKind, languages: Sequence[str], points: ArrayLike, tip: str = ""
    ) -> None:
        self.marks.append(Mark(kind, languages, np.reshape(points, (-1, 2)), tip))

    def symbols(self, keys: Sequence[str], points: Floats, size: float = 5.0) -> None:
        """Each language's family symbol."""
        families = map_reduce(range(len(keys)), lambda index: self.roster[keys[index]].family)
        for family, members in families.items():
            line = symbol_line(self.roster.symbols[family], points[members], size)
            line.set(transform=self._in_points, zorder=4)
            self.figure.add_artist(line)
        self._families.update({family: len(members) for family, members in families.items()})

    def unnamed(self, keys: Sequence[str], points: Floats, size: float = 3.5) -> None:
        """Symbols alone, where there are too many to name."""
        self.symbols(keys, points, size)
        for key, point in zip(keys, points, strict=True):
            self.mark("dot", [key], point, str(self.roster[key]))

    def dots(self, points: Floats) -> None:
        line = symbol_line(Symbol("white", "o"), points, 3.6)
        line.set(transform=self._in_points, zorder=4, markeredgewidth=0.7)
        self.figure.add_artist(line)

    def follow_choice(self, areas: dict[str, Patch], scale: ScalarMappable, title: Text) -> None:
        """Have the page colour these areas by their distance from whichever one is chosen."""
        for number, area in enumerate(areas.values()):
            area.set_gid(f"area-{number}")
        title.set_gid("area-title")
        colours = [to_hex(colour) for colour in scale.cmap(np.linspace(0, 1, 64))]
        self.choice = {"keys": list(areas), "colours": colours, "farthest": scale.norm.vmax}

    def tags(
        self,
        keys: Sequence[str],
        points: Floats,
        degrees: ArrayLike,
        labels: Sequence[str] | None = None,
    ) -> None:
        """A symbol at each point, and the language's name running on from it in a direction."""
        self.symbols(keys, points, size=4.6)
        labels = labels or [self.roster[key].label for key in keys]
        angles = np.broadcast_to(degrees, len(keys)) % 360
        for key, point, angle, label in zip(keys, points, angles, labels, strict=True):
            way = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
            start = point + 5.5 * way
            is_flipped = 90 < angle <= 270
            self.text(
                start[0],
                start[1],
                label,
                size=LABEL_SIZE,
                rotation=angle - 180 * is_flipped,
                rotation_mode="anchor",
                ha="right" if is_flipped else "left",
                va="center_baseline",
            )
            end = start + self.text_width(label) * way
            self.mark("label", [key], [point, end], str(self.roster[key]))

    def starred(self, keys: Sequence[str]) -> list[str]:
        """Labels that mark the languages new to the encoder, with a footnote if there are any."""
        if any(self.roster[key].is_trained is False for key in keys):
            self.footnote("* The encoder was not trained on its language.")
        return [self.roster[key].starred for key in keys]

    def callouts(
        self,
        axes: Axes,
        labels: Sequence[str],
        owners: Sequence[Sequence[str]],
        anchors: Floats,
        obstacles: Floats,
        lines: Sequence[Floats] = (),
        **style: Any,
    ) -> None:
        """Labels as near their anchors as there is room, with a line to those further off."""
        if not 0 < len(labels) <= MOST_LABELS:
            return
        sizes = np.array([(self.text_width(label) + 2, LABEL_SIZE + 1.5) for label in labels])
        boxes = place_labels(
            anchors,
            sizes,
            obstacles,
            np.array(axes.bbox.padded(-1).extents),
            lines,
            self.width / 4 - 40 * self.is_narrow,
        )
        leaders = []
        for label, languages, anchor, box in zip(labels, owners, anchors, boxes, strict=True):
            if np.isnan(box).any():
                self.footnote("Some labels are left out for lack of room.")
                continue
            # Aligned towards the anchor, so that a narrower font opens no gap there.
            side = int(anchor[0] > box[0]) + int(anchor[0] >= box[2])
            x, y = np.linspace(box[0] + 1, box[2] - 1, 3), box[1::2].mean()
            align = {"ha": ("left", "center", "right")[side], "va": "center_baseline"}
            self.text(x[side], y, label, size=LABEL_SIZE, zorder=5, **align, **style)
            self.mark("label", languages, [(x[0], y), (x[2], y)])
            if np.linalg.norm(nearest_on(box, anchor) - anchor) > 7:
                leaders.append([anchor, nearest_on(box, anchor)])
        self.lines(leaders, color=INK, linewidth=0.4, zorder=3)

    def colour_bar(self, colours: ScalarMappable, beside: Axes, title: str) -> None:
        """Under the panel, if the chart is narrow."""
        box, height = beside.bbox, min(beside.bbox.height, 170)
        place = (box.x1 + 10, box.y1 - height, 8.0, height)
        if self.is_narrow:
            under = box.y0 - (40 if beside.get_xlabel() else 24 if beside.axison else 14)
            place = (box.x0, under, min(box.width, 170), 6)
        axes = self.figure.add_axes(np.divide(place, 72).tolist())
        way = "horizontal" if self.is_narrow else "vertical"
        self.figure.colorbar(colours, axes, label=title, orientation=way).outline.set_linewidth(0.4)

    def legend(self, entries: Sequence[tuple[Artist, str]], title: str | None = None) -> None:
        """Under all that is drawn so far, in as many columns as fit."""
        box = self.extent()
        column = max(self.text_width(label) for _, label in entries) + 25
        self.figure.legend(
            [handle for handle, _ in entries],
            [label for _, label in entries],
            title=title,
            alignment="left",
            ncols=max(int(max(box.width, self.width * self.is_narrow) // column), 1),
            handlelength=1.8 if any(_is_line(handle) for handle, _ in entries) else 1,
            loc="upper left",
            bbox_to_anchor=(box.x0, box.y0 - 9),
            bbox_transform=self._in_points,
        )

    def footnote(self, note: str) -> None:
        if note not in self._footnotes:
            self._footnotes.append(note)

    def finish(self, stamp: str) -> None:
        """Add the key to the families drawn, the footnotes, and what the numbers come from."""
        if self._families:
            entries = [
                (symbol_line(self.roster.symbols[family]), shortened(family))
                for family in sorted(dict(self._families.most_common(MOST_FAMILIES)))
            ]
            if len(self._families) > MOST_FAMILIES:
                self.footnote(f"The key has the {MOST_FAMILIES} largest families.")
            self.legend(entries, "Family, or branch of Indo-European")
        box = self.extent()
        letters = int(max(box.width, self.width - 15) / (0.56 * LABEL_SIZE))
        lines = (line for note in (*self._footnotes, stamp) for line in wrap(note, letters))
        for number, line in enumerate(lines):
            self.text(box.x0, box.y0 - 14 - 9 * number, line, size=LABEL_SIZE, color=GREY)


def plate(alpha: float = 0.75) -> dict[str, Any]:
    """A white backing, for text that lies over lines."""
    return {"facecolor": "white", "alpha": alpha, "linewidth": 0, "pad": 0}


def symbol_line(symbol: Symbol, points: ArrayLike = (), size: float = 5.0) -> Line2D:
    return Line2D(
        *np.reshape(points, (-1, 2)).T,
        linestyle="none",
        marker=symbol.shape,
        markersize=size * {"s": 0.9, "D": 0.82, "o": 1, "*": 1.7}.get(symbol.shape, 1.1),
        markerfacecolor=symbol.colour,
        markeredgecolor=INK,
        markeredgewidth=0.3,
    )


def key_line(**style: Any) -> Line2D:
    """A sample of a line, for a legend."""
    return Line2D([], [], **style)


def row_panel(
    chart: Chart,
    keys: Sequence[str],
    width: float,
    pitch: float,
    labels: Sequence[str] | None = None,
) -> Axes:
    """A panel with a named row for each language, the first at the top and at y = 0."""
    axes = chart.panel(width, pitch * len(keys))
    axes.set(ylim=(len(keys) - 0.5, -0.5), yticks=[])
    heights = axes.bbox.y1 - pitch * (np.arange(len(keys)) + 0.5)
    chart.tags(keys, np.column_stack([np.full(len(keys), axes.bbox.x0 - 6), heights]), 180, labels)
    return axes


def _is_line(handle: Artist) -> bool:
    return isinstance(handle, Line2D) and handle.get_linestyle() != "None"
