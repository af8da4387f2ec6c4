"""One plain page on some placed sets, for the people whose language it is. It needs no build."""

import base64
from importlib.metadata import version
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.templates import filled
from isophone.ingest.store.connection import reading
from isophone.place.inputs import read_inputs
from isophone.place.placing import Placer
from isophone.place.result import PlaceResult
from isophone.report.drawing.looks import Look
from isophone.report.drawing.rendering import svg_of
from isophone.report.drawing.roster import Roster, neighbors_of
from isophone.report.explorer import explorer_data
from isophone.report.figures import placed
from isophone.report.markup import write_page
from isophone.report.source import Source, Topic
from isophone.warehouse.encoders import credited_sources, encoder_row
from isophone.warehouse.tables import Row


def check_page_path(file: Path) -> None:
    if file.suffix.lower() not in (".html", ".htm") or file.is_dir():
        raise IsophoneError(f"Cannot write a page to {file}. Name a file that ends in .html.")


def write_handout(db: Path, result: PlaceResult, file: Path, with_audio: bool = False) -> None:
    if not (sets := result.placed_sets.to_pylist()):
        raise IsophoneError("Nothing was placed, so there is no page to write.")
    roster, encoder = Roster(neighbors_of(result.placements.to_pylist())), sets[0]["encoder"]
    with duckdb.connect() as con:
        con.register("placements", result.placements)
        # Sets that were placed before may be another community's.
        pairs = con.from_arrow(result.set_distances).set_alias("pairs")
        own = con.from_arrow(result.placed_sets).select("language as language_b")
        pairs.join(own, "language_b", "semi").create_view("set_distances")
        source = Source(con, encoder)
        reasons = [row | {"encoder": encoder} for row in result.explanations.to_pylist()]
        data = explorer_data(source, roster, sets, reasons)
        parts = [about | {"pictures": _pictures(source, about, roster)} for about in sets]
    with reading(db) as con:
        row = encoder_row(con, encoder)
        cited = (one for one in credited_sources(con, [row]) if one["citation"])
        credits = {
            r["citation"].rstrip(".") + "." + filled(" Licence: {licence}.", r) for r in cited
        }
        audio = _audio(con, row, {one["key"] for one in data["languages"]}) if with_audio else {}
    title = f"What {sets[0]['name']} sounds like" if len(sets) == 1 else "What these sound like"
    words = {"sets": parts, "credits": sorted(credits), "version": version("isophone")}
    write_page(file, "handout.html", data, audio, title=title, noun="language", **words)


def _pictures(source: Source, about: Row, roster: Roster) -> list[tuple[Topic, str]]:
    """For paper, and for viewers that run no script."""
    views = [placed.ranking(source, about, is_plain=True), placed.on_the_map(source, about)]
    return [
        (view.topic, base64.b64encode(svg_of(view.drawing, roster, Look(), "").encode()).decode())
        for view in views
        if view.drawing
    ]


def _audio(con: Connection, encoder: Row, keys: set[str]) -> Row:
    from isophone.report.audio import players  # a set that is placed again needs no FFmpeg

    def key_of(clip: Row) -> str | None:
        key = placed.key_of(clip) if clip["role"] == "query" else clip["language"]
        return key if key in keys else None

    con.register("neighbors", Placer(read_inputs(con, encoder)).every_clip())
    return players(con, "neighbors", key_of)
