"""The pages in headless Chromium, opened from a file."""

import base64
import csv
import io
import re
import shutil
from itertools import combinations
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import av
import duckdb
import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from queries import column, rows, value
from report_examples import AWKWARD, FIGURES, isophone_sql, placed_in, unpacked
from shapely import box
from sounds import noise_as_speech, write_voice

from isophone import Warehouse
from isophone.base.errors import IsophoneError
from isophone.ingest.store.connection import reading
from isophone.report import page, pair_data
from isophone.report.handout import write_handout

PICTURES_OF_LANGUAGES = [
    "lda-scatter",
    "distance-heat-map",
    "world-map",
    "neighbour-profile",
    "dendrogram",
    "neighbornet",
    "stability",
    "consensus-tree",
]
LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 800}
CHOSEN = '[stroke="#0060ff"]'
NAMES = '#map .callouts_0_marks text:not([opacity="0"])'
# Each dot's language, fill and place on the screen.
DOTS = """(dots) => dots.map((dot) => {
  const { x, y, width, height } = dot.getBoundingClientRect();
  return [dot.__data__.datum.language, [dot.getAttribute("fill"), x + width / 2, y + height / 2]];
})"""


@pytest.fixture
def visit(browser):
    """Every test also checks that nothing was logged and nothing was fetched."""
    faults, requests = [], set()
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])

    def opened(file, viewport=LAPTOP):
        tab = context.new_page()
        tab.set_viewport_size(viewport)
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: requests.add(request.url.partition(":")[0]))
        tab.goto(file.as_uri())
        tab.wait_for_selector("body[data-ready]")
        return settled(tab)

    yield opened
    context.close()
    assert faults == [] and requests <= {"file", "data", "blob"}


@pytest.fixture
def tab(visit, real_page):
    return visit(real_page)


def settled(tab):
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)))")
    tab.wait_for_selector("body[data-drawn]")
    return tab


def open_every_part(tab):
    tab.locator("main details:not(.sql)").evaluate_all("(all) => all.map((one) => one.open = true)")
    settled(tab)


def choose(tab, *names):
    """By the keyboard alone."""
    for field, name in zip(("#language", "#other"), names, strict=False):
        tab.fill(field, name)
        tab.press(field, "Enter")
    settled(tab)


def dots_of(tab):
    return dict(tab.locator("#map .dots_marks path").evaluate_all(DOTS))


def saved(tab, view, button):
    with tab.expect_download() as waiting:
        tab.locator(f"#{view} .tools").get_by_text(button, exact=True).click()
    return waiting.value.path()


def rows_in(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def labels(tab, view, name):
    return tab.locator(f"#{view} svg").get_by_text(name, exact=True)


def middle(element):
    element.scroll_into_view_if_needed()
    element.page.wait_for_timeout(100)  # a scroll hides the tip
    own = element.bounding_box()
    return own["x"] + own["width"] / 2, own["y"] + own["height"] / 2


def tip_at(tab, x, y):
    tab.mouse.move(x, y)
    return tab.inner_text("#tip")


def listed(tab, table):
    cells = "(rows) => rows.map(({ cells: [a, , b, c] }) => [a.firstChild, b, c].map(t))"
    return tab.locator(f"{table} tbody tr").evaluate_all(
        cells.replace("(t)", "((o) => o.textContent)")
    )


def is_on_screen(tab, selector):
    own = tab.locator(selector).bounding_box()
    return own["y"] >= 0 and own["y"] + own["height"] <= tab.viewport_size["height"]


def test_it_opens_on_a_map_whose_labels_part_and_grow_in_number_on_zooming(tab):
    def names():
        boxes = tab.locator(NAMES).evaluate_all(
            "(all) => all.map((one) => one.getBBox().width && one.getBoundingClientRect())"
        )
        shapes = [box(b["left"], b["top"], b["right"], b["bottom"]).buffer(-1.5) for b in boxes]
        assert not any(a.intersects(b) for a, b in combinations(shapes, 2))
        return set(tab.locator(NAMES).all_text_contents())

    assert is_on_screen(tab, "#map") and is_on_screen(tab, "#closest")
    before, (_, x, y) = names(), dots_of(tab)["ces"]
    tab.mouse.move(x, y)
    tab.mouse.wheel(0, -1300)
    settled(tab)
    assert names() - before and before - names()
    (_, *start), _ = dots_of(tab)["ces"], tab.mouse.down()
    tab.mouse.move(x + 60, y + 30, steps=3)
    tab.mouse.up()
    assert dots_of(settled(tab))["ces"][1:] == pytest.approx(np.add(start, (60, 30)), abs=2)
    assert tab.input_value("#language") == ""
    tab.press("#map", "ArrowLeft")
    assert dots_of(settled(tab))["ces"][1] > start[0] + 200
    tab.click("text=Whole map")
    assert dots_of(settled(tab))["ces"][1:] == pytest.approx((x, y), abs=1)


def test_choosing_a_language_colours_the_rest_and_lists_its_nearest(tab, real_db):
    tab.mouse.click(*dots_of(tab)["fin"][1:])
    nearest = isophone_sql(real_db, settled(tab).text_content("#ranking code"))
    assert listed(tab, "#neighbors") == [
        [
            row["name"],
            f"{row['lda_cosine']:.2f}",
            "{lda_cosine_low:.2f}–{lda_cosine_high:.2f}".format(**row),
        ]
        for row in nearest
    ]
    assert len(nearest) == 8 and is_on_screen(tab, "#neighbors")
    assert tab.locator(f"#map line{CHOSEN}").count() == 5
    query = "select language_b from language_distances where language_a = 'fin' order by lda_cosine"
    dots = dots_of(tab)
    lightness = [
        sum(bytes.fromhex(dots[key][0][1:])) for key in column(real_db, query) if key in dots
    ]
    assert lightness == sorted(lightness) and len(set(lightness)) > 4


@pytest.mark.parametrize("typed", ["et", "est", "ekk", "esto1258", "estonian"])
def test_search_takes_any_name_or_code(tab, typed):
    choose(tab, typed)
    assert tab.inner_text("#ranking h2") == "Standard Estonian"


def test_a_miss_suggests_the_nearest_name(tab):
    choose(tab, "Finish")
    assert "The nearest is Finnish" in tab.eval_on_selector(
        "#language", "(e) => e.validationMessage"
    )


def test_the_choice_is_marked_in_every_view_until_it_is_cleared(tab):
    open_every_part(tab)
    choose(tab, "Finnish")
    for view in PICTURES_OF_LANGUAGES:
        assert tab.locator(f"#{view} {CHOSEN}").count(), view
    assert tab.inner_text("#languages tr.selected").startswith("Finnish")
    assert not tab.locator(f"#dendrogram-italic {CHOSEN}").count()
    tab.keyboard.press("Escape")
    assert not settled(tab).locator(CHOSEN).count()
    assert tab.is_hidden("#ranking")


def test_clicking_a_name_chooses_it_and_shift_compares(tab):
    open_every_part(tab)
    for view in ("lda-scatter", "world-map", "neighbornet", "dendrogram"):
        tab.keyboard.press("Escape")
        tab.mouse.click(*middle(labels(tab, view, "Swedish")))
        assert tab.input_value("#language") == "Swedish", view
    labels(tab, "dendrogram", "Welsh").click(modifiers=["Shift"])
    assert tab.inner_text("#pair h2") == "Swedish and Welsh"


def test_a_cell_of_the_heat_map_describes_and_chooses_its_pair(tab, real_db):
    tab.click("#distance-heat-map >> text=Enlarge")
    _, y = middle(labels(settled(tab), "distance-heat-map", "Dutch").first)
    above = labels(tab, "distance-heat-map", "German").last.bounding_box()
    ((distance, km),) = rows(
        real_db,
        "select lda_cosine, geographic_km from language_distances "
        "where language_a = 'nld' and language_b = 'deu'",
    )
    tip = tip_at(tab, x := above["x"] + above["width"] / 2, y)
    assert tip.startswith(f"Dutch and German\nspeech distance {distance:.2f}\n90% interval")
    assert f"{km:,.0f} km" in tip
    tab.mouse.click(x, y)
    assert tab.inner_text("#pair h2") == "Dutch and German"


def test_a_placed_set_can_be_chosen_and_compared(tab, real_db):
    choose(tab, "Scottish Gaelic", "Welsh")
    ranking = isophone_sql(real_db, tab.text_content("#ranking code"))
    assert [row[1] for row in listed(tab, "#neighbors")] == [
        f"{r['distance']:.2f}" for r in ranking[:8]
    ]
    (pair,) = isophone_sql(real_db, tab.text_content("#pair code"))
    assert listed(tab, "#speech")[0][1] == f"{pair['distance']:.2f}"
    assert "One speaker." in tab.inner_text("#ranking .doubts")


def test_awkward_names_stay_text(tab):
    open_every_part(tab)
    for name in AWKWARD[:2]:
        assert name in tip_at(tab, *middle(labels(tab, "dendrogram", name)))
        choose(tab, name)
        assert tab.inner_text("#ranking h2") == name
        tab.locator("#neighbors button").first.click()
        assert not tab.locator("b, i").count()
        tab.keyboard.press("Escape")


def test_a_pair_fits_a_laptop_and_shows_what_its_sql_gives(tab, real_db):
    choose(tab, "czech", "pol")
    assert is_on_screen(tab, "#pair") and is_on_screen(tab, "#map")
    queries = tab.text_content("#pair code").split(";")[:2]
    (pair,), measures = (isophone_sql(real_db, query) for query in queries)
    assert (pair["language_a"], pair["language_b"]) == ("ces", "pol")
    expected = "{lda_cosine:.2f} {lda_cosine_low:.2f}–{lda_cosine_high:.2f}".format(**pair)
    assert listed(tab, "#speech")[0][1:] == expected.split()
    assert tab.locator("#measures [data-measure]").count() == len(measures) > 4
    for row in measures:
        line = tab.locator(f"#measures [data-measure={row['measure']}]")
        assert line.get_attribute("data-reading") == (row["reading"] or "")
        assert (row["shared"] or "") in line.text_content()
        number = float(re.sub(r"[^\d.]", "", line.locator(".number").inner_text()))
        assert number == pytest.approx(row["distance"], abs=0.0051, rel=0.005)


def test_there_is_one_residual_in_the_table_the_panel_and_both_files(tab):
    open_every_part(tab)
    first, other = (
        rows_in(saved(tab, v, "CSV"))[0] for v in ("closer-than-predicted", "regression")
    )
    assert float(first["residual"]) == pytest.approx(float(other["residual"]))
    residual = f"{float(first['residual']):.2f}".replace("-", "−")
    row = tab.locator("#closer-than-predicted tbody tr").first
    assert first["name_a"] in row.inner_text() and f"\t{residual} (" in row.inner_text()
    row.click()
    assert re.search(rf"Residual.*\s+{residual}", tab.inner_text("#measures"))


def test_doubts_stand_beside_the_numbers(visit, real_db, db, tmp_path):
    shutil.copy(real_db, db)
    with duckdb.connect(db) as con:
        con.execute(
            "insert into quality_findings by name select distinct encoder, 'ekk' as language, "
            "'noisy' as finding, 'It hisses.' as detail from spaces"
        )
    tab = visit(Warehouse(db).report(tmp_path / "report.html"))
    assert "Standard Estonian: noisy" in tab.inner_text("#closest-pairs")
    choose(tab, "fin")
    assert "noisy" in tab.inner_text("#neighbors tbody tr >> nth=0")
    choose(tab, "fin", "ekk")
    assert "Standard Estonian: It hisses." in tab.inner_text("#pair .doubts")


def test_the_focus_follows_a_choice_and_a_link_and_the_address_keeps_both(tab):
    choose(tab, "Finnish")
    tab.locator("#neighbors button").first.press("Enter")
    assert tab.inner_text(":focus") == "Finnish and Standard Estonian"
    tab.press("nav >> text=Methods", "Enter")
    assert tab.get_attribute(":focus", "id") == "methods"
    assert set(tab.url.split("#")[1].split("&")) == {"a=fin", "b=ekk", "section=methods"}
    tab.reload()
    tab.wait_for_selector("body[data-ready]")
    assert tab.inner_text("#pair h2") == "Finnish and Standard Estonian"
    assert is_on_screen(settled(tab), "#copy")
    tab.click("#copy")
    tab.wait_for_selector("text=Copied.")
    assert tab.evaluate("navigator.clipboard.readText()").startswith("We analysed")
    tab.go_back()
    tab.go_back()
    assert [tab.input_value(field) for field in ("#language", "#other")] == ["Finnish", ""]


def test_a_figure_is_saved_as_an_image_and_as_rows(tab, real_db):
    open_every_part(tab)
    assert "Finnish" in ElementTree.parse(saved(tab, "dendrogram", "SVG")).getroot().itertext()
    with Image.open(saved(tab, "distance-heat-map", "PNG")) as picture:
        assert picture.width > 2000 and picture.convert("L").getextrema()[0] < 30
    pairs = rows_in(saved(tab, "distance-heat-map", "CSV"))
    total = value(real_db, "select sum(lda_cosine) / 2 from language_distances")
    assert sum(float(row["lda_cosine"]) for row in pairs) == pytest.approx(total)


def test_a_large_study_is_saved_from_its_packed_form(visit, generated_db, tmp_path, monkeypatch):
    for module in (page, pair_data):
        monkeypatch.setattr(module, "MANY_PAIRS", 10)
    page.write_report(generated_db, tmp_path / "report.html", "pacific")
    pairs = rows_in(saved(visit(tmp_path / "report.html"), "distance-heat-map", "CSV"))
    with reading(generated_db) as con:
        stored = con.sql(
            "select language_a, language_b, lda_cosine, geographic_km from language_distances "
            "where encoder = 'pacific' and language_a < language_b order by all"
        ).fetchall()
    for row, (a, b, distance, km) in zip(pairs, stored, strict=True):
        assert (row["language_a"], row["language_b"]) == (a, b)
        assert float(row["lda_cosine"]) == pytest.approx(distance, abs=0.00051)
        assert row["geographic_km"] == ("" if km is None else str(round(km)))


@pytest.mark.parametrize("encoder", ["one", "two", "o'three"])
def test_a_study_with_little_to_map_still_opens(visit, generated_db, tmp_path, encoder):
    tab = visit(Warehouse(generated_db).report(tmp_path / "report.html", encoder=encoder))
    choose(tab, name := tab.locator("#names option").last.text_content())
    assert tab.inner_text("#ranking h2") == name


def test_villages_get_the_same_explorer_with_a_scale(visit, villages_db, tmp_path):
    tab = visit(Warehouse(villages_db).report(tmp_path / "report.html"))
    assert len(dots_of(tab)) == tab.locator(NAMES).count() == 14
    assert tab.locator("#map text").get_by_text(re.compile(r"^\d+ km$")).count() == 1
    choose(tab, "luka")
    assert tab.inner_text("#ranking h2") == "Lúka" and len(listed(tab, "#neighbors")) == 8


def test_a_phone_gets_whole_and_legible_figures(visit, real_page):
    open_every_part(tab := visit(real_page, PHONE))
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert is_on_screen(tab, "#map")
    pixels_high = tab.locator(".picture > svg").evaluate_all(
        "(all) => all.map((one) => [one.closest('.view').id, 7 * one.getScreenCTM().a])"
    )
    assert {name for name, _ in pixels_high} >= FIGURES
    assert [name for name, height in pixels_high if height < 8] == []
    tab.click("#neighbornet >> text=Enlarge")
    assert settled(tab).locator("#neighbornet .picture").bounding_box()["width"] > 600
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def printed(tab, file):
    """Each sheet's text, and the size of the smallest type in points."""
    tab.pdf(
        path=file, format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
    )
    sizes = []

    def measure(text, page_matrix, text_matrix, font, size):
        if text.strip():
            sizes.append(size * np.hypot(*page_matrix[:2]) * np.hypot(*text_matrix[:2]))

    return [sheet.extract_text(visitor_text=measure) for sheet in PdfReader(file).pages], min(sizes)


def test_a_printed_copy_is_whole_and_a_tall_figure_runs_over_pages(visit, generated_db, tmp_path):
    tab = visit(Warehouse(generated_db).report(tmp_path / "report.html", encoder="many"))
    sheets, smallest = printed(tab, tmp_path / "copy.pdf")
    assert smallest >= 6
    text = "".join(normalize("NFKC", "".join(sheets)).split())
    last_columns = ["Same family", "Speakers", "Permutations"]
    for words in [*tab.locator("main h3").all_text_contents(), *last_columns]:
        assert "".join(words.split()) in text
    first = next(n for n, sheet in enumerate(sheets) if "Dendrogram\n" in sheet)
    assert "Average-linkage" not in sheets[first]


def test_the_page_for_a_community_opens_on_its_set(visit, real_db, tmp_path):
    write_handout(real_db, placed_in(real_db), tmp_path / "page.html")
    tab = visit(tmp_path / "page.html", PHONE)
    assert "<i>$1$" in tab.locator("article h2").all_inner_texts()
    assert tab.inner_text("#summary") == "It sounds like a Celtic language."
    first = value(real_db, "select neighbor_name from placements where rank = 1")
    assert listed(tab, "#neighbors")[0][0] == first in tab.locator(NAMES).all_text_contents()
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    sheets, smallest = printed(tab, tmp_path / "copy.pdf")
    assert f"1. {first}" in "".join(sheets) and smallest >= 6


def pitch_of(player):
    content = base64.b64decode(player.get_attribute("src").partition(",")[2])
    with av.open(io.BytesIO(content)) as file:
        wave = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return np.abs(np.fft.rfft(wave)).argmax() * 16_000 / len(wave)


def test_voices_are_in_a_page_only_when_asked_for(visit, placed_db, tmp_path, capsys):
    warehouse = Warehouse(placed_db)
    silent = warehouse.report(tmp_path / "silent.html").read_text("utf-8")
    assert "data:audio" not in unpacked(silent) and "holds recordings" not in silent
    file = warehouse.report(tmp_path / "report.html", with_audio=True)
    assert "now holds voices" in capsys.readouterr().err
    assert ".wav" not in unpacked(file.read_text("utf-8"))
    choose(tab := visit(file), "mixed", "Thai")
    assert "holds recordings of people's voices" in tab.inner_text("header")
    titles = tab.locator("#ranking .players label").all_inner_texts()
    assert [title.strip() for title in titles] == ["Typical"] * 2 + ["Stray, like Thai"] * 3
    typical, *_, stray, thai, _ = map(pitch_of, tab.locator("#pair audio").all())
    assert stray == pytest.approx(thai, rel=0.2) and typical < thai / 2
    assert tab.eval_on_selector("#pair audio", "(one) => one.play().then(() => one.duration)") > 1.9


def test_a_placed_sets_page_plays_no_file_that_has_changed(warehouse, embedder, tmp_path, capsys):
    for seed, (language, pitch) in enumerate({"fin": 300, "ekk": 600, "tha": 2600}.items()):
        write_voice(tmp_path / "corpus" / language, pitch, 10, seed)
    write_voice(tmp_path / "mine", 340, 10, 9)
    with noise_as_speech():
        warehouse.ingest(tmp_path / "corpus")
        for file in Path(tmp_path, "corpus/tha").iterdir():
            shutil.copy(tmp_path / "mine/0.wav", file)
        warehouse.place(tmp_path / "mine", report=tmp_path / "page.html", with_audio=True)
    assert "Left out 2 clips, whose files have moved or changed" in capsys.readouterr().err
    assert (tmp_path / "page.html").read_text("utf-8").count("data:audio/mpeg") >= 6
    with pytest.raises(IsophoneError, match="give --report"):
        warehouse.place(tmp_path / "mine", with_audio=True)
