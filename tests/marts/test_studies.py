"""Small warehouses, other units of analysis, and chosen languages."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, value

from isophone import IsophoneError
from isophone.build import build
from isophone.ingest.warehouse import reading, writing
from isophone.place.references import reference_clips

DISTANCES = "main_intermediate.int_speech_distances"


def test_three_languages_are_fitted_with_the_atlas(warehouse, db, atlas_db):
    warehouse.ingest_atlas()
    with writing(db) as con:
        # Too few to be analysed, these must not displace the atlas's Portuguese.
        strays = "select clip_id from raw.clips where language = 'por' order by 1 limit 3"
        con.execute(
            "delete from raw.clips "
            f"where language not in ('spa', 'cat', 'ita') and clip_id not in ({strays})"
        )
    build(db, select=["+int_speech_distances", "+spaces"])
    assert rows(db, "select n_languages, space_size, uses_atlas from spaces") == [(3, 54, True)]
    query = f"select lda_cosine from {DISTANCES} where language_a = 'cat' and language_b = 'spa'"
    assert value(db, query) == pytest.approx(value(atlas_db, query), abs=1e-6)
    assert value(db, f"select count(*) from {DISTANCES}") == 3
    query = """
        select silhouette from main_intermediate.int_clip_selection
        semi join (from raw.clips where language = 'spa') using (clip_id) order by clip_id
    """
    assert column(db, query) == pytest.approx(column(atlas_db, query), abs=1e-6)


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
        ("o'er", "Uralic", False),
        ("south", "Uralic", False),
    ]
    assert value(db, "select count(*) from clips where status = 'not in the study'") == 60
    # Three centroids about their own mean: refitted, not filtered.
    angles = np.arccos(1 - np.array(column(db, f"select lda_cosine from {DISTANCES}")))
    assert angles.sum() == pytest.approx(2 * np.pi)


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
    build(db, {"unit": "village", "languages": ["bor", "Luh", "Sal"]}, ["+int_language_facts"])
    query = """
        select name, glottocode, family, asjp_doculect, round(latitude)
        from main_intermediate.int_language_facts order by language
    """
    finnish = ("finn1318", "Uralic", "FINNISH")
    assert rows(db, query) == [("Luh", *finnish, 3), ("Sal", *finnish, 65), ("bor", *finnish, 1)]


def test_a_village_neither_displaces_a_language_of_the_atlas_nor_takes_its_label(warehouse, db):
    warehouse.ingest_atlas()
    with writing(db) as con:
        con.execute("delete from raw.clips where language not in ('spa', 'ita')")
        con.execute(
            "update raw.clips set attributes = map {'village': if(language = 'spa', 'cat', 'ita')}"
        )
    build(db, {"unit": "village"}, ["+spaces", "+language_confusions"])
    # The atlas's Spanish and Italian are these very clips.
    assert rows(db, "select n_languages, space_size from spaces") == [(2, 52 + 2)]
    query = "select is_own_label from language_confusions where language = 'ita'"
    assert column(db, f"{query} and predicted_language = 'ita'") == [False]


def test_speaker_1_of_two_corpora_is_two_people(warehouse, db):
    for seed, corpus in enumerate(["north", "south"]):
        table = vector_table(["fi", "sv", "de"], speakers=2, seed=seed).drop_columns("speaker")
        file = db.with_name(f"{corpus}.parquet")
        pq.write_table(table.append_column("speaker", pa.array(["1", "2"] * 45)), file)
        warehouse.ingest_embeddings(file, "generated")
    build(db, select=["+int_intervals", "+quality_findings", "+language_samples"])
    assert column(db, "select distinct speaker from clips order by 1") == ["1", "2"]
    assert column(db, "select n_speakers from language_samples") == [4] * 3
    assert (
        column(db, "select value from quality_findings where finding = 'few speakers'") == [4] * 3
    )
    assert column(db, "select low < high from main_intermediate.int_intervals") == [True] * 3
    with reading(db) as con:
        assert len(set(reference_clips(con, "generated").speakers)) == 4
    build(db, {"unit": "speaker"}, ["+int_clips"])
    assert value(db, "select count(distinct language) from main_intermediate.int_clips") == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "papr"}, "'default' or 'paper'"),
        ({"shrinkage": 2}, "less than or equal to 1"),
        ({"shrink": 1}, "no setting shrink"),
        ({"unit": "dialect"}, "Choose from: corpus, gender"),
        ({"languages": ["sv"]}, "no clips of sv"),
        ({"encoder": "ecapa"}, "Choose from: generated"),
    ],
)
def test_a_bad_setting_is_named(warehouse, settings, message):
    ingest_vectors(warehouse, vector_table(["fi"]))
    with pytest.raises(IsophoneError, match=message):
        warehouse.build(**settings)
