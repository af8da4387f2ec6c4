"""The report: one HTML file that holds everything it shows."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

import pyarrow as pa
from more_itertools import flatten

from isophone.base.atomic_files import replacing
from isophone.base.csv_text import write_csv
from isophone.base.progress import counted
from isophone.base.sql import has_relation
from isophone.ingest.languages.labels import codes_of, names_of
from isophone.ingest.measures.records import SHIPPED_TITLES, TITLES
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness
from isophone.report import findings
from isophone.report.contents import Contents, contents_of
from isophone.report.drawing.chart import MOST_LABELS
from isophone.report.drawing.rendering import DATA, figure_style
from isophone.report.drawing.roster import Language
from isophone.report.figures.placed import RANKING, key_of, sample_of
from isophone.report.markup import pictures_of, template
from isophone.report.methods import methods
from isophone.report.pair_data import MANY_PAIRS, packed_json, packed_pairs
from isophone.report.source import View
from isophone.report.study import Study
from isophone.warehouse.publishing import check_marts, refuse_private_names
from isophone.warehouse.tables import Row

SCRIPTS = ("pairs.js", "pictures.js", "saving.js", "report.js")
# The page puts the chosen languages in place of these. No name can hold that character.
SIDES = {"a": "\0a", "b": "\0b"}
CHOICE_SQL = {
    "nearest": "from nearest_languages($a, k := 10, encoder := $encoder)",
    "pair": """
        select d.*, predicted_lda_cosine
        from language_distances as d
        left join regression_residuals as r
            on r.encoder = d.encoder
            and r.language_a = least(d.language_a, d.language_b)
            and r.language_b = greatest(d.language_a, d.language_b)
        where d.encoder = $encoder and d.language_a = $a and d.language_b = $b
    """,
    "explained": "from explain_pair($a, $b)",
}
PLACED_PAIR = "from placements where encoder = $encoder and language = $a and neighbor = $b"
SET_PAIRS = "from set_distances where encoder = $encoder and language_a = $a"
EXPLANATIONS = """
    select unnest(explanations, recursive := true) from main_intermediate.int_placed_sets
    where encoder = $encoder and language = $a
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
        data = {"pairs": packed_pairs(study)}
        contents = contents_of(study)
        text = {
            "title": _title(study, contents),
            "answer": findings.answer(study, contents.placed),
            "sureness": findings.sureness(study, contents.placed),
            "findings": findings.others(study),
            "limits": findings.limits(study),
            "methods": methods(study, contents.placed),
        }
        choices = {
            "languages": _languages(study, contents),
            "placed": [_placed(study, one.about) for one in contents.placed],
            "titles": TITLES | SHIPPED_TITLES,
            "sql": {name: study.sql(query, **SIDES) for name, query in CHOICE_SQL.items()},
        }
    with replacing(out) as draft:
        html = _html(study, contents, text, data | choices)
        draft.write_text(html, encoding="utf-8", newline="\n")


def _html(study: Study, contents: Contents, text: dict[str, Any], data: dict[str, Any]) -> str:
    views = contents.views
    with figure_style(study.roster.names):
        pictures = {
            name: pictures_of(view.drawing, study.roster, name)
            for name, view in views.items()
            if view.drawing and not view.table
        }
    files = {name: list(_files(name, view)) for name, view in views.items()}
    # The SVG of a large study would be most of the page, so it is packed with the rest.
    is_large = len(study.analysed) > MOST_LABELS
    marks = {
        one.name: {"marks": one.marks, "choice": one.choice, "svg": one.svg if is_large else None}
        for one in flatten(pictures.values())
    }
    rows = {file: _csv(table) for own in files.values() for file, _, table in own}
    script = "\n".join(['"use strict";', *((DATA / name).read_text("utf-8") for name in SCRIPTS)])
    names = {id(view): name for name, view in views.items()}
    return template("report.html").render(
        **text,
        study=study,
        contents=contents,
        outline=_outline(contents),
        name_of=lambda view: names[id(view)],
        pictures=pictures,
        files={name: {file: title for file, title, _ in own} for name, own in files.items()},
        warning=None if study.freshness is Freshness.FRESH else study.freshness.value,
        settings={
            name: json.dumps(value, ensure_ascii=False) for name, value in study.settings.items()
        },
        is_large=is_large,
        data=data | {"bulk": packed_json({"pictures": marks, "rows": rows})},
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _title(study: Study, contents: Contents) -> str:
    if study.space.n_languages > 1:
        return f"How {len(study.analysed):,} {study.nouns} sound"
    if len(contents.placed) == 1:
        return f"What {contents.placed[0].about['name']} sounds like"
    return "What these recordings sound like"


def _outline(contents: Contents) -> list[tuple[str, str, list[View]]]:
    return [
        ("findings", "The answer", []),
        *([("placed", "Placed recordings", [])] if contents.placed else []),
        *((section.name, section.title, section.views) for section in contents.sections),
        ("methods", "Methods", []),
    ]


def _files(name: str, view: View) -> Iterator[tuple[str, str, pa.Table]]:
    """A file name, a button's text and the rows, for each query of a view."""
    for turn, (query, table) in enumerate(view.results.items()):
        mart = re.findall(r"\bfrom (\w+)", query)[0]
        yield (
            (f"{name}-{turn + 1}.csv", f"CSV of {mart}", table)
            if turn
            else (f"{name}.csv", "CSV", table)
        )


def _csv(table: pa.Table) -> str | None:
    """None for the rows of very many pairs, which the page writes from its packed ones."""
    if len(table) > MANY_PAIRS and "language_b" in table.column_names:
        return None
    write_csv(text := StringIO(), table.column_names, map(_cells, table.to_pylist()))
    return text.getvalue()


def _cells(row: Mapping[str, Any]) -> list[Any]:
    return [
        json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else cell
        for cell in row.values()
    ]


def _languages(study: Study, contents: Contents) -> list[Row]:
    """The study's, and the nearest of each placed set. The roster has far-off references too."""
    samples = {row["language"]: row for row in study.languages}
    near = {row["neighbor"] for one in contents.placed for row in _ranking(study, one.about)}
    return [
        {"key": key, "name": language.name, "about": _about(language, samples.get(key))}
        | {
            "labels": [*codes_of(key), *names_of(key)]
            * (key in near or study.space.unit == "language")
        }
        for key, language in study.roster.languages.items()
        if key in samples or key in near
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
    return f"{language.name}: {' · '.join(facts)}"


def _ranking(study: Study, about: Row) -> list[Row]:
    return study.rows(RANKING, encoder=about["encoder"], language=about["language"])


def _placed(study: Study, about: Row) -> Row:
    encoder, language = about["encoder"], about["language"]
    return {
        "key": key_of(about),
        "language": language,
        "name": f"{about['name']} (placed)",
        "about": f"{about['verdict'].capitalize()} · {sample_of(about)} · {encoder}",
        "ranking": _ranking(study, about),
        "explanations": study.rows(EXPLANATIONS, encoder=encoder, a=language),
        "sets": {
            key_of({"encoder": encoder, "language": row["language_b"]}): {
                "distance": row["distance"],
                "low": row["distance_low"],
                "high": row["distance_high"],
            }
            for row in study.rows(SET_PAIRS, encoder=encoder, a=language)
        },
        "sql": study.sql(RANKING, encoder=encoder, language=language),
        "pairSql": study.sql(PLACED_PAIR, encoder=encoder, **SIDES),
        "setSql": study.sql(f"{SET_PAIRS} and language_b = $b", encoder=encoder, **SIDES),
    }
