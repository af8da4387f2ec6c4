"""From a drawing function to a picture: for a file, or with its marks for the page."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from isophone.base.progress import listed, notify
from isophone.report.drawing.chart import Chart
from isophone.report.drawing.formats import format_of
from isophone.report.drawing.looks import LABEL_SIZE, Look, enlarge, turn_grey
from isophone.report.drawing.roster import Roster

DATA = Path(__file__).parents[1] / "data"
FONT = "DejaVu Sans"  # it comes with Matplotlib, and has IPA, Greek and Cyrillic
PRINT_DPI, SCREEN_DPI = 300, 200
MARGIN = 3
SLACK = 0.02  # the share by which type may shrink to make a figure fit
MOST_PIXELS = 60e6
# With no date in them, the same results make the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}

Draw = Callable[[Chart], None]


@dataclass(frozen=True)
class Drawing:
    draw: Draw
    stamp: str  # the encoder and space that its numbers come from


@dataclass(frozen=True)
class InlinePicture:
    name: str
    svg: str
    width: float
    marks: list[list[Any]]  # kind, languages, tip, then x and y of each point
    choice: dict[str, Any] | None  # what `Chart.follow_choice` asked for


@contextmanager
def figure_style(names: Iterable[str], image_format: str = "svg") -> Iterator[None]:
    """Our style in place of the user's own, with installed fonts for the scripts of `names`."""
    fonts, undrawable = _fonts_for(frozenset("".join(names)))
    if undrawable and image_format != "svg":
        notify(
            f"No installed font has {listed(sorted(undrawable))}, so boxes stand in for them. "
            "Write SVG, which leaves fonts to the viewer."
        )
    style: list[Any] = [
        "default",
        DATA / "figures.mplstyle",
        {"font.family": [*fonts, "sans-serif"]},
    ]
    with matplotlib.style.context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def charted(drawing: Drawing, roster: Roster, look: Look | None = None) -> Chart:
    look = look or Look()
    room = look.width and look.width / look.zoom - 2 * MARGIN
    width = room
    # A figure only guesses what its axes' labels will take, so it may need a second try.
    for _ in range(3):
        chart = Chart(roster.in_grey() if look.is_grey else roster, width)
        drawing.draw(chart)
        chart.finish(drawing.stamp)
        if not (width and room) or (excess := chart.extent().width - room) < SLACK * room:
            break
        width = max(width - excess, room * 0.7)
    return chart


def save(chart: Chart, file: Path, look: Look | None = None) -> None:
    look = look or Look()
    box, zoom = chart.extent().padded(MARGIN), look.zoom
    if look.width:
        zoom = min(zoom, look.width / box.width)
        box = box.padded((look.width / zoom - box.width) / 2, 0)
        if zoom < look.zoom * (1 - SLACK):
            notify(f"{file.name} fits that width only with type of {zoom * LABEL_SIZE:.1f} points.")
    if zoom != 1:
        enlarge(chart.figure, zoom)
        box = box.transformed(Affine2D().scale(zoom))
    if look.is_grey:
        turn_grey(chart.figure)
    dpi = min(PRINT_DPI, 72 * (MOST_PIXELS / (box.width * box.height)) ** 0.5)
    _write(chart, file, format_of(file), box, dpi, file.stem)


def inline(chart: Chart, name: str) -> InlinePicture:
    box, file = chart.extent().padded(MARGIN), io.BytesIO()
    _write(chart, file, "svg", box, SCREEN_DPI, name)
    svg = file.getvalue().decode()
    # Every figure numbers its groups from 1, and ids must be unique in a page.
    svg = re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :])
    svg = svg.replace('<g id="area-', '<g data-area="')
    svg = re.sub(r'(?<=base64,)[^"]{200000,}', lambda png: _with_a_palette(png[0]), svg)
    marks = [
        [mark.kind, mark.languages, mark.tip, *points.round(1).ravel().tolist()]
        for mark in chart.marks
        for points in [(mark.points - (box.x0, box.y1)) * (1, -1)]
    ]
    return InlinePicture(name, re.sub(r"\n\s*", " ", svg), box.width, marks, chart.choice)


def _with_a_palette(png: str) -> str:
    """A third of the size. A scale of colours has no more than 256 anyway."""
    file = io.BytesIO()
    with Image.open(io.BytesIO(base64.b64decode(png))) as image:
        is_opaque = image.getchannel("A").getextrema()[0] == 255
        (image.convert("RGB") if is_opaque else image).quantize().save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def _write(
    chart: Chart, file: Path | io.BytesIO, image_format: str, box: Bbox, dpi: float, salt: str
) -> None:
    with mpl.rc_context({"svg.hashsalt": salt}):
        chart.figure.savefig(
            file,
            format=image_format,
            dpi=dpi,
            bbox_inches=box.transformed(Affine2D().scale(1 / 72)),
            metadata=METADATA[image_format],
        )


@cache
def _fonts_for(letters: frozenset[str]) -> tuple[list[str], set[str]]:
    """Font families that between them have these letters, and the letters that none has."""
    fonts = [FONT]
    missing = {letter for letter in letters if letter.isprintable()} - _letters_of(findfont(FONT))
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        if not missing:
            break
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if is_plain and Path(font.fname).exists() and missing & (own := _letters_of(font.fname)):
            fonts.append(font.name)
            missing -= own
    return fonts, missing


def _letters_of(font_file: str) -> set[str]:
    return set(map(chr, get_font(font_file).get_charmap()))
