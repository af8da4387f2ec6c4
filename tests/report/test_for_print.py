"""Figures and tables for a journal."""

from xml.etree import ElementTree

import numpy as np
import pytest
from docx import Document
from PIL import Image
from queries import value
from report_examples import AWKWARD

from isophone.base.errors import IsophoneError
from isophone.exports import export

DENSE = ["lda-scatter", "distance-heat-map", "world-map", "dendrogram", "regression", "controls"]


def texts_of(svg):
    return list(ElementTree.parse(svg).iterfind(".//{*}text"))


@pytest.mark.parametrize(("width", "font_size"), [(85, 7), (174, 9)])
def test_figures_have_the_width_and_the_type_asked_for(real_db, tmp_path, width, font_size):
    files = export(real_db, "figures", tmp_path, width=width, font_size=font_size, only=DENSE)
    assert {file.stem for file in files} == set(DENSE)
    for file in files:
        root = ElementTree.parse(file).getroot()
        points = float(root.get("width").removesuffix("pt"))
        assert points * 25.4 / 72 == pytest.approx(width, abs=0.1)
        zoom = points / float(root.get("viewBox").split()[2])
        sizes = [zoom * float(text.get("font-size").removesuffix("px")) for text in texts_of(file)]
        assert min(sizes) == pytest.approx(font_size, rel=0.021), file.name


@pytest.mark.parametrize(
    ("study", "only"), [("real_db", [*DENSE, "stability"]), ("villages_db", [])]
)
def test_greyscale_has_no_colour_and_no_gap_in_its_background(request, study, only, tmp_path):
    options = {"image_format": "png", "greyscale": True, "only": only, "width": 85}
    for file in export(request.getfixturevalue(study), "figures", tmp_path, **options):
        with Image.open(file) as picture:
            assert np.ptp(np.array(picture.convert("RGB")), axis=2).max() <= 1, file.name
            assert np.array(picture.convert("RGBA"))[:-1, :-1, 3].min() == 255, file.name


def test_a_subset_shows_only_its_languages(real_db, tmp_path):
    files = export(real_db, "figures", tmp_path, languages=["Celtic", "fi", "Basque"])
    assert "regression" not in {file.stem for file in files}  # its fit is of all the languages
    for name in ("dendrogram", "distance-heat-map", "lda-scatter"):
        words = {(text.text or "").rstrip("*") for text in texts_of(tmp_path / f"{name}.svg")}
        assert {"Welsh", "Irish", "Finnish", "Basque"} <= words and "German" not in words


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"width": 3.3}, "millimetres"),
        ({"font_size": 0}, "in points"),
        ({"only": ["tree"]}, "Choose from: .*dendrogram"),
        ({"languages": ["Klingon"]}, "no 'Klingon' among the languages"),
    ],
)
def test_a_bad_request_for_figures_writes_nothing(real_db, tmp_path, options, remedy):
    with pytest.raises(IsophoneError, match=remedy):
        export(real_db, "figures", tmp_path / "out", **options)
    assert not list(tmp_path.glob("out/*"))


@pytest.fixture(scope="module")
def tables(real_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    export(real_db, "tables", folder)
    return folder


def test_table_one_is_rounded_and_has_intervals_and_p(tables, real_db):
    r, low, high, p = value(
        real_db,
        "select [r, r_low, r_high, mantel_p] from mantel_tests "
        "where language_group = 'Overall' and comparison = 'emb_geo'",
    )
    cells = [f"{r:.2f} ({low:.2f} to {high:.2f})", f"{p:.3f}"]
    assert " & ".join(cells) in (tables / "correlations-table.tex").read_text("utf-8")
    markdown = (tables / "correlations-table.md").read_text("utf-8")
    assert " | ".join(cells) in " ".join(markdown.split())
    in_word = (row for table in Document(tables / "tables.docx").tables for row in table.rows)
    assert cells in [[cell.text for cell in row.cells[3:5]] for row in in_word]


def test_names_stay_text_in_tables(tables):
    assert r"\$x\_1\$ K'iche'" in (tables / "languages.tex").read_text("utf-8")
    assert r"\</script\>\<b\>" in (tables / "languages.md").read_text("utf-8")
    last = Document(tables / "tables.docx").tables[-1]
    assert set(AWKWARD[:2]) <= {cell.text for cell in last.columns[0].cells}
