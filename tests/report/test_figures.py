"""The figures as drawn and as files."""

import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import vl_convert
from PIL import Image
from pypdf import PdfReader
from report_examples import AWKWARD, FIGURES, placed_in, read_study
from shapely import Point, Polygon, box

from isophone.base.errors import IsophoneError
from isophone.exports import export
from isophone.ingest.store.connection import reading
from isophone.report.drawing.looks import Look
from isophone.report.drawing.maps import coasts
from isophone.report.drawing.rendering import check_fonts, svg_of, with_rows
from isophone.report.drawing.roster import Roster
from isophone.report.drawing.sheet import Sheet
from isophone.report.files import check_plot_path, plot_placement

NAMING_ALL = ["lda-scatter", "distance-heat-map", "neighbour-profile", "dendrogram", "neighbornet"]


def rows_drawn(db, encoder, name):
    """The rows of each of a figure's layers."""
    study, views = read_study(db, encoder)
    views[name].drawing.on(sheet := Sheet(study.roster))
    return [rows for rows in sheet.datasets.values() if rows]


def texts_of(svg):
    root = ElementTree.fromstring(svg) if isinstance(svg, str) else ElementTree.parse(svg)
    return [words for text in root.iterfind(".//{*}text") for words in text.itertext()]


def marks_in(scene):
    yield scene
    for item in scene.get("items", ()):
        yield from marks_in(item)


@pytest.mark.parametrize(
    ("db", "encoder", "size"), [("real_db", None, 54), ("generated_db", "many", 106)]
)
def test_every_language_is_named(request, db, encoder, size):
    study, views = read_study(request.getfixturevalue(db), encoder)
    assert len(study.analysed) == size
    for name in [*NAMING_ALL, "world-map"]:
        svg = svg_of(views[name].drawing, study.roster, Look(), name)
        shown = (row for row in study.analysed if name != "world-map" or row["latitude"])
        labels = {study.roster[row["language"]].label for row in shown}
        assert labels - {text.rstrip("*") for text in texts_of(svg)} == set(), name


@pytest.mark.parametrize("name", ["lda-scatter", "world-map"])
def test_no_placed_labels_overlap(real_db, name):
    study, views = read_study(real_db)
    spec = views[name].drawing.on(sheet := Sheet(study.roster))
    scene = vl_convert.vega_to_scenegraph(with_rows(spec, sheet))["scenegraph"]
    layers = [
        [box(one["x"], one["y"], one["x2"], one["y2"]).buffer(-0.6) for one in backings]
        for mark in marks_in(scene)
        if (backings := [i for i in mark.get("items", ()) if i.get("fillOpacity") == 0.7])
    ]
    assert sum(not one.is_empty for labels in layers for one in labels) >= 50
    assert not any(a.intersects(b) for labels in layers for a, b in combinations(labels, 2))


def test_a_crowded_figure_says_that_it_left_labels_out(generated_db):
    study, views = read_study(generated_db, "many")
    texts = texts_of(svg_of(views["lda-scatter"].drawing, study.roster, Look(150), ""))
    assert "Some labels are left out for lack of room." in " ".join(texts)
    assert 5 < len({one.label for one in study.roster.languages.values()} & set(texts)) < 106


def test_the_world_map_has_no_more_lines_than_languages(real_db):
    lines = next(rows for rows in rows_drawn(real_db, None, "world-map") if "language_a" in rows[0])
    pairs = {(line["language_a"], line["language_b"]) for line in lines}
    assert ("ekk", "fin") in pairs and len(pairs) < 54


@pytest.mark.parametrize("name", ["dendrogram", "neighbornet"])
def test_languages_new_to_the_encoder_are_starred(real_db, tmp_path, name):
    (file,) = export(real_db, "figures", tmp_path, only=[name])
    assert {"Irish*", "Welsh", "* The encoder was not trained on its language."} <= {
        *texts_of(file)
    }


def test_a_fitted_line_is_the_model_of_the_marts(real_db):
    with reading(real_db) as con:
        query = "select lda_cosine, geographic_km, lexical_ldnd from regression_residuals"
        speech, km, lexical = np.transpose(con.sql(query).fetchall())

    def design(km, lexical):
        geo, lex = np.sqrt(km), np.exp(lexical)
        return np.column_stack([np.ones(len(geo)), geo, lex, geo * lex])

    coefficients = np.linalg.lstsq(design(km, lexical), np.exp(speech))[0]
    (fits,) = (rows for rows in rows_drawn(real_db, None, "regression") if "path" in rows[0])
    x, y, level = np.transpose([(row["x"], row["y"], row["path"]) for row in fits])
    assert len(set(level)) == 3
    np.testing.assert_allclose(np.exp(y), design(x, level) @ coefficients, rtol=1e-4)


def test_histograms_are_densities_of_each_gender(generated_db):
    panels = rows_drawn(generated_db, "pacific", "components-by-gender")
    with reading(generated_db) as con:
        scores = con.sql(
            "select list(pc1) from clip_coordinates where encoder = 'pacific' "
            "group by gender order by gender"
        ).fetchall()
    assert len(panels) == 10
    for path, (values,) in enumerate(scores):
        edges, density = np.transpose([(r["x"], r["y"]) for r in panels[0] if r["path"] == path])
        expected = np.histogram(values, edges, density=True)[0]
        np.testing.assert_allclose(density[:-1], expected, atol=1e-4, rtol=1e-3)


def test_a_map_of_the_pacific_is_not_cut_at_the_date_line(generated_db):
    places = next(r for r in rows_drawn(generated_db, "pacific", "world-map") if "shape" in r[0])
    x = {row["language"]: row["x"] for row in places}
    assert x["tha"] < x["jpn"] < x["fij"] < x["smo"] < x["haw"]


@pytest.mark.parametrize(
    ("place", "is_land"),
    [((2.3, 47), True), ((134, -25), True), ((-30, 30), False), ((51, 41.5), False)],
    ids=["France", "Australia", "Atlantic", "Caspian"],
)
def test_coastlines(place, is_land):
    turns = [Point(place[0] + turn, place[1]) for turn in (-360, 0, 360)]
    rings = ((Polygon(zip(one["x"], one["y"], strict=True)), one["fill"]) for one in coasts())
    coats = ["sea", *(fill for ring, fill in rings if any(map(ring.contains, turns)))]
    assert (coats[-1] == "white") == is_land


def test_each_family_has_a_symbol_of_its_own():
    rows = [
        {"language": f"l{n}", "name": "Same", "subfamily": f"f{n % 60}", "is_trained": None}
        for n in range(120)
    ]
    roster = Roster(rows)
    assert len({str(roster.symbol(row["language"])) for row in rows}) == 60
    assert roster.symbol("l1") == roster.symbol("l61")
    assert roster["l1"].name != roster["l61"].name


def test_every_figure_is_written_with_its_text(real_db, tmp_path):
    files = export(real_db, "figures", tmp_path)
    assert set(files) == set(tmp_path.iterdir())
    assert {file.stem for file in files} >= FIGURES | {"correlations-table"}
    assert all("Encoder whisper-base" in str(texts_of(file)) for file in files)
    assert set(AWKWARD[:2]) <= set(texts_of(tmp_path / "dendrogram.svg"))
    assert "Indo-European" in texts_of(tmp_path / "correlations-table.svg")


def test_png_is_at_print_resolution(generated_db, tmp_path):
    export(generated_db, "figures", tmp_path, image_format="png", encoder="two")
    with Image.open(tmp_path / "world-map.png") as picture:
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert picture.convert("L").getextrema()[0] < 60


def test_a_pdf_has_its_width_and_its_text(real_db, tmp_path):
    (file,) = export(real_db, "figures", tmp_path, image_format="pdf", width=85, only=["controls"])
    (sheet,) = PdfReader(file).pages
    assert sheet.mediabox.width * 25.4 / 72 == pytest.approx(85, abs=0.2)
    assert "Geography" in sheet.extract_text()


def test_svg_is_the_same_each_time(generated_db, tmp_path):
    first, second = (export(generated_db, "figures", tmp_path / one, encoder="two") for one in "ab")
    # Ids count on from one figure to the next within a process.
    plain = [re.sub(r"(clip|gradient_)\d+", "", file.read_text("utf-8")) for file in first + second]
    assert plain[: len(first)] == plain[len(first) :]


def test_letters_that_no_font_has_are_reported(capsys):
    check_fonts(["ŋ Москва Tiếng"], "png")
    check_fonts(["\U00030000"], "svg")
    assert not capsys.readouterr().err
    check_fonts(["\U00030000"], "png")
    assert "No installed font has \U00030000" in capsys.readouterr().err


def test_a_placement_is_drawn_for_each_set(real_db, tmp_path):
    plot_placement(placed_in(real_db), tmp_path / "new" / "plot.SVG")
    texts = texts_of(tmp_path / "new" / "plot.SVG")
    assert {"Scottish Gaelic: close match", "<i>$1$: uncalibrated", "50%"} <= set(texts)
    assert texts.count("Share of clips given the label") == 2
    assert texts.count("Distance, with 90% interval") == texts.count("t-SNE 1") == 1


@pytest.mark.parametrize("name", ["plot.jpg", "plot", "folder.png"])
def test_a_bad_plot_path_is_refused(tmp_path, name):
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(IsophoneError, match=re.escape(name)):
        check_plot_path(tmp_path / name)
