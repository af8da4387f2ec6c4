"""Small warehouses, other units of analysis, and chosen languages."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, study_facts, value

from isophone import IsophoneError
from isophone.ingest.store.connection import writing
from isophone.ingest.store.freshness import Freshness
from isophone.warehouse.build import build

DISTANCES = "main_intermediate.int_speech_distances"


def facts_of(db, columns, **settings):
    found = study_facts(db, **settings).values()
    rounded = (row | {"latitude": row["latitude"] and round(row["latitude"])} for row in found)
    return [tuple(row[name] for name in columns.split(", ")) for row in rounded]


def test_dialects_of_chosen_languages_are_compared_without_re_embedding(warehouse, db, tmp_path):
    table = vector_table(["north", "south", "o'er", "", "elsewhere"])
    spoken = ["et" if unit == "elsewhere" else "fi" for unit in table["language"].to_pylist()]
    table = table.rename_columns({"language": "Dialect"}).append_column(
        "language", pa.array(spoken)
    )
    ingest_vectors(warehouse, table)
    (tmp_path / "facts.csv").write_text("language,latitude,longitude\nnorth,68,27\n")
    warehouse.ingest_overrides(tmp_path / "facts.csv")
    build(
        db, {"unit": "Dialect", "languages": ["Finnish"]}, ["+int_speech_distances", "+languages"]
    )

    facts = rows(db, "select language, family, latitude = 68 from languages")
    assert facts == [
        ("north", "Uralic", True),
        ("o'er", "Uralic", None),
        ("south", "Uralic", None),
    ]
    assert value(db, "select count(*) from clips where status = 'not in the study'") == 60
    # Three centroids about their own mean: refitted, not filtered.
    angles = np.arccos(1 - np.array(column(db, f"select lda_cosine from {DISTANCES}")))
    assert angles.sum() == pytest.approx(2 * np.pi, abs=0.02)


@pytest.mark.parametrize("order", ["overrides first", "overrides last", "format 1"])
def test_a_village_is_not_the_language_whose_code_it_spells(warehouse, db, tmp_path, order):
    table = vector_table(["bor", "Luh", "fin", "Sal"]).rename_columns({"language": "village"})
    facts = tmp_path / "facts.csv"
    facts.write_text("language,latitude,longitude\nbor,1,2\nLuh,3,4\nfin,5,6\n")
    if order == "overrides first":
        warehouse.ingest_overrides(facts)
    ingest_vectors(warehouse, table.append_column("language", pa.array(["fi"] * 120)))
    if order != "overrides first":
        warehouse.ingest_overrides(facts)
    if order == "format 1":
        with writing(db) as con:
            con.execute("update raw.language_overrides set label = null, language = lower(label)")
    settings = {"unit": "village", "languages": ["bor", "Luh", "Sal"]}
    columns = "name, glottocode, family, asjp_doculect, latitude"
    finnish = ("finn1318", "Uralic", "FINNISH")
    assert facts_of(db, columns, **settings) == [
        ("Luh", *finnish, 3),
        ("Sal", *finnish, None),
        ("bor", *finnish, 1),
    ]


def test_a_unit_takes_each_fact_from_its_own_override_and_then_from_its_language(
    warehouse, db, tmp_path
):
    table = vector_table(["fi", "sv"], clips=4)
    villages = ["plain", "silent", "estonian site", "both", "both", "coast", "coast", "coast"]
    ingest_vectors(warehouse, table.append_column("village", pa.array(villages)))
    (tmp_path / "facts.csv").write_text(
        "language,name,glottocode,latitude,longitude,asjp_doculect\n"
        "fi,Suomi,,1,2,\nsilent,Quiet,,,,none\nestonian site,,esto1258,,,\nboth,,,3,4,\n"
    )
    warehouse.ingest_overrides(tmp_path / "facts.csv")
    columns = "language, name, glottocode, latitude, asjp_doculect"
    assert facts_of(db, columns, unit="village") == [
        ("both", "both", None, 3, None),
        ("coast", "coast", "swed1254", 60, "SWEDISH"),
        ("estonian site", "estonian site", "esto1258", 59, "ESTONIAN"),
        ("plain", "plain", "finn1318", 1, "FINNISH"),
        ("silent", "Quiet", "finn1318", 1, None),
    ]


def test_a_village_neither_displaces_a_language_of_the_atlas_nor_takes_its_label(warehouse, db):
    warehouse.ingest_atlas("whisper-base")
    with writing(db) as con:
        con.execute("delete from raw.clips where language not in ('spa', 'ita')")
        con.execute(
            "update raw.clips set attributes = map {'village': if(language = 'spa', 'cat', 'ita')}"
        )
    warehouse.build(unit="village")
    assert rows(db, "select n_languages, centre from spaces") == [(2, "atlas")]
    confusions = "select language, predicted_language, is_own_label from language_confusions"
    assert ("ita", "ita", False) in rows(db, confusions)
    named = dict(rows(db, "select distinct neighbor, neighbor_name from clip_neighbors"))
    assert (named["cat"], named["glg"]) == ("cat", "Galician")


def test_speaker_1_is_another_person_in_each_corpus_and_language(warehouse, db):
    for seed, corpus in enumerate(["north", "south"]):
        table = vector_table(["fi", "sv", "de"], speakers=2, seed=seed).drop_columns("speaker")
        file = db.with_name(f"{corpus}.parquet")
        pq.write_table(table.append_column("speaker", pa.array(["1", "2"] * 45)), file)
        warehouse.ingest_embeddings(file, "generated")
    warehouse.build()
    assert set(column(db, "select speaker from clips")) == {"1", "2"}
    assert column(db, "select n_speakers from language_samples") == [4] * 3
    assert value(db, "select count(distinct speaker) from speaker_coordinates") == 12
    assert len(facts_of(db, "language", unit="speaker")) == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "papr"}, "'default' or 'paper'"),
        ({"shrinkage": 2}, "less than or equal to 1"),
        ({"shrink": 1}, "no setting shrink"),
        ({"unit": "dialect"}, "Choose from: corpus, gender"),
        ({"languages": ["sv"]}, "no 'sv' among the languages that have clips"),
        ({"groups": {"Mine": ["Urlaic"]}}, "no 'Urlaic'.*the family Uralic"),
        ({"groups": {"Overall": ["fi"]}}, "'Overall' is taken"),
        ({"encoder": "ecapa"}, "Choose from: generated"),
    ],
)
def test_a_bad_setting_is_named(warehouse, settings, message):
    ingest_vectors(warehouse, vector_table(["fi"]))
    with pytest.raises(IsophoneError, match=message):
        warehouse.build(**settings)
    assert warehouse.status().freshness is Freshness.ABSENT, "refused before any model is built"
