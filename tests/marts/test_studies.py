"""Small warehouses, other units of analysis, and chosen languages."""

import numpy as np
import pyarrow as pa
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, value

from isophone import IsophoneError
from isophone.build import build
from isophone.ingest.warehouse import writing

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
