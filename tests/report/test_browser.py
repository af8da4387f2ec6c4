"""The page in headless Chromium, opened from a file."""

import pytest
from queries import value
from report_examples import AWKWARD

from isophone.ingest.store.connection import reading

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


@pytest.fixture(scope="module")
def opened(browser, real_page):
    tab = browser.new_page(viewport={"width": 1400, "height": 1000}, offline=True)
    faults, requests = [], []
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(real_page.as_uri())
    return tab, faults, requests


@pytest.fixture
def tab(opened, real_page):
    """Every test also checks that nothing was logged and nothing was fetched."""
    tab, faults, requests = opened
    tab.select_option("#language", "")
    yield tab
    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [real_page.as_uri()]


def labels(tab, view, name):
    return tab.locator(f"#{view} svg").get_by_text(name, exact=True)


def middle(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tip_at(tab, x, y):
    tab.mouse.move(x, y)
    return tab.inner_text("#tip")


def test_choosing_a_language_lists_its_neighbours_with_intervals(tab, real_db):
    tab.select_option("#language", label="Finnish")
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
    assert tab.input_value("#language") == "ekk"


def test_the_choice_is_marked_in_every_view_until_it_is_cleared(tab):
    tab.select_option("#language", label="Finnish")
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
    assert tab.input_value("#language") == "swe"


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
    tab.select_option("#language", label="Scottish Gaelic (placed)")
    assert tab.locator("#neighbors tbody tr").count() == 10
    own = value(real_db, "select count(*) from placement_maps where neighbor is null")
    assert tab.locator("#placed-gla-tsne .selected circle").count() == own > 40
    assert "from placements" in tab.text_content("#ranking code")


@pytest.mark.parametrize("name", AWKWARD[:2])
def test_awkward_names_stay_text(tab, name):
    assert name in tip_at(tab, *middle(labels(tab, "dendrogram", name)))
    tab.select_option("#language", label=name)
    assert tab.inner_text("#languages tr.selected td >> nth=0") == name
    tab.locator("#neighbors button").first.click()
    assert not tab.locator("b, i").count()
