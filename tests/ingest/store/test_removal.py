import shutil

import pytest
from queries import clip_counts, column, rows, value
from sounds import write_corpus, write_manifest

from isophone import IsophoneError


@pytest.fixture
def filled(warehouse, embedder, tmp_path):
    first = write_corpus(tmp_path / "first", {"fi": 2, "hidden valley": 1})
    lines = ["fi/0.wav,fi,ann", "fi/1.wav,fi,bo", "hidden valley/0.wav,hidden valley,ann"]
    warehouse.ingest(write_manifest(first / "manifest.csv", [*lines, "gone.wav,fi,ann"]))
    second = write_corpus(tmp_path / "second", {"fi": 1}, first_seed=10)
    shutil.copy(first / "fi/0.wav", second / "fi/unnamed copy.wav")
    warehouse.ingest(second)
    return warehouse


def test_a_speaker_goes_with_every_copy_of_their_audio(filled, db):
    filled.remove(speaker="ann")
    assert column(db, "select speaker from raw.recordings order by all") == ["bo", None]
    for table in ("embeddings", "predictions", "files", "measurements", "clips"):
        assert value(db, f"select count(*) from raw.{table}") == 2


def test_a_corpus_goes_and_leaves_what_another_also_has(filled, db):
    filled.remove(corpus="first")
    assert rows(
        db,
        "select corpus, count(*) from raw.clips join raw.embeddings using (clip_id) group by all",
    ) == [("second", 2)]


def test_a_language_goes_with_its_name_and_its_place(filled, db, tmp_path):
    (tmp_path / "facts.csv").write_text("language,latitude,longitude\nhidden valley,1,2\n")
    filled.ingest_overrides(tmp_path / "facts.csv")
    assert b"hidden valley" in db.read_bytes()
    filled.remove(language="hidden valley")
    assert b"hidden valley" not in db.read_bytes()
    assert clip_counts(db) == {"fin": 3}


def test_conditions_narrow_each_other_and_one_must_match(filled, db):
    for conditions in ({}, {"language": "Finnish", "speaker": "nobody"}):
        with pytest.raises(IsophoneError, match=r"Say what|Nothing in the warehouse"):
            filled.remove(**conditions)
    filled.remove(language="Finnish", speaker="ann")
    assert clip_counts(db) == {"fin": 2, "hidden valley": 1}
