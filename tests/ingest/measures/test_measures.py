"""Typology and distances of the user's, from the file to `measure_distances`."""

import csv
import io
import shutil
import zipfile

import numpy as np
import pytest
from generated import ingest_vectors, vector_table
from queries import rows, study_facts
from scipy.spatial.distance import hamming, jaccard

from isophone import IsophoneError, Warehouse
from isophone.ingest.store.connection import reading
from isophone.warehouse.comparisons import comparisons, known_measures
from isophone.warehouse.tables import rows_from

SQUARE = ",fin,ekk,Hungarian\nfin,0,1.5,2\nekk,1.5,0,\nHungarian,2,,0\n"


@pytest.fixture
def study(warehouse):
    ingest_vectors(warehouse, vector_table(["fin", "ekk", "hun", "tha", "my lect"], clips=10))
    return warehouse


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding, newline="")
        return tmp_path / name

    return save


def measured(warehouse, measure, unit="language"):
    """The pairs that `measure_distances` would list. A build would take seconds for each test."""
    facts = study_facts(warehouse.path, unit=unit)
    with reading(warehouse.path) as con:
        every = comparisons(list(facts.values()), [None] * len(facts), known_measures(con), unit)
    if not (found := dict(every).get(measure)):
        return {}
    keys, (first, second) = np.array(list(facts), object), np.triu_indices(len(facts), 1)
    pairs = rows_from(a=keys[first], b=keys[second], **found.columns(first, second))
    known = [{key: cell for key, cell in row.items() if cell == cell} for row in pairs]
    return {
        (row["a"], row["b"]): (row.get("distance"), row.get("n_compared"))
        for row in known
        if "distance" in row or row.get("n_compared")
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SQUARE, "utf-8"),
        ('"";"fi";"et";"hu"\r\n"fi";0;1,500;2\r\n"et";1,500;0;NA\r\n"hu";2;NA;0\r\n', "utf-8-sig"),
        ("x\thun\tfin\tekk\nekk\t\t\t\nfin\t\t\t1.5\nhun\t\t2\n", "utf-16"),
        ("one,other,km\nfin,ekk,1.5\nhun,fin,2\nekk,fin,1.5\n", "utf-8"),
        ("distance,language_b,note,language_a\n1.5,fin,x,ekk\n2,fin,y,hun\n", "utf-8"),
    ],
)
def test_a_matrix_is_read_in_any_ordinary_form(study, saved, text, encoding):
    study.ingest_distances(saved(text, encoding=encoding), "mine")
    assert measured(study, "mine") == {("ekk", "fin"): (1.5, None), ("fin", "hun"): (2, None)}


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (SQUARE.replace("ekk,1.5", "ekk,1.6"), "new", "the matrix is asymmetric"),
        (SQUARE.replace("ekk", "my lekt"), "new", "no known language.*did you mean 'my lect'"),
        (SQUARE.replace("ekk", "Finnish"), "new", "fin and Finnish both mean fin"),
        (SQUARE.replace("ekk", "fin"), "new", "has fin twice"),
        (SQUARE.replace("\nekk", "\ntha"), "new", "not square"),
        (SQUARE.replace("fin,0", "fin,1"), "new", "similarities"),
        (SQUARE.replace("1.5", "-1"), "new", "never negative"),
        (SQUARE.replace("1.5", "near"), "new", "line 2: 'near' is not a number"),
        ("a,b,distance\n", "new", "no distance"),
        (SQUARE.replace("1.5", "1"), "Mine", "already has another measure called mine"),
        (SQUARE, "lda_cosine", "built-in"),
        (SQUARE, "wals", "built-in"),
        (SQUARE, "../x", "cannot name a measure"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause_and_nothing_is_lost(
    study, saved, text, name, cause
):
    study.ingest_distances(saved(SQUARE), "mine")
    before = rows(study.path, "from raw.measures, raw.meta")
    study.ingest_distances(saved(SQUARE), "mine")
    with pytest.raises(IsophoneError, match=cause):
        study.ingest_distances(saved(text), name)
    assert rows(study.path, "from raw.measures, raw.meta") == before


def test_a_measure_is_replaced_only_once_it_is_removed(study, saved):
    study.ingest_distances(saved(SQUARE), "mine")
    study.remove_measure("mine")
    study.ingest_distances(saved(SQUARE.replace("1.5", "1")), "mine")
    assert measured(study, "mine")["ekk", "fin"] == (1, None)
    with pytest.raises(IsophoneError, match="The warehouse has: mine"):
        study.remove_measure("other")


def test_features_are_compared_over_those_that_both_have(study, saved):
    table = """Language,Order,Tone,Cases,Vowel length
        fin,SVO,-,1,2.0
        ekk,SVO,-,2,1.5
        hun,SOV,?,,1.0
        tha,,+,,
        my lect,SVO,-,1,2.0
    """
    study.ingest_typology(saved(table), "sketch")
    found = measured(study, "sketch")
    assert found["ekk", "fin"] == (1.5 / 4, 4)
    assert found["fin", "hun"] == (1, 2)
    assert found["fin", "tha"] == (None, 1)
    assert found["fin", "my lect"] == (0, 4)
    with pytest.raises(IsophoneError, match="line 3 repeats fin"):
        study.ingest_typology(saved("language,x\nfin,1\nfin,2\n"), "twice")


def test_villages_have_their_own_entries_and_not_their_languages(warehouse, saved):
    from villages import village_table

    ingest_vectors(warehouse, village_table())
    warehouse.ingest_distances(saved("a,b,hours\nBrod,Lúka,3\n"), "travel")
    assert measured(warehouse, "travel", unit="village") == {("Brod", "Lúka"): (3, None)}
    assert {d for d, _ in measured(warehouse, "phoible", unit="village").values()} <= {None}


def test_an_exported_matrix_comes_back_as_a_measure_with_its_tests(atlas_db, tmp_path):
    warehouse = Warehouse(atlas_db)
    (file,) = warehouse.export("matrix", tmp_path, measure="phoible", labels="name")
    again = Warehouse(shutil.copy(atlas_db, tmp_path))
    again.ingest_distances(file, "mine")
    assert measured(again, "mine") == {
        pair: (distance, None)
        for pair, (distance, _) in measured(again, "phoible").items()
        if distance is not None
    }


def cldf_rows(release, table):
    with zipfile.ZipFile(release) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(f"/{table}.csv"))
        return list(csv.DictReader(io.StringIO(archive.read(name).decode())))


def test_wals_gives_hammings_distance_and_the_shipped_one(study, data):
    release = data / "typology/wals-v2020.zip"
    shipped = measured(study, "wals")
    assert "features of 2," in study.ingest_typology(release, "wals")
    values = cldf_rows(release, "values")
    finnish, thai = (
        {row["Parameter_ID"]: row["Value"] for row in values if row["Language_ID"] == language}
        for language in ("fin", "tha")
    )
    both = sorted(finnish.keys() & thai.keys())
    expected = hamming(*([int(own[feature]) for feature in both] for own in (finnish, thai)))
    assert measured(study, "wals") == shipped
    assert shipped["fin", "tha"] == pytest.approx((expected, len(both)))


def test_phoible_gives_jaccards_distance_between_two_of_its_inventories(study, data):
    release = data / "typology/phoible-v2.0.1.zip"
    study.ingest_typology(release, "sounds")
    segments, inventories = cldf_rows(release, "parameters"), {}
    tones = {row["Name"] for row in segments if row["SegmentClass"] == "tone"}
    for row in cldf_rows(release, "values"):
        own = inventories.setdefault(row["Language_ID"], {})
        if row["Value"] not in tones:
            own.setdefault(row["Contribution_ID"], set()).add(row["Value"])
    possible = [
        jaccard(*([phoneme in side for phoneme in a | b] for side in (a, b)))
        for a in inventories["finn1318"].values()
        for b in inventories["hung1274"].values()
    ]
    found = measured(study, "sounds")
    assert len(possible) > 1 and found == measured(study, "phoible")
    assert min(abs(found["fin", "hun"][0] - one) for one in possible) < 1e-9


def test_a_folder_that_is_no_dataset_is_refused(study, tmp_path):
    with pytest.raises(IsophoneError, match=r"values\.csv"):
        study.ingest_typology(tmp_path, "nothing")
