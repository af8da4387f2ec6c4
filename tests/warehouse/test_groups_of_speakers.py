"""Groups within a language: as rows of `group_tests`, and as a unit of several columns."""

import numpy as np
import pyarrow as pa
import pytest
from generated import ingest_vectors, vector_table
from queries import column, model_rows, rows, study_facts

from isophone import IsophoneError

LANGUAGES = ["fin", "ekk", "hun"]


def survey():
    """Only Finnish has dialects. Every speaker is recorded in a place of their own."""
    rng, table = np.random.default_rng(1), vector_table(LANGUAGES, 72, speakers=24).to_pylist()
    shift = rng.normal(size=16)
    for number, row in enumerate(table):
        voice = number % 24
        is_east = voice % 3 == 0
        row["embedding"] += shift * (is_east and row["language"] == "fin")
        row |= {
            "dialect": ("west", "east")[is_east],
            "age": str(20 + 2 * voice),
            "full_name": f"Person {voice}",
            "task": ("reading", "story")[number // 24 % 2],
            "latitude": str(60 + voice / 10),
            "longitude": str(20 + number // 72),
        }
    return pa.Table.from_pylist(table)


def test_each_column_that_describes_speakers_is_tested_in_each_language(warehouse, db):
    ingest_vectors(warehouse, survey())
    found = model_rows(db, "group_tests", "factor, language, n_groups, n_speakers")
    sizes = {"age": 3, "dialect": 2, "gender": 2}
    assert found == [(f, key, n, 24) for f, n in sizes.items() for key in sorted(LANGUAGES)]
    clear = "select language, factor from group_tests where effect > 0.1 and permutation_p < 0.005"
    assert rows(db, clear) == [("fin", "dialect")]


def test_a_unit_can_be_several_columns(warehouse, db):
    ingest_vectors(warehouse, survey())
    warehouse.build(unit="Language, gender", languages=["Finnish", "et"], n_permutations=19)
    assert rows(db, "select language, name, family from languages") == [
        (f"{key}/{gender}", f"{name}/{gender}", "Uralic")
        for key, name in (("ekk", "Standard Estonian"), ("fin", "Finnish"))
        for gender in ("female", "male")
    ]
    nearest = "select neighbor, geographic_km from nearest_languages('finnish/female', k := 1)"
    assert rows(db, nearest) == [("fin/male", None)]
    assert column(db, "select unit from spaces") == ["language,gender"]
    with pytest.raises(IsophoneError, match="no unit 'language,caste'"):
        warehouse.build(unit=["language", "caste"])


@pytest.mark.parametrize("settings", [{}, {"languages": ["fin"]}])
def test_women_and_men_have_no_places_of_their_own(warehouse, db, settings):
    ingest_vectors(warehouse, survey())
    facts = study_facts(db, unit="gender", **settings)
    assert not any(row["has_given_place"] for row in facts.values())
    assert study_facts(db, unit="dialect", languages=["fin"])["east"]["has_given_place"]


def test_a_unit_that_holds_the_speaker_is_private(warehouse, tmp_path):
    ingest_vectors(warehouse, vector_table(LANGUAGES[:2], 24, speakers=2))
    warehouse.build(unit="language,speaker", n_permutations=19)
    with pytest.raises(IsophoneError, match="speaker ids"):
        warehouse.export("matrix", tmp_path)
