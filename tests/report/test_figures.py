"""The figures as drawn and as files."""

import re
from itertools import combinations
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.path import Path as Outline
from PIL import Image
from report_examples import AWKWARD, FIGURES, placed_in, read_study
from shapely import LineString

from isophone.base.errors import IsophoneError
from isophone.exports import export
from isophone.ingest.store.connection import reading
from isophone.report.drawing.labels import place_labels
from isophone.report.drawing.maps import coasts
from isophone.report.drawing.rendering import charted, figure_style
from isophone.report.drawing.roster import Roster
from isophone.report.files import check_plot_path, plot_placement

NAMING_ALL = ["lda-scatter", "distance-heat-map", "neighbour-profile", "dendrogram", "neighbornet"]


def charts_of(db, encoder, names):
    study, views = read_study(db, encoder)
    with figure_style(study.roster.names):
        return study, {name: charted(views[name].drawing, study.roster) for name in names}


def texts_of(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def outline_of(chart, text):
    """The rectangle that a line's letters fill, however it is turned."""
    centre = text.get_window_extent().get_points().mean(axis=0)
    half = np.array([chart.text_width(text.get_text(), text.get_size()), 0.9 * text.get_size()]) / 2
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * half
    turn = mpl.transforms.Affine2D().rotate_deg(text.get_rotation())
    return Outline(centre + turn.transform(corners))


def overlapping(chart):
    outlines = [(text.get_text(), outline_of(chart, text)) for text in chart.figure.texts]
    return [
        (a, b) for (a, one), (b, other) in combinations(outlines, 2) if one.intersects_path(other)
    ]


@pytest.fixture(scope="module")
def real_charts(real_db):
    return charts_of(real_db, None, [*NAMING_ALL, "world-map", "regression", "consensus-tree"])


@pytest.fixture(scope="module")
def many_charts(generated_db):
    return charts_of(generated_db, "many", [*NAMING_ALL, "world-map", "regression"])


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(("charts", "size"), [("real_charts", 54), ("many_charts", 106)])
def test_every_language_is_named_and_no_labels_overlap(request, charts, size):
    study, drawn = request.getfixturevalue(charts)
    assert len(study.analysed) == size
    with figure_style(study.roster.names):
        for name, chart in drawn.items():
            assert overlapping(chart) == [], name
    placeless = {row["language"] for row in study.analysed if row["latitude"] is None}
    for name in [*NAMING_ALL, "world-map"]:
        labelled = {mark.languages[0] for mark in drawn[name].marks if mark.kind == "label"}
        assert len(labelled) == size - len(placeless) * (name == "world-map"), name


@pytest.mark.parametrize("name", ["dendrogram", "neighbornet"])
def test_languages_new_to_the_encoder_are_starred(real_charts, name):
    texts = {text.get_text() for text in real_charts[1][name].figure.texts}
    assert {"Irish*", "Welsh", "* The encoder was not trained on its language."} <= texts


def test_a_fitted_line_is_the_model_of_the_marts(real_charts, real_db):
    with reading(real_db) as con:
        speech, km, lexical = np.transpose(
            con.sql(
                "select lda_cosine, geographic_km, lexical_ldnd from regression_residuals"
            ).fetchall()
        )

    def design(km, lexical):
        geo, lex = np.broadcast_arrays(np.sqrt(km), np.exp(lexical))
        return np.column_stack([np.ones(len(geo)), geo, lex, geo * lex])

    coefficients = np.linalg.lstsq(design(km, lexical), np.exp(speech))[0]
    lines = real_charts[1]["regression"].figure.axes[0].lines
    fits = [line for line in lines if line.get_label().startswith("LDND")]
    assert len(fits) == 3
    for line in fits:
        expected = design(line.get_xdata(), float(line.get_label().split()[1])) @ coefficients
        np.testing.assert_allclose(np.exp(line.get_ydata()), expected, rtol=1e-6)


def test_histograms_are_densities_of_each_gender(generated_db):
    axes = charts_of(generated_db, "pacific", ["components-by-gender"])[1].popitem()[1].figure.axes
    with reading(generated_db) as con:
        scores = con.sql(
            "select list(pc1) from clip_coordinates where encoder = 'pacific' "
            "group by gender order by gender"
        ).fetchall()
    assert len(axes) == 10
    for stairs, (values,) in zip(axes[0].patches, scores, strict=True):
        density, edges, _ = stairs.get_data()
        np.testing.assert_allclose(density, np.histogram(values, edges, density=True)[0])


def test_a_map_of_the_pacific_is_not_cut_at_the_date_line(generated_db):
    chart = charts_of(generated_db, "pacific", ["world-map"])[1]["world-map"]
    x = {mark.languages[0]: mark.points[0, 0] for mark in chart.marks if mark.kind == "dot"}
    assert x["tha"] < x["jpn"] < x["fij"] < x["smo"] < x["haw"]


@pytest.mark.parametrize(
    ("place", "is_land"),
    [((2.3, 47), True), ((134, -25), True), ((-30, 30), False), ((51, 41.5), False)],
    ids=["France", "Australia", "Atlantic", "Caspian"],
)
def test_coastlines(place, is_land):
    rings = [Outline(ring) for ring in coasts()]
    turns = [(place[0] + turn, place[1]) for turn in (-360, 0, 360)]
    assert sum(ring.contains_points(turns).sum() for ring in rings) % 2 == is_land


def test_each_family_has_a_symbol_of_its_own():
    rows = [
        {"language": f"l{n}", "name": "Same", "subfamily": f"f{n % 60}", "is_trained": None}
        for n in range(120)
    ]
    roster = Roster(rows)
    assert len({roster.symbol(row["language"]) for row in rows}) == 60
    assert roster.symbol("l1") == roster.symbol("l61")
    assert roster["l1"].name != roster["l61"].name


def test_a_label_with_no_room_gets_no_place():
    anchors = np.full((30, 2), 25.0)
    boxes = place_labels(anchors, np.tile((20.0, 8.0), (30, 1)), anchors, np.array([0, 0, 50, 50]))
    placed = [mpl.transforms.Bbox(box.reshape(2, 2)) for box in boxes if not np.isnan(box).any()]
    assert 2 < len(placed) < 30
    assert not any(a.fully_overlaps(b) for a, b in combinations(placed, 2))


def test_leader_lines_never_cross():
    anchors = np.random.default_rng(0).normal(150, 12, (40, 2))
    boxes = place_labels(
        anchors, np.tile((40.0, 8.0), (40, 1)), anchors, np.array([0, 0, 300, 300])
    )
    leaders = [
        LineString([anchor, anchor.clip(box[:2], box[2:])])
        for anchor, box in zip(anchors, boxes, strict=True)
        if not np.isnan(box).any()
    ]
    assert sum(line.length > 20 for line in leaders) > 15
    assert not any(a.crosses(b) for a, b in combinations(leaders, 2))


def test_every_figure_is_written_with_its_text(real_db, tmp_path):
    with mpl.rc_context({"text.usetex": True}):  # a user's own settings have no effect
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


def test_pdf_is_the_same_each_time(generated_db, tmp_path):
    first, second = (
        export(generated_db, "figures", tmp_path / one, image_format="pdf", encoder="one")
        for one in "ab"
    )
    assert first[0].read_bytes().startswith(b"%PDF")
    assert [file.read_bytes() for file in first] == [file.read_bytes() for file in second]


def test_letters_that_no_font_has_are_reported(capsys):
    with figure_style(["ŋ Москва"], "png"), figure_style(["\U00030000"], "svg"):
        assert not capsys.readouterr().err
    with figure_style(["\U00030000"], "png"):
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
