"""One plain page on each placed set, for the people whose language it is. It needs no build."""

from importlib.metadata import version
from pathlib import Path

import duckdb

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.base.progress import counted
from isophone.ingest.store.connection import reading
from isophone.place.result import PlaceResult
from isophone.place.wording import explanation
from isophone.report.drawing.rendering import figure_style
from isophone.report.drawing.roster import Roster, neighbors_of
from isophone.report.figures import placed
from isophone.report.markup import pictures_of, template
from isophone.report.source import Source
from isophone.report.wording import filled
from isophone.warehouse.encoders import credited_sources, encoder_row
from isophone.warehouse.tables import Row


def check_page_path(file: Path) -> None:
    if file.suffix.lower() not in (".html", ".htm") or file.is_dir():
        raise IsophoneError(f"Cannot write a page to {file}. Name a file that ends in .html.")


def write_handout(db: Path, result: PlaceResult, file: Path) -> None:
    sets = result.placed_sets.to_pylist()
    if not sets:
        raise IsophoneError("Nothing was placed, so there is no page to write.")
    roster = Roster(neighbors_of(result.placements.to_pylist()))
    with duckdb.connect() as con, figure_style(roster.names):
        for table in ("placed_sets", "placements"):
            con.register(table, getattr(result, table))
        source = Source(con, sets[0]["encoder"])
        parts = [_part(source, result, about, roster) for about in sets]
    page = template("handout.html").render(
        sets=parts, version=version("isophone"), credits=_credits(db, sets[0]["encoder"])
    )
    with replacing(file) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")


def _part(source: Source, result: PlaceResult, about: Row, roster: Roster) -> Row:
    nearest, reasons = (
        [row for row in table.to_pylist() if row["language"] == about["language"]]
        for table in (result.placements, result.explanations)
    )
    views = [placed.on_the_map(source, about), placed.ranking(source, about, is_plain=True)]
    minutes = round(about["duration_s"] / 60)
    return about | {
        "length": counted(minutes, "minute")
        if minutes > 1
        else f"{about['duration_s']:.0f} seconds",
        "among": filled(", and compared them with {space_size} languages", about),
        "explanation": explanation(nearest[:1], reasons),
        "views": [
            (view, pictures_of(view.drawing, roster, view.topic.name))
            for view in views
            if view.drawing
        ],
    }


def _credits(db: Path, encoder: str) -> list[str]:
    with reading(db) as con:
        sources = credited_sources(con, [encoder_row(con, encoder)])
    cited = (row for row in sources if row["citation"])
    return sorted(
        {r["citation"].rstrip(".") + "." + filled(" Licence: {licence}.", r) for r in cited}
    )
