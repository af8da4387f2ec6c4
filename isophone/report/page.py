"""The report: one HTML file that holds everything it shows."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from isophone.base.atomic_files import replacing
from isophone.base.progress import counted
from isophone.base.sql import has_relation
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness
from isophone.report.contents import Contents, contents_of
from isophone.report.drawing.rendering import DATA, InlinePicture, charted, figure_style, inline
from isophone.report.drawing.roster import Language
from isophone.report.figures.placed import RANKING, key_of, sample_of
from isophone.report.findings import findings, limits
from isophone.report.methods import methods
from isophone.report.study import Study
from isophone.warehouse.publishing import check_marts, refuse_private_names
from isophone.warehouse.tables import Row

PAIRS = """
    select language_a, language_b, lda_cosine, lda_cosine_low, lda_cosine_high, raw_cosine,
        geographic_km, lexical_ldnd
    from language_distances
    where encoder = $encoder and language_a < language_b
    order by lda_cosine, raw_cosine, language_a, language_b
"""


def write_report(
    db: Path, out: Path, encoder: str | None = None, include_private: bool = False
) -> None:
    """`include_private` allows a study whose units are named after speakers or files."""
    with reading(db) as con:
        check_marts(con, allow_mixed=has_relation(con, "spaces") and has_relation(con, "clips"))
        if not include_private:
            refuse_private_names(con)
        study = Study(con, encoder)
        contents = contents_of(study)
        text = {
            "title": _title(study, contents),
            "findings": findings(study, contents.placed),
            "limits": limits(study),
            "methods": methods(study, contents.placed),
        }
        data = {
            "languages": _languages(study),
            "pairs": _lists(study.rows(PAIRS)),
            "pairsSql": study.sql(PAIRS),
            "placed": [_placed(study, one.about) for one in contents.placed],
        }
    with replacing(out) as draft:
        draft.write_text(_html(study, contents, text, data), encoding="utf-8", newline="\n")


def _html(study: Study, contents: Contents, text: dict[str, Any], data: dict[str, Any]) -> str:
    pictures = _pictures(study, contents)
    script = (DATA / "report.js").read_text(encoding="utf-8")
    pages = Environment(
        loader=FileSystemLoader(DATA),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters |= {"prose": _prose, "sample": sample_of}
    names = {id(view): name for name, view in contents.views.items()}
    return pages.get_template("report.html").render(
        **text,
        study=study,
        contents=contents,
        name_of=lambda view: names[id(view)],
        pictures=pictures,
        warning=None if study.freshness is Freshness.FRESH else study.freshness.value,
        settings={
            name: json.dumps(value, ensure_ascii=False) for name, value in study.settings.items()
        },
        data=data
        | {"marks": {name: picture.marks for name, picture in pictures.items()}}
        | {"choices": {name: picture.choice for name, picture in pictures.items()}},
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _title(study: Study, contents: Contents) -> str:
    if study.space.n_languages > 1:
        return f"How {len(study.analysed)} {study.nouns} sound"
    if len(contents.placed) == 1:
        return f"What {contents.placed[0].about['name']} sounds like"
    return "What these recordings sound like"


def _pictures(study: Study, contents: Contents) -> dict[str, InlinePicture]:
    with figure_style(study.roster.names):
        return {
            name: inline(charted(view.drawing, study.roster), name)
            for name, view in contents.views.items()
            if view.drawing and not view.table
        }


def _languages(study: Study) -> list[Row]:
    samples = {row["language"]: row for row in study.languages}
    return [
        {"key": key, "name": language.name, "about": _about(language, samples.get(key))}
        for key, language in study.roster.languages.items()
    ]


def _about(language: Language, sample: Row | None) -> str:
    facts = [language.family]
    if sample:
        sizes = {"clip": sample["n_clips"], "speaker": sample["n_speakers"]}
        facts += [counted(size, noun) for noun, size in sizes.items() if size]
    if language.is_trained is False:
        facts.append("the encoder was not trained on it")
    if not (sample and sample["is_analysed"]):
        facts.append("no distances in this study")
    return " · ".join(facts)


def _placed(study: Study, about: Row) -> Row:
    names = {"encoder": about["encoder"], "language": about["language"]}
    return {
        "key": key_of(about),
        "name": f"{about['name']} (placed)",
        "about": f"{about['verdict'].capitalize()} · {sample_of(about)} · {about['encoder']}",
        "sql": study.sql(RANKING, **names),
        "ranking": study.rows(RANKING, **names),
    }


def _lists(rows: list[Row]) -> list[list[Any]]:
    """Rows without their column names, to more digits than the page shows."""
    return [
        [round(value, 6) if isinstance(value, float) else value for value in row.values()]
        for row in rows
    ]


def _prose(text: str) -> Markup:
    """Text as HTML, with commands between backticks set as code."""
    html = str(escape(text)).replace(" = ", "&nbsp;=&nbsp;")
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html))
