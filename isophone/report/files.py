"""Figures as SVG, PDF or PNG files: all those of the report, or the picture of one placement."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap

import numpy as np
from more_itertools import map_reduce

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.place.result import PlaceResult
from isophone.report.contents import chosen_views, contents_of
from isophone.report.drawing.chart import GREY, Chart
from isophone.report.drawing.formats import ImageFormat, check_plot_path, format_of
from isophone.report.drawing.looks import Look
from isophone.report.drawing.rendering import Drawing, charted, figure_style, save
from isophone.report.drawing.roster import Roster, neighbors_of, shortened
from isophone.report.figures import placed
from isophone.report.study import Study
from isophone.warehouse.tables import Row

__all__ = ["check_plot_path", "plot_placement", "write_figures"]

MARGIN = 100  # left of a ranking, for its names
NEEDS_COLOUR = "dialect-colours"
CLOSING = "Sounding alike is no evidence of common descent."


def write_figures(
    study: Study,
    folder: Path,
    image_format: ImageFormat,
    look: Look | None = None,
    only: Sequence[str] = (),
) -> list[Path]:
    """One file for each figure that the study has results for, or for each that `only` names."""
    contents = contents_of(study)
    present = {name: view for name, view in contents.views.items() if view.drawing}
    if look and look.is_grey:
        present.pop(NEEDS_COLOUR, None)
    drawings = {
        folder / f"{name}.{image_format}": view.drawing
        for name, view in chosen_views(present, only).items()
        if view.drawing
    }
    if not drawings:
        raise IsophoneError("There is nothing to draw. `isophone status` says why.")
    folder.mkdir(parents=True, exist_ok=True)
    names = [*study.roster.names, *(one.about["name"] for one in contents.placed)]
    with figure_style(names, image_format):
        for file, drawing in drawings.items():
            save(charted(drawing, study.roster, look), file, look)
    return list(drawings)


def plot_placement(result: PlaceResult, file: Path) -> None:
    """For each set its verdict, ranking, confusion bars and t-SNE map, as far as it has them."""
    check_plot_path(file)
    sets = result.placed_sets.to_pylist()
    if not sets:
        raise IsophoneError("Nothing was placed, so there is nothing to draw.")
    roster = Roster(neighbors_of(result.placements.to_pylist()))
    rankings, confusions, maps = (
        map_reduce(table.to_pylist(), lambda row: row["language"])
        for table in (result.placements, result.language_confusions, result.placement_maps)
    )

    def draw(chart: Chart) -> None:
        top = 0.0
        for about in sets:
            parts = (rows.get(about["language"], []) for rows in (rankings, confusions, maps))
            top = _draw_set(chart, top, about, *parts) - 30

    with figure_style([*roster.names, *(about["name"] for about in sets)], format_of(file)):
        chart = charted(Drawing(draw, CLOSING), roster)
        with replacing(file) as draft:
            save(chart, draft)


def _draw_set(
    chart: Chart,
    top: float,
    about: Row,
    ranking: list[Row],
    confusions: list[Row],
    points: list[Row],
) -> float:
    """Draw down from `top`, and return the lowest point reached."""
    chart.text(0, top, f"{shortened(about['name'])}: {about['verdict']}", size=11, weight="bold")
    chart.text(0, top - 13, f"{placed.stamp_of(about)} {placed.sample_of(about)}.", color=GREY)
    summary = wrap(about["summary"], 190 if points else 115)
    for line, words in enumerate(summary):
        chart.text(0, top - 26 - 10 * line, words)
    top = bottom = top - 44 - 10 * len(summary)
    for rows, draw in ((ranking, placed.draw_ranking), (confusions, placed.draw_confusions)):
        if shown := rows[: placed.TOP]:
            chart.origin = np.array([MARGIN, bottom])
            draw(chart, shown)
            bottom -= placed.PITCH * len(shown) + 55
    if points:
        chart.origin = np.array([MARGIN + chart.width, top])
        placed.draw_map(chart, points, about)
        bottom = min(bottom, top - placed.MAP_SIZE - 30)
    return bottom
