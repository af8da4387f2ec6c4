"""A dialectologist's study: places from the manifest, two speakers each, and no word lists."""

import re

import pytest
from generated import ingest_vectors, vector_table
from numpy import radians
from queries import column, model_rows, rows, study_facts
from sklearn.metrics.pairwise import haversine_distances
from sounds import write_manifest
from villages import NAMES, village_table

from isophone import IsophoneError, Warehouse
from isophone.ingest.corpora.recognition import read_corpus
from isophone.ingest.languages.coordinates import place_of
from isophone.ingest.store.connection import reading
from isophone.report.figures import dialects, trees
from isophone.report.study import Study
from isophone.warehouse.status import findings


def in_places(warehouse, **settings):
    facts = study_facts(warehouse.path, **settings)
    return {key: [row["latitude"], row["longitude"]] for key, row in facts.items()}


def test_the_manifests_coordinates_give_the_distances_and_their_test(villages_db):
    places = {
        row["village"]: [float(row["lat"].replace(",", ".")), float(row["lon"][:-2])]
        for row in village_table().to_pylist()
    }
    pairs = rows(
        villages_db, "select language_a, language_b, geographic_km from language_distances"
    )
    for a, b, km in pairs:
        expected = haversine_distances(radians([places[a], places[b]]))[0, 1] * 6371.0088
        assert km == pytest.approx(expected, abs=1e-3)
    tests = "select comparison, mantel_p < 0.01, n_pairs from mantel_tests where language_group = ?"
    assert rows(villages_db, tests, "Overall") == [("emb_geo", True, 91)]


def test_two_speakers_are_enough_for_intervals_and_support(villages_db):
    assert not rows(villages_db, "from language_distances where lda_cosine_low is null")
    with reading(villages_db) as con:
        clusters = dialects.clusters_of(Study(con, None).rows(trees.NODES, tree="overall"))
    assert sorted(sorted(cluster["members"]) for cluster in clusters) == [NAMES[:7], NAMES[7:]]
    assert min(cluster["support"] for cluster in clusters) > 0.9


def test_villages_are_called_villages_and_get_dialect_maps(villages_db, tmp_path):
    warehouse = Warehouse(villages_db)
    assert "Built distances for 14 villages" in findings(villages_db)
    page = warehouse.report(tmp_path / "report.html").read_text()
    shown = re.sub(r"<(script|style|pre|dl)\b.*?</\1>|<[^>]*>", " ", page, flags=re.S)
    shown = re.sub("high-resource languages|how languages sound", "", shown)  # titles of works
    assert re.findall(r".{20}\b(?<!its )[Ll]anguages?\b(?!_).{20}", shown) == []
    files = {file.stem: file for file in warehouse.export("figures", tmp_path, origin="Lúka")}
    assert {f"dialect-{name}" for name in ("beams", "colours", "clusters")} < files.keys()
    assert "From Lúka" in files["dialect-distances"].read_text()
    with pytest.raises(IsophoneError, match="no 'Paris' among the villages"):
        warehouse.export("figures", tmp_path, origin="Paris")


def test_a_village_with_no_place_is_not_put_where_its_language_is(warehouse, tmp_path):
    table = village_table().to_pylist()
    table = [row | {"lat": "", "lon": ""} if row["village"] == "Brod" else row for row in table]
    ingest_vectors(warehouse, type(village_table()).from_pylist(table))
    (tmp_path / "own.csv").write_text("language,lat,lon\nRudno,1,2\nslk,3,4\n")
    warehouse.ingest_overrides(tmp_path / "own.csv")
    places = in_places(warehouse, unit="village")
    assert (places["Brod"], places["Rudno"]) == ([None, None], [1, 2])
    assert places["Selce"] == pytest.approx([48.7, 19.4], abs=0.3)
    assert in_places(warehouse) == {"slk": [3, 4]}


@pytest.mark.parametrize(("recipe", "n_languages"), [("default", 6), ("paper", 5)])
def test_each_test_takes_every_pair_that_has_its_inputs(warehouse, tmp_path, recipe, n_languages):
    ingest_vectors(warehouse, vector_table(["fin", "ekk", "hun", "deu", "swe", "nld"]))
    (tmp_path / "own.csv").write_text("language,word_list\nnld,none\n")
    warehouse.ingest_overrides(tmp_path / "own.csv")
    sizes = dict(
        model_rows(warehouse.path, "mantel_tests", "comparison, n_languages", recipe=recipe)
    )
    assert (sizes["emb_geo"], sizes["emb_lex"], sizes["emb_geo_given_lex"]) == (n_languages, 5, 5)


@pytest.mark.parametrize(
    ("latitude", "longitude"),
    [
        ("-12.5", "130,25"),
        ("12.5°S", "130.25 E"),
        ("S 12°30′", "130° 15' 0\" E"),
        ("−12 30", "130 15"),
    ],
)
def test_coordinates_are_read_as_people_write_them(latitude, longitude):
    assert place_of({"latitude": latitude, "longitude": longitude}, "") == (-12.5, 130.25)


def test_a_place_that_cannot_be_read_is_named_and_costs_no_recording(tmp_path, capsys):
    lines = ["a.wav,slk,48,19", "b.wav,slk,119,48", "c.wav,slk,north,19"]
    manifest = write_manifest(tmp_path / "manifest.csv", lines, "path,language,Lat,Long")
    assert [one.problem for one in read_corpus(manifest).recordings] == [None] * 3
    notices = capsys.readouterr().err
    assert "line 3: latitude 119 is not between" in notices and "line 4" in notices


def test_a_minute_of_words_from_each_language_gives_distances_with_intervals(warehouse, data):
    languages = ["ace", "cha", "col", "efi", "haw", "lkt", "tzm"]
    for language in languages:
        warehouse.ingest(
            data / "speech/words" / language, language=language, encoder="whisper-base"
        )
    warehouse.build(n_permutations=19, n_resamples=10)
    pairs = "select lda_cosine_high - lda_cosine_low from language_distances where lda_cosine > 0"
    widths = column(warehouse.path, pairs)
    # Two clips that have nothing in common give a list no direction, as they do Lakota's.
    unclear = column(
        warehouse.path, "select 1 from quality_findings where finding = 'no direction'"
    )
    n_clear = len(languages) - len(unclear)
    assert n_clear >= 6 and len(widths) == n_clear * (n_clear - 1) and min(widths) > 0.2
    assert "word list (7)" in " ".join(findings(warehouse.path).split())


def test_too_little_speech_for_distances_is_named_with_its_remedy(warehouse):
    ingest_vectors(warehouse, vector_table(["fin", "ekk", "hun"], clips=3))
    warehouse.build()
    text = " ".join(findings(warehouse.path).split())
    assert "No distances" in text and "ekk (3), fin (3), hun (3). Record more" in text
