import shutil
from itertools import combinations, islice

import numpy as np
import pytest
from generated import ingest_vectors, vector_table
from queries import clip_counts, column, rows, value
from sounds import RATE, spoken, write_corpus, write_manifest, write_wav

from isophone import IsophoneError, Warehouse
from isophone.ingest.atlases.file import read_atlas
from isophone.ingest.spans import source_id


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


def long_speech(tmp_path, seconds=80):
    words = (spoken(f"Wir zählen jetzt {n} rote Äpfel.", tmp_path) for n in range(100, 200))
    speech = np.concatenate([np.pad(wave, (0, RATE // 2)) for wave in islice(words, 30)])
    return speech[: seconds * RATE]


@pytest.mark.parametrize("by_pseudonym", [False, True])
def test_a_speaker_goes_from_an_atlas_of_their_long_recording(
    warehouse, embedder, tmp_path, db, by_pseudonym
):
    write_wav(tmp_path / "tapes/long.wav", long_speech(tmp_path))
    write_corpus(tmp_path / "tapes", {"fi": 1})
    lines = ["long.wav,de,Aili Maki", "fi/0.wav,fi,bo"]
    assert warehouse.ingest(write_manifest(tmp_path / "tapes/manifest.csv", lines)).n_clips > 4
    (file,) = warehouse.export("atlas", tmp_path / "shared.parquet", include_private=True)
    warehouse.ingest_atlas(file=file)
    pseudonyms = "select distinct speaker from raw.recordings where (corpus, language) = (?, ?)"
    pseudonym = value(db, pseudonyms, "shared", "deu")
    warehouse.remove(speaker=pseudonym if by_pseudonym else "Aili Maki")
    assert column(db, "select language from raw.recordings") == ["fin", "fin"]
    assert value(db, "select count(*) from raw.embeddings") == 1
    assert source_id(tmp_path / "tapes/long.wav").encode() not in db.read_bytes()


def test_a_speaker_goes_from_ingested_tables_as_if_never_there(filled, db, tmp_path):
    def ingest(warehouse, traits):
        table = write_manifest(tmp_path / "t.csv", map(",".join, traits.items()), "who,health")
        warehouse.ingest_typology(table, "traits")
        pairs = [f"{a},{b},{len(a + b)}" for a, b in combinations(traits, 2)]
        warehouse.ingest_distances(write_manifest(tmp_path / "d.csv", pairs, "a,b,km"), "walks")

    others = {"bo": "well", "fin": "well", "deu": "unwell"}
    never = Warehouse(shutil.copy(db, tmp_path / "never.duckdb"))
    ingest(never, others)
    ingest(filled, {"ann": "very secret", "hidden valley": "quite secret", **others})
    filled.remove(speaker="ann")
    query = "select * exclude (digest) from raw.measures order by measure"
    assert rows(db, query) == rows(never.path, query)
    assert b"secret" not in db.read_bytes()


def test_a_measure_goes_from_the_marts_and_from_every_byte(warehouse, db, tmp_path):
    ingest_vectors(warehouse, vector_table(["fin", "ekk", "hun"]))
    lines = ["fin,kept secret", "ekk,also secret", "hun,kept secret"]
    warehouse.ingest_typology(write_manifest(tmp_path / "t.csv", lines, "who,trait"), "private")
    warehouse.build(n_permutations=19, n_resamples=10)
    assert "private" in column(db, "select measure from measure_distances")
    warehouse.remove_measure("private")
    assert b"secret" not in db.read_bytes()
    assert "private" not in column(db, "select measure from measure_distances")
    assert warehouse.status().freshness.name == "FRESH"


def test_a_serial_id_in_several_languages_is_several_people(warehouse, embedder, tmp_path, db):
    keys = ["deu", "ekk", "fin", "tha"]
    folder = write_corpus(tmp_path / "corpus", dict.fromkeys(keys, 1))
    warehouse.ingest(write_manifest(folder / "m.csv", [f"{k}/0.wav,{k},spk01" for k in keys]))
    persons = column(db, "select person from raw.speakers order by all")
    assert persons == [f"spk01 ({key})" for key in keys]
    (file,) = warehouse.export("atlas", tmp_path / "a.parquet", include_private=True)
    assert len(read_atlas(file).clips["speaker"].unique()) == 4
    for narrowed in ({}, {"corpus": "m"}):
        with pytest.raises(IsophoneError, match="--language"):
            warehouse.remove(speaker="spk01", **narrowed)
    warehouse.remove(speaker="spk01", language="fi")
    assert clip_counts(db) == {"deu": 1, "ekk": 1, "tha": 1}
