"""The report's tables, rounded and with their captions, for LaTeX, Markdown and Word."""

import re
from pathlib import Path

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from tabulate import tabulate

from isophone.base.errors import IsophoneError
from isophone.exports.request import Request
from isophone.report.contents import chosen_views, contents_of
from isophone.report.source import Table, View
from isophone.report.study import Study

LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": r"\textbar{}", "−": "$-$", "²": "$^2$", "–": "--"}
    # At the start of a row, these would be taken for options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
)
LONG_TEXT = 40  # letters, beyond which a column's lines are wrapped

Tables = dict[str, tuple[Table, View]]


def write(request: Request) -> list[Path]:
    views = contents_of(Study(request.con, request.space.encoder)).views
    present = {name: view for name, view in views.items() if view.table}
    tables = {n: (v.table, v) for n, v in chosen_views(present, request.only).items() if v.table}
    if not tables:
        raise IsophoneError("There are no tables. `isophone status` says why.")

    def fill(folder: Path) -> None:
        for name, (table, view) in tables.items():
            (folder / f"{name}.tex").write_text(_latex(name, table, view), encoding="utf-8")
            (folder / f"{name}.md").write_text(_markdown(table, view), encoding="utf-8")
        _save_word(tables, folder / "tables.docx")

    return request.save_folder(fill)


def _caption(view: View) -> str:
    return f"{view.topic.title}. {view.topic.caption} {view.stamp}"


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f]+", " ", text)


def _latex(name: str, table: Table, view: View) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(_one_line(cell).translate(LATEX) for cell in cells) + r" \\"

    columns = "".join(
        "r" if is_numeric else r"p{0.45\linewidth}" if max(map(len, cells)) > LONG_TEXT else "l"
        for is_numeric, cells in zip(table.is_numeric, zip(*table.rows, strict=True), strict=True)
    )
    lines = [
        r"% Needs \usepackage{booktabs, longtable}",
        r"{\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{_caption(view).translate(LATEX)}}}\label{{tab:{name}}} \\",
        *(r"\toprule", line(table.headers), r"\midrule", r"\endfirsthead"),
        *(r"\toprule", line(table.headers), r"\midrule", r"\endhead"),
        *map(line, table.rows),
        *(r"\bottomrule", r"\end{longtable}}", ""),
    ]
    return "\n".join(lines)


def _markdown(table: Table, view: View) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", _one_line(text))

    grid = tabulate(
        [list(map(plain, row)) for row in table.rows],
        list(map(plain, table.headers)),
        "pipe",
        disable_numparse=True,
        colalign=["right" if is_numeric else "left" for is_numeric in table.is_numeric],
    )
    return f"{grid}\n\n{plain(_caption(view))}\n"


def _save_word(tables: Tables, file: Path) -> None:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.size = Pt(9)
    for table, view in tables.values():
        document.add_paragraph(_one_line(_caption(view)), "Caption")
        grid = document.add_table(0, len(table.headers), "Light Shading")
        for texts in (table.headers, *table.rows):
            cells = zip(grid.add_row().cells, texts, table.is_numeric, strict=True)
            for cell, text, is_numeric in cells:
                cell.text = _one_line(text)
                if is_numeric:
                    cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
        document.add_paragraph()
    document.save(str(file))
