"""The report: one HTML file that holds everything it shows."""

import json
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import pyarrow as pa

from isophone.base.csv_text import write_csv
from isophone.base.sql import has_relation
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness
from isophone.report import findings
from isophone.report.contents import Contents, contents_of
from isophone.report.drawing.rendering import Drawing
from isophone.report.drawing.sheet import FULL_WIDTH, Sheet, Spec
from isophone.report.explorer import SIDES, explorer_data
from isophone.report.figures.distances import CLOSEST
from isophone.report.figures.placed import key_of
from isophone.report.markup import write_page
from isophone.report.methods import methods
from isophone.report.pair_data import MANY_PAIRS, packed_pairs
from isophone.report.source import View
from isophone.report.study import Study
from isophone.warehouse.publishing import check_marts, refuse_private_names
from isophone.warehouse.tables import Row

NEAREST = "from nearest_languages($a, k := 8, encoder := $encoder)"
PAIR = """
    select d.*, predicted_lda_cosine, residual
    from language_distances as d
    left join regression_residuals as r
        on r.encoder = d.encoder
        and r.language_a = least(d.language_a, d.language_b)
        and r.language_b = greatest(d.language_a, d.language_b)
    where d.encoder = $encoder and d.language_a = $a and d.language_b = $b;

    from explain_pair($a, $b)
"""
DOUBTS = """
    select language, glottocode, (
        select list({'finding': finding, 'detail': detail} order by finding)
        from quality_findings as q where encoder = $encoder and q.language = languages.language
    ) as doubts
    from languages
"""
EXPLANATIONS = """
    select encoder, language, unnest(explanations, recursive := true)
    from main_intermediate.int_placed_sets
"""
# On a phone that is 390 pixels wide, the labels of a figure this wide are 9 pixels high.
PHONE_WIDTH = 275


def write_report(
    db: Path,
    out: Path,
    encoder: str | None = None,
    include_private: bool = False,
    with_audio: bool = False,
) -> None:
    """`include_private` allows a study whose units are named after speakers or files."""
    with reading(db) as con:
        check_marts(con, allow_mixed=has_relation(con, "spaces") and has_relation(con, "clips"))
        if not include_private:
            refuse_private_names(con)
        study = Study(con, encoder)
        contents = contents_of(study)
        pairs, numbers = packed_pairs(study)
        data, audio = _data(study, contents) | {"pairs": pairs}, {}
        if with_audio:
            from isophone.report.audio import players  # no other report needs FFmpeg

            keys = {one["key"] for one in data["languages"]}
            audio = players(con, "clip_neighbors", lambda clip: _key(study, clip, keys))
        names = {id(view): name for name, view in contents.views.items()}
        write_page(
            out,
            "report.html",
            data,
            audio,
            title=_title(study, contents),
            noun=study.noun,
            numbers=numbers,
            study=study,
            contents=contents,
            closest=[row for row in study.rows(CLOSEST) if row["lda_cosine"] is not None],
            answer=findings.answer(study, contents.placed),
            limits=findings.limits(study),
            methods=methods(study, contents.placed),
            name_of=lambda view: names[id(view)],
            files_of=lambda view: list(_files(names[id(view)], view)),
            warning=None if study.freshness is Freshness.FRESH else study.freshness.value,
            settings={
                key: json.dumps(one, ensure_ascii=False) for key, one in study.settings.items()
            },
        )


def _key(study: Study, clip: Row, keys: set[str]) -> str | None:
    if clip["role"] == "query":
        return key_of(clip) if key_of(clip) in keys else None
    is_shown = clip["encoder"] == study.space.encoder and clip["language"] in keys
    return clip["language"] if is_shown else None


def _data(study: Study, contents: Contents) -> Row:
    doubts = {row["language"]: row for row in study.rows(DOUBTS)}
    studied = [row | doubts.get(row["language"], {}) for row in study.languages]
    sets, views, datasets = [one.about for one in contents.placed], contents.views.items(), {}
    reasons, are_languages = study.rows(EXPLANATIONS), study.space.unit == "language"

    def layouts(drawing: Drawing) -> dict[str, Spec]:
        specs: dict[str, Spec] = {}
        for name, width in {"full": None, "page": FULL_WIDTH, "phone": PHONE_WIDTH}.items():
            specs[name] = drawing.on(sheet := Sheet(study.roster, width))
            datasets.update(sheet.datasets)
        return specs

    return explorer_data(study, study.roster, sets, reasons, studied, are_languages) | {
        "sql": {"nearest": study.sql(NEAREST, **SIDES), "pair": study.sql(PAIR, **SIDES)},
        "figures": {name: layouts(v.drawing) for name, v in views if v.drawing and not v.table},
        "datasets": datasets,
        "rows": {file: _csv(rows) for name, view in views for file, _, rows in _files(name, view)},
    }


def _title(study: Study, contents: Contents) -> str:
    if study.space.n_languages > 1:
        return f"How {len(study.analysed):,} {study.nouns} sound"
    if len(contents.placed) == 1:
        return f"What {contents.placed[0].about['name']} sounds like"
    return "What these recordings sound like"


def _files(name: str, view: View) -> Iterator[tuple[str, str, pa.Table]]:
    """A file name, a button's text and the rows, for each query of a view."""
    for turn, (query, table) in enumerate(view.results.items(), 1):
        if turn == 1:
            yield f"{name}.csv", "CSV", table
        else:
            mart = re.findall(r"\bfrom (\w+)", query)[0]
            yield f"{name}-{turn}.csv", f"CSV of {mart}", table


def _csv(table: pa.Table) -> str | None:
    """None for the rows of very many pairs, which the page writes from its packed ones."""
    if len(table) > MANY_PAIRS and "language_b" in table.column_names:
        return None
    rows = (
        [
            json.dumps(one, ensure_ascii=False) if isinstance(one, list) else one
            for one in row.values()
        ]
        for row in table.to_pylist()
    )
    write_csv(text := StringIO(), table.column_names, rows)
    return text.getvalue()
