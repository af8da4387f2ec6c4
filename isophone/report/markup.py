"""What the two pages share: the explorer, the scripts and the templates."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import vl_convert
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from isophone.base.atomic_files import replacing
from isophone.place.wording import sample_of
from isophone.report.drawing.rendering import DATA
from isophone.report.drawing.roster import Roster
from isophone.report.drawing.sheet import Sheet
from isophone.report.explorer import explorer_map
from isophone.report.pair_data import packed_json
from isophone.warehouse.tables import Row

SCRIPTS = ("pairs.js", "figures.js", "map.js", "panel.js", "choosing.js")


def write_page(file: Path, template: str, data: Row, audio: Row, **words: Any) -> None:
    sheet = Sheet(Roster([]))
    data = data | {
        "map": explorer_map(sheet),
        "datasets": data.get("datasets", {}) | sheet.datasets,
    }
    own = "\n".join((DATA / name).read_text("utf-8") for name in SCRIPTS)
    scripts = [vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed"), own]
    digests = (base64.b64encode(hashlib.sha256(one.encode()).digest()).decode() for one in scripts)
    pages = Environment(
        loader=FileSystemLoader(DATA),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"prose": _prose, "sample": sample_of}
    html = pages.get_template(template).render(
        **words, data=packed_json(data), audio=audio, scripts=scripts, digests=list(digests)
    )
    with replacing(file) as draft:
        draft.write_text(html, encoding="utf-8", newline="\n")


def _prose(text: str) -> Markup:
    """Text as HTML, with commands between backticks set as code."""
    html = str(escape(text)).replace(" = ", "&nbsp;=&nbsp;")
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html))
