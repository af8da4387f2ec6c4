"""From a drawing function to a Vega specification for the page, or to a file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import vl_convert
from PIL import ImageColor

from isophone.base.progress import listed, notify
from isophone.report.drawing.looks import LABEL_SIZE, Look
from isophone.report.drawing.roster import Roster
from isophone.report.drawing.sheet import Sheet, Spec

DATA = Path(__file__).parents[1] / "data"
PRINT_DPI = 300
SLACK = 0.02  # the share by which type may shrink to make a figure fit
MOST_PIXELS = 60e6
SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*"')
COLOUR = re.compile(r'\b(fill|stroke|stop-color)="(#\w{6}|rgb\([^)]*\))"')
HIDDEN = re.compile(r'<text [^>]*\bopacity="0"[^>]*>[^<]+</text>')
XMLNS = 'xmlns="http://www.w3.org/2000/svg"'
# A line to each label that had to move away from its point, and a backing against other lines.
GAP = "sqrt(pow(datum.x - datum.pointX, 2) + pow(datum.y - datum.pointY, 2))"
LEADER = {
    **{end: {"field": end} for end in ("x", "y")},
    **{f"{end}2": {"field": f"point{end.upper()}"} for end in ("x", "y")},
    "opacity": {"signal": f"datum.text && {GAP} > datum.fontSize ? datum.opacity : 0"},
}
BACKING = {
    **{end: {"field": f"bounds.{end}1"} for end in ("x", "y")},
    **{end: {"field": f"bounds.{end}"} for end in ("x2", "y2")},
    "opacity": {"field": "opacity"},
}


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Sheet], Spec]
    stamp: str  # the encoder and space that its numbers come from

    def on(self, sheet: Sheet) -> Spec:
        return compiled(sheet, sheet.finished(self.draw(sheet), self.stamp))


def compiled(sheet: Sheet, figure: Spec) -> Spec:
    """As Vega, which can place labels where Vega-Lite cannot. The rows stay on the sheet."""
    config = json.loads((DATA / "figures.json").read_bytes())
    spec = vl_convert.vegalite_to_vega({"config": config, **figure})
    spec["marks"] = list(_with_labels(spec, sheet, "[width, height]"))
    return spec


def _with_labels(group: Spec, sheet: Sheet, size: str) -> Iterator[Spec]:
    for mark in group.get("marks", ()):
        yield mark
        if mark["name"].endswith("_group"):
            frame = mark.get("encode", {}).get("update", {})
            sides = (frame[side]["signal"] for side in ("width", "height") if side in frame)
            mark["marks"] = list(_with_labels(mark, sheet, f"[{', '.join(sides)}]"))
        elif layout := sheet.label_layouts.get(mark["name"].removesuffix("_marks")):
            mark["transform"] = [{"type": "label", "size": {"signal": size}, **layout}]
            place = mark["encode"]["update"]
            place |= {"pointX": place["x"], "pointY": place["y"]}
            for kind, style, ends in (("rule", "leader", LEADER), ("rect", "backing", BACKING)):
                own = {"type": kind, "style": style, "encode": {"update": ends}, "zindex": 1}
                yield own | {"from": {"data": mark["name"]}, "interactive": False}
            mark["zindex"] = 2


def with_rows(spec: Spec, sheet: Sheet) -> Spec:
    rows = {name: {"values": own} for name, own in sheet.datasets.items()}
    return spec | {"data": [one | rows.get(one["name"], {}) for one in spec["data"]]}


def svg_of(drawing: Drawing, roster: Roster, look: Look, name: str) -> str:
    """Measured in points, at the width of the look."""
    room = width = look.width and look.width / look.zoom
    notes: list[str] = []
    # A figure only guesses what its labels will take, so it may need another try.
    for _ in range(4):
        sheet = Sheet(roster, width, look.is_grey)
        sheet.notes += notes
        svg = vl_convert.vega_to_svg(with_rows(drawing.on(sheet), sheet), allowed_base_urls=[])
        # A label that has no place stays at the origin.
        n_unplaced = sum('"translate(0,0)"' in text for text in HIDDEN.findall(svg))
        svg = HIDDEN.sub("", svg)
        wide, tall = map(float, SIZE.findall(svg)[0])
        if width and room and wide > (1 + SLACK) * room:
            width = max(width - wide + room, 0.7 * room)
        elif not n_unplaced or notes:
            break
        notes = ["Some labels are left out for lack of room."] * bool(n_unplaced)
    wide = max(wide, room or 0)
    zoom = look.width / wide if look.width else look.zoom
    if zoom < look.zoom * (1 - SLACK):
        notify(f"{name} fits that width only with type of {zoom * LABEL_SIZE:.1f} points.")
    size = f'width="{wide * zoom:g}pt" height="{tall * zoom:g}pt" viewBox="0 0 {wide:g} {tall:g}"'
    # The first rectangle is the background.
    svg = re.sub(
        r'<rect width="[\d.]+"', f'<rect width="{wide:g}"', SIZE.sub(size, svg, 1), count=1
    )
    return COLOUR.sub(_grey, svg) if look.is_grey else svg


def save(svg: str, file: Path) -> None:
    # The converter takes a pixel for a point.
    plain = re.sub(r'(width|height)="([\d.]+)pt"', r'\1="\2"', svg, count=2)
    if format_of(file) == "png":
        wide, tall = map(float, SIZE.findall(plain)[0])
        dpi = min(PRINT_DPI, 72 * (MOST_PIXELS / (wide * tall)) ** 0.5)
        file.write_bytes(vl_convert.svg_to_png(plain, ppi=dpi))
    else:
        file.write_bytes(vl_convert.svg_to_pdf(plain) if format_of(file) == "pdf" else svg.encode())


def format_of(file: Path) -> str:
    return file.suffix.lower().removeprefix(".")


def check_fonts(names: Iterable[str], image_format: str) -> None:
    """A letter that no font has is drawn just as a code that is no letter."""

    def drawn(letter: str) -> bytes:
        text = f'<text y="15" font-family="Liberation Sans">{letter}</text>'
        return vl_convert.svg_to_png(f'<svg {XMLNS} width="20" height="20">{text}</svg>')

    letters = sorted(one for one in set("".join(names)) if one > "\u052f" and one.isalpha())
    if image_format == "svg" or not letters:
        return
    box = drawn("\U0010fffd")
    if missing := [one for one in letters if drawn(one) == box]:
        notify(
            f"No installed font has {listed(missing)}, so boxes stand in for them. "
            "Write SVG, which leaves fonts to the viewer."
        )


def _grey(colour: re.Match[str]) -> str:
    level = ImageColor.getcolor(colour[2], "L")
    return f'{colour[1]}="rgb({level}, {level}, {level})"'
