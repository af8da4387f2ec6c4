"""What the two pages share: their templates, and figures as inline SVG."""

import re

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from isophone.report.drawing.looks import Look
from isophone.report.drawing.rendering import DATA, Drawing, InlinePicture, charted, inline
from isophone.report.drawing.roster import Roster
from isophone.report.figures.placed import sample_of

# On a phone that is 390 pixels wide, the labels of a figure this wide are 9 pixels high.
NARROW = Look(width=275)


def template(name: str) -> Template:
    pages = Environment(
        loader=FileSystemLoader(DATA),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters |= {"prose": _prose, "sample": sample_of}
    return pages.get_template(name)


def pictures_of(drawing: Drawing, roster: Roster, name: str) -> list[InlinePicture]:
    """One for a wide screen or for paper, and one for a phone. Call it in `figure_style`."""
    looks = {name: Look(), f"{name}-narrow": NARROW}
    return [inline(charted(drawing, roster, look), own) for own, look in looks.items()]


def _prose(text: str) -> Markup:
    """Text as HTML, with commands between backticks set as code."""
    html = str(escape(text)).replace(" = ", "&nbsp;=&nbsp;")
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html))
