"""Placement through the real pipeline, with a stand-in encoder and references of the user's."""

from dataclasses import replace

import numpy as np
import pytest
from queries import model_rows, rows
from sounds import RATE, write_voice, write_wav

from isophone.ingest.store.connection import reading
from isophone.ingest.store.default_encoder import default_encoder
from isophone.place.inputs import read_inputs
from isophone.place.text import describe
from isophone.warehouse.encoders import encoder_rows
from isophone.warehouse.settings import Settings

PITCHES = {"fin": 300, "ekk": 420, "deu": 1500, "tha": 2600}


@pytest.fixture(autouse=True)
def noise_counts_as_speech(monkeypatch):
    monkeypatch.setattr("isophone.ingest.audio.measuring.other_sound", lambda wave: None)


@pytest.fixture
def referenced(warehouse, embedder, tmp_path):
    for seed, (language, pitch) in enumerate(PITCHES.items()):
        write_voice(tmp_path / "corpus" / language, pitch, 14, seed)
    warehouse.ingest(tmp_path / "corpus")
    return warehouse


def numbers(result, language):
    table = result.placements.select(["language", "neighbor", "distance", "distance_low", "fid"])
    return [list(row.values())[1:] for row in table.to_pylist() if row["language"] == language]


def test_neither_a_label_nor_another_set_changes_a_result(referenced, tmp_path, db):
    mine = write_voice(tmp_path / "sets" / "mine", 1450, 12, 10)
    write_voice(tmp_path / "sets" / "other", 2500, 12, 11)
    references = rows(db, "from raw.clips where role = 'reference' order by clip_id")
    alone = referenced.place(mine, language="mine")
    assert alone.placements.column_names[:4] == ["language", "rank", "neighbor", "distance"]
    assert numbers(alone, "mine")[0][0] == "deu"
    assert sum(alone.placements["p_nearest"].to_pylist()) == pytest.approx(1)
    assert set(alone.placements["fid_sample_size"].to_pylist()) == {12}

    as_finnish = referenced.place(mine, language="fin")
    assert numbers(as_finnish, "fin") == numbers(alone, "mine")
    assert as_finnish.placements["lexical_ldnd"][0].as_py() > 0.9
    assert as_finnish.placements["geographic_km"][0].as_py() == pytest.approx(1957, abs=5)
    assert numbers(referenced.place(mine.parent), "mine") == numbers(alone, "mine")
    assert rows(db, "from raw.clips where role = 'reference' order by clip_id") == references


def test_a_recording_is_never_a_reference_for_itself(referenced, tmp_path):
    result = referenced.place(tmp_path / "corpus" / "fin")
    assert result.placements["neighbor"].to_pylist()[0] == "ekk"
    assert "fin" not in result.placements["neighbor"].to_pylist()
    assert "this same audio in 14 clips" in describe(result, 3)


def test_too_little_audio_says_how_much_more_and_replaces_the_set(referenced, tmp_path):
    referenced.place(write_voice(tmp_path / "a", 1450, 12, 10), language="x")
    result = referenced.place(write_voice(tmp_path / "b", 1450, 3, 11), language="x")
    (about,) = result.placed_sets.to_pylist()
    assert (about["verdict"], about["n_clips"]) == ("too little audio", 3)
    assert "at least 15 s more" in about["summary"]
    assert result.placements["fid"].null_count == 4
    assert "No FID: it takes 10 clips" in describe(result, details=True)


@pytest.mark.parametrize("is_known", [False, True])
def test_an_interrupted_set_is_not_placed_from_part_of_its_audio(
    warehouse, embedder, tmp_path, db, monkeypatch, is_known
):
    def stop():
        raise KeyboardInterrupt

    mine = write_voice(tmp_path / "mine", 600, 12, 0)
    if is_known:  # then its rows are stored before any clip is embedded
        warehouse.place(mine, encoder="whisper-base")
    monkeypatch.setattr("isophone.ingest.audio.jobs.JOB_S", 10)
    embedder.info = replace(embedder.info, name="whisper-tiny", fingerprint="other")
    embedder.after_batch = stop
    with pytest.raises(KeyboardInterrupt):
        warehouse.place(mine, encoder="whisper-tiny")
    assert 0 < len(rows(db, "from raw.embeddings where encoder = 'whisper-tiny'")) < 12
    with reading(db) as con:
        found = [read_inputs(con, encoder) for encoder in encoder_rows(con, Settings())]
    assert [one.encoder["encoder"] for one in found if one.sets] == ["whisper-base"] * is_known


def test_with_no_references_there_are_confusions_and_advice(warehouse, embedder, tmp_path):
    folder = write_voice(tmp_path / "mine", 600, 12, 0)
    result = warehouse.place(folder, language="jv_id", encoder="whisper-base")
    (confusion,) = result.language_confusions.to_pylist()
    assert (confusion["predicted_language"], confusion["rate"]) == ("jav", 1)
    assert (confusion["is_own_label"], confusion["base_rate"]) == (True, None)
    assert rows(warehouse.path, "select label from raw.encoder_labels where language = 'jav'") == [
        ("jw",)
    ]
    assert not len(result.placements)
    assert "isophone ingest audio" in result.placed_sets["summary"][0].as_py()


def test_class_vectors_rank_every_label_with_no_reference_audio(warehouse, embedder, tmp_path, db):
    classes = np.eye(16, dtype=np.float32)[[12, 1, 5]]
    embedder.info = replace(embedder.info, class_vectors=classes)
    result = warehouse.place(write_voice(tmp_path / "mine", 600, 12, 0), encoder="whisper-base")
    mean = np.mean([vector for (vector,) in rows(db, "select vector from raw.embeddings")], axis=0)
    assert result.placements["neighbor"].to_pylist() == ["heb", "jav", "eng"]
    expected = mean[[1, 5, 12]] / np.linalg.norm(mean)
    assert result.placements["cosine_similarity"].to_pylist() == pytest.approx(expected, abs=1e-6)


def test_20_s_make_a_reference_and_each_neighbour_shows_what_it_rests_on(referenced, tmp_path):
    for name, seconds in (("short", 3), ("long", 8)):
        for number in range(3):
            wave = np.random.default_rng([seconds, number]).normal(0, 0.1, seconds * RATE)
            write_wav(tmp_path / "more" / name / f"{number}.wav", wave)
    referenced.ingest(tmp_path / "more")
    result = referenced.place(write_voice(tmp_path / "mine", 1450, 12, 10))
    columns = ["neighbor", "neighbor_clips", "neighbor_duration_s", "neighbor_corpora"]
    found = [tuple(row.values()) for row in result.placements.select(columns).to_pylist()]
    assert len(found) == 5
    assert {("long", 3, 24, "more"), ("deu", 14, 28, "corpus")} < set(found)


def test_a_language_that_is_recorded_worse_than_the_rest_is_a_finding(referenced, tmp_path, db):
    for number in range(10):
        wave = np.random.default_rng(number).normal(size=2 * RATE).clip(-0.9, 0.9)
        write_wav(tmp_path / "more/loud" / f"{number}.wav", wave)
    referenced.ingest(tmp_path / "more")
    findings = model_rows(db, "quality_findings", "finding, language, value between 25 and 37")
    # 37% of a normal distribution lies beyond 0.9 standard deviations.
    assert [row[1:] for row in findings if row[0] == "clipped"] == [("loud", True)]


def test_every_command_keeps_to_the_warehouses_encoder(warehouse, embedder, tmp_path, db):
    assert default_encoder(db) == "whisper-small-fast"
    warehouse.place(write_voice(tmp_path / "mine", 600, 3, 0), encoder="whisper-base")
    assert default_encoder(db) == "whisper-base"
    embedder.info = replace(embedder.info, name="ecapa", fingerprint="other")
    warehouse.place(tmp_path / "mine", encoder="ecapa")
    assert default_encoder(db) == "whisper-base"
    warehouse.ingest(write_voice(tmp_path / "corpus/fin", 300, 3, 1).parent, encoder="ecapa")
    assert default_encoder(db) == "ecapa"
    assert model_rows(db, "int_encoders", "encoder, is_default")[0] == ("ecapa", True)
