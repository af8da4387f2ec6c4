"""The page in headless Chromium, opened from a file."""

import csv
import re
from unicodedata import normalize
from xml.etree import ElementTree

import pytest
from PIL import Image
from pypdf import PdfReader
from queries import value
from report_examples import AWKWARD

from isophone.ingest.store.connection import reading
from isophone.report import page, pair_data

PICTURES_OF_LANGUAGES = [
    "lda-scatter",
    "distance-heat-map",
    "world-map",
    "neighbour-profile",
    "dendrogram",
    "neighbornet",
    "regression",
    "stability",
    "consensus-tree",
]


DESKTOP, PHONE = {"width": 1400, "height": 1000}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def opened(browser, real_page):
    tab = browser.new_page(viewport=DESKTOP, offline=True)
    faults, requests = [], set()
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: requests.add(request.url))
    tab.goto(real_page.as_uri())
    return tab, faults, requests


@pytest.fixture
def tab(opened, real_page):
    """Every test also checks that nothing was logged and nothing was fetched."""
    tab, faults, requests = opened
    tab.set_viewport_size(DESKTOP)
    tab.emulate_media(media="screen")
    tab.wait_for_selector("body[data-ready]")
    tab.keyboard.press("Escape")
    open_every_part(tab)
    yield tab
    assert faults == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {
        real_page.as_uri()
    }


def open_every_part(tab, is_open=True):
    tab.locator("main details:not(.sql)").evaluate_all(
        "(parts, isOpen) => parts.forEach((part) => (part.open = isOpen))", is_open
    )


def choose(tab, *names):
    """By the keyboard alone."""
    for field, name in zip(("#language", "#other"), names, strict=False):
        tab.fill(field, name)
        tab.press(field, "Enter")


def saved(tab, view, button):
    with tab.expect_download() as waiting:
        tab.locator(f"#{view} .tools").get_by_text(button, exact=True).click()
    return waiting.value.path()


def rows_in(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def labels(tab, view, name):
    return tab.locator(f"#{view} .wide svg").get_by_text(name, exact=True)


def middle(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tip_at(tab, x, y):
    tab.mouse.move(x, y)
    return tab.inner_text("#tip")


def test_choosing_a_language_lists_its_neighbours_with_intervals(tab, real_db):
    choose(tab, "Finnish")
    with reading(real_db) as con:
        nearest = con.sql(
            "select name, lda_cosine, lda_cosine_low, lda_cosine_high "
            "from nearest_languages('fin', k := 10)"
        ).fetchall()
        assert con.sql(tab.text_content("#ranking code")).fetchall()
    assert tab.locator("#neighbors tbody tr").all_inner_texts() == [
        f"{name}\t{distance:.2f}\t{low:.2f}–{high:.2f}" for name, distance, low, high in nearest
    ]
    tab.locator("#neighbors button").first.click()
    assert tab.inner_text("#pair h3") == f"Finnish and {nearest[0][0]}"


def test_the_choice_is_marked_in_every_view_until_it_is_cleared(tab):
    choose(tab, "Finnish")
    for view in PICTURES_OF_LANGUAGES:
        assert tab.locator(f"#{view} .selected > *").count(), view
    assert tab.inner_text("#languages tr.selected").startswith("Finnish")
    assert not tab.locator("#dendrogram-italic .selected > *").count()
    tab.keyboard.press("Escape")
    assert not tab.locator(".selected > *").count()
    assert tab.is_hidden("#chosen")


@pytest.mark.parametrize("view", ["lda-scatter", "world-map", "dendrogram", "neighbornet"])
def test_clicking_a_name_chooses_it(tab, view):
    tab.mouse.click(*middle(labels(tab, view, "Swedish")))
    assert tab.input_value("#language") == "Swedish"


def test_hovering_a_cell_gives_the_pair_and_its_distance(tab, real_db):
    tab.locator("#distance-heat-map").scroll_into_view_if_needed()
    _, y = middle(labels(tab, "distance-heat-map", "Dutch").first)
    column = labels(tab, "distance-heat-map", "German").last.bounding_box()
    with reading(real_db) as con:
        ((distance, km),) = con.sql(
            "select lda_cosine, geographic_km from language_distances "
            "where language_a = 'nld' and language_b = 'deu'"
        ).fetchall()
    tip = tip_at(tab, column["x"] + column["width"] / 2, y)
    assert tip.startswith(f"Dutch and German\nspeech distance {distance:.2f}\n90% interval")
    assert f"{km:,.0f} km" in tip


def test_a_placed_set_can_be_chosen(tab, real_db):
    choose(tab, "Scottish Gaelic (placed)")
    assert tab.locator("#neighbors tbody tr").count() == 10
    own = value(real_db, "select count(*) from placement_maps where neighbor is null")
    assert tab.locator("#placed-gla-tsne .wide .selected circle").count() == own > 40
    assert "from placements" in tab.text_content("#ranking code")


@pytest.mark.parametrize("name", AWKWARD[:2])
def test_awkward_names_stay_text(tab, name):
    assert name in tip_at(tab, *middle(labels(tab, "dendrogram", name)))
    choose(tab, name)
    assert tab.inner_text("#languages tr.selected td >> nth=0") == name
    tab.locator("#neighbors button").first.click()
    assert not tab.locator("b, i").count()


def test_a_pair_shows_what_its_sql_gives(tab, real_db):
    choose(tab, "czech", "pol")
    with reading(real_db) as con:
        queries = tab.text_content("#pair code").split(";")[:2]
        (pair,), measures = (con.sql(query).to_arrow_table().to_pylist() for query in queries)
    assert (pair["language_a"], pair["language_b"]) == ("ces", "pol")
    shown = tab.inner_text("#measures").replace("−", "-")
    assert f"Speech distance\t{pair['lda_cosine']:.2f}" in shown
    assert f"{pair['lda_cosine_low']:.2f}–{pair['lda_cosine_high']:.2f}" in shown
    assert f"prediction\t{pair['lda_cosine'] - pair['predicted_lda_cosine']:.2f}" in shown
    assert tab.locator("#measures [data-measure]").count() == len(measures) > 4
    for row in measures:
        line = tab.locator(f"#measures [data-measure={row['measure']}]")
        assert line.get_attribute("data-reading") == (row["reading"] or "")
        assert (row["shared"] or "") in line.inner_text()
        number = float(re.sub(r"[^\d.]", "", line.locator(".number").inner_text()))
        assert number == pytest.approx(row["distance"], abs=0.0051, rel=0.005)


def test_a_pair_is_chosen_by_pointer(tab):
    tab.mouse.click(*middle(labels(tab, "dendrogram", "Swedish")))
    place = middle(labels(tab, "dendrogram", "Welsh"))
    tab.keyboard.down("Shift")
    tab.mouse.click(*place)
    tab.keyboard.up("Shift")
    assert tab.inner_text("#pair h3") == "Swedish and Welsh"


def test_the_choice_survives_going_back_and_reloading(tab):
    choose(tab, "Finnish", "Welsh")
    tab.click("nav >> text=Mantel tests")
    assert set(tab.url.split("#")[1].split("&")) == {"a=fin", "b=cym", "section=mantel-tests"}
    tab.reload()
    tab.wait_for_selector("body[data-ready]")
    assert tab.inner_text("#pair h3") == "Finnish and Welsh"
    assert 0 <= tab.locator("#mantel-tests").bounding_box()["y"] < 100
    tab.go_back()
    tab.go_back()
    assert [tab.input_value(field) for field in ("#language", "#other")] == ["Finnish", ""]


def test_a_figure_is_saved_as_an_image_and_as_rows(tab, real_db):
    assert "Finnish" in ElementTree.parse(saved(tab, "dendrogram", "SVG")).getroot().itertext()
    with Image.open(saved(tab, "distance-heat-map", "PNG")) as picture:
        assert picture.width > 2000 and picture.convert("L").getextrema() == (0, 255)
    rows = rows_in(saved(tab, "distance-heat-map", "CSV"))
    total = value(real_db, "select sum(lda_cosine) / 2 from language_distances")
    assert sum(float(row["lda_cosine"]) for row in rows) == pytest.approx(total)


def test_a_large_study_is_drawn_and_saved_from_its_packed_form(
    browser, generated_db, tmp_path, monkeypatch
):
    for module in (page, pair_data):
        monkeypatch.setattr(module, "MANY_PAIRS", 10)
    monkeypatch.setattr(page, "MOST_LABELS", 2)
    page.write_report(generated_db, tmp_path / "report.html", "pacific")
    tab = browser.new_page(viewport=DESKTOP, offline=True)
    tab.goto((tmp_path / "report.html").as_uri())
    tab.wait_for_selector("body[data-ready]")
    assert labels(tab, "lda-scatter", "Samoan").is_visible()
    rows = rows_in(saved(tab, "distance-heat-map", "CSV"))
    with reading(generated_db) as con:
        stored = con.sql(
            "select language_a, language_b, lda_cosine, geographic_km from language_distances "
            "where encoder = 'pacific' and language_a < language_b order by all"
        ).fetchall()
    for row, (a, b, distance, km) in zip(rows, stored, strict=True):
        assert (row["language_a"], row["language_b"]) == (a, b)
        assert float(row["lda_cosine"]) == pytest.approx(distance, abs=0.00051)
        assert row["geographic_km"] == ("" if km is None else str(round(km)))


def test_a_phone_gets_whole_and_legible_figures(tab):
    tab.set_viewport_size(PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    pixels_high = tab.locator(".picture:visible").evaluate_all(
        "(all) => all.map((one) => [one.dataset.picture, 7 * one.firstChild.getScreenCTM().a])"
    )
    assert len(pixels_high) > len(PICTURES_OF_LANGUAGES)
    assert [name for name, height in pixels_high if height < 8] == []
    tab.select_option("#contents", "neighbornet")
    assert 0 < tab.locator("#neighbornet").bounding_box()["y"] < 100
    tab.click("#neighbornet [aria-label='Zoom in']")
    assert tab.locator("#neighbornet .picture:visible").bounding_box()["width"] > 600
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    tab.click("#neighbornet [aria-label='Zoom out']")


def test_a_printed_copy_is_whole(tab, tmp_path):
    tab.set_viewport_size({"width": 680, "height": 1000})  # A4 inside its margins
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") == 680
    open_every_part(tab, False)
    tab.pdf(path=tmp_path / "copy.pdf", format="A4")
    text = "".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "copy.pdf").pages)
    last_columns = ["Same family", "Recognised", "Permutations"]
    for words in [*tab.locator("main h3").all_text_contents(), *last_columns]:
        if words.isascii():
            assert "".join(words.split()) in "".join(normalize("NFKC", text).split())
