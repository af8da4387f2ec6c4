"""Figures as SVG, PDF or PNG files: all those of the report, or the picture of one placement."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import wrap

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.place.result import PlaceResult
from isophone.place.wording import NO_DESCENT, sample_of
from isophone.report.contents import chosen_views, contents_of
from isophone.report.drawing.looks import IMAGE_FORMATS, Look
from isophone.report.drawing.rendering import Drawing, check_fonts, format_of, save, svg_of
from isophone.report.drawing.roster import Roster, neighbors_of, shortened
from isophone.report.drawing.sheet import Sheet, Spec, stacked
from isophone.report.figures import placed
from isophone.report.study import Study
from isophone.warehouse.tables import Row

NEEDS_COLOUR = "dialect-colours"


def write_figures(
    study: Study, folder: Path, image_format: str, look: Look, only: Sequence[str] = ()
) -> None:
    """One file for each figure that the study has results for, or for each that `only` names."""
    contents = contents_of(study)
    present = {name: view for name, view in contents.views.items() if view.drawing}
    if look.is_grey:
        present.pop(NEEDS_COLOUR, None)
    if not (views := chosen_views(present, only)):
        raise IsophoneError("There is nothing to draw. `isophone status` says why.")
    names = [*study.roster.names, *(one.about["name"] for one in contents.placed)]
    check_fonts(names, image_format)
    for name, view in views.items():
        if view.drawing:
            save(svg_of(view.drawing, study.roster, look, name), folder / f"{name}.{image_format}")


def check_plot_path(file: Path) -> None:
    if format_of(file) not in IMAGE_FORMATS:
        raise IsophoneError(f"Cannot draw to {file}. End its name with .png, .svg or .pdf.")
    if file.is_dir():
        raise IsophoneError(f"{file} is a folder. Name a file to write.")


def plot_placement(result: PlaceResult, file: Path) -> None:
    """For each set its verdict, ranking, confusion bars and t-SNE map, as far as it has them."""
    if not (sets := result.placed_sets.to_pylist()):
        raise IsophoneError("Nothing was placed, so there is nothing to draw.")
    roster = Roster(neighbors_of(result.placements.to_pylist()))
    check_fonts([*roster.names, *(about["name"] for about in sets)], format_of(file))

    def draw(sheet: Sheet) -> Spec:
        return stacked([part for about in sets for part in _parts(sheet, result, about)])

    with replacing(file) as draft:
        save(svg_of(Drawing(draw, NO_DESCENT), roster, Look(), file.name), draft)


def _parts(sheet: Sheet, result: PlaceResult, about: Row) -> Iterator[Spec]:
    facts = f"{placed.stamp_of(about)} {sample_of(about)}."
    title = {"text": f"{shortened(about['name'])}: {about['verdict']}", "fontSize": 11}
    title |= {"subtitle": [facts, *wrap(about["summary"], 130)], "subtitleFontSize": 8}
    yield sheet.marks("point", []) | {"title": title, "width": 1, "height": 1}
    if ranking := result.of_set("placements", about)[: placed.TOP]:
        yield sheet.with_legends(placed.draw_ranking(about, sheet, ranking))
    if confusions := result.of_set("language_confusions", about)[: placed.TOP]:
        yield sheet.with_legends(placed.draw_confusions(sheet, confusions))
    if points := result.of_set("placement_maps", about):
        yield sheet.with_legends(placed.draw_map(about, sheet, points))
