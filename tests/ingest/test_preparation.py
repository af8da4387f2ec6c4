import shutil

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from queries import column, embedded, rows
from sounds import RATE, chord, spoken, write_manifest, write_wav

from isophone import Warehouse
from isophone.ingest.audio.utterances import utterance_slices

SENTENCE = "Meine Großmutter wohnt seit vielen Jahren in einem kleinen Dorf in den Bergen."


def write_words(folder, seeds, name="{}.wav"):
    for seed in seeds:
        write_wav(folder / name.format(seed), np.pad(chord(seed, 0.6), RATE // 2))
    return folder


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.floats(0.1, 14), min_size=1, max_size=80))
def test_utterances_hold_every_piece_once_and_stay_under_15_s(durations):
    runs = [durations[run] for run in utterance_slices(durations)]
    assert [piece for run in runs for piece in run] == durations
    assert max(map(sum, runs)) <= 15 + 1e-9


def test_words_are_trimmed_and_joined_whatever_their_names(embedder, tmp_path):
    first, second = Warehouse(tmp_path / "a.duckdb"), Warehouse(tmp_path / "b.duckdb")
    assert first.ingest(write_words(tmp_path / "a", range(54)), language="haw").n_joined_clips == 3
    lengths = [len(wave) / RATE for wave in embedder.heard]
    assert all(10 <= length <= 15 for length in lengths)
    assert sum(lengths) == pytest.approx(54 * 0.7, rel=0.03)
    for seed in range(54):
        write_words(tmp_path / "b", [seed], f"{seed * 7 % 54}-word.wav")
    second.ingest(tmp_path / "b", language="haw")
    assert embedded(first.path) == embedded(second.path)


def test_words_are_joined_within_a_speaker_or_else_a_folder(warehouse, embedder, tmp_path, db):
    write_words(tmp_path / "x", range(16))
    write_words(tmp_path / "y", range(16, 20))
    speakers = ["ann"] * 5 + ["bo"] * 6 + [""] * 9
    lines = [f"{'xy'[n >= 16]}/{n}.wav,haw,{speaker}" for n, speaker in enumerate(speakers)]
    warehouse.ingest(write_manifest(tmp_path / "m.csv", lines))
    found = rows(db, "select speaker, len(spans) from raw.clips order by all")
    assert found == [("ann", 5), ("bo", 6), (None, 4), (None, 5)]


def survey(folder, header, cells):
    write_words(folder, range(12))
    lines = [f"{n}.wav,nld,word{n % 6},{cells[n // 6].format(n)}" for n in range(12)]
    return write_manifest(folder / "m.csv", lines, f"path,language,word,{header}")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Village", ["Aalst", "Brugge"]),
        ("speaker,site_id", ["1,7", "1,8"]),
        ("gemeente,lat,lon", ["Aalst,50.9400{},4.04", "Brugge,51.2100{},3.22"]),
    ],
)
def test_words_are_joined_within_a_village(warehouse, embedder, tmp_path, db, header, cells):
    warehouse.ingest(survey(tmp_path / "survey", header, cells))
    assert column(db, "select len(spans) from raw.clips") == [6, 6]
    order = (
        "select list(recordings.attributes['word'] order by n) "
        "from (select clip_id, unnest(recording_ids) as recording_id, unnest(range(6)) as n "
        "from raw.clips) join raw.recordings using (recording_id) group by clip_id"
    )
    assert column(db, order) == [[f"word{n}" for n in range(6)]] * 2


def test_an_older_join_across_villages_outlasts_its_audio(warehouse, embedder, tmp_path, db):
    warehouse.ingest(write_words(tmp_path / "survey", range(12)), language="nld")
    (clip,) = column(db, "select clip_id from raw.clips")
    with duckdb.connect(db) as con:
        con.execute("update raw.recordings set attributes = map {'village': path}")
        con.execute("alter table raw.corpora drop column joins_by_columns")
        con.execute("update raw.meta set value = 3 where key = 'format_version'")
    shutil.rmtree(tmp_path / "survey")
    warehouse.ingest(write_words(tmp_path / "other", range(20, 32)), language="haw")
    assert column(db, "select clip_id from raw.clips where language = 'nld'") == [clip]


def test_joining_can_be_turned_off_and_on_again(warehouse, embedder, tmp_path):
    words = write_words(tmp_path / "words", range(12))
    assert warehouse.ingest(words, language="haw").n_clips == 1
    assert warehouse.ingest(words, language="haw", join_words=False).n_clips == 12
    summary = warehouse.ingest(words, language="haw")
    assert (summary.n_clips, summary.n_new_clips) == (1, 0)


def test_a_long_recording_is_cut_at_pauses_and_loses_no_speech(warehouse, embedder, tmp_path, db):
    sentence = np.pad(spoken(SENTENCE, tmp_path), (0, RATE // 2))
    warehouse.ingest(write_wav(tmp_path / "story.wav", np.tile(sentence, 12)), language="de")
    spans = column(db, "select unnest(spans) from raw.clips order by spans[1].start_s")
    period = len(sentence) / RATE
    assert len(spans) >= 4
    assert max(map(len, embedder.heard)) <= 15 * RATE
    assert sum(map(len, embedder.heard)) == pytest.approx(12 * len(sentence), rel=0.01)
    assert all(span["end_s"] % period > period - 0.9 for span in spans[:-1])


def test_forty_seconds_of_ring_tone_are_left_out(warehouse, embedder, tmp_path, db):
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(40 * RATE) / RATE)
    speech = np.tile(spoken(SENTENCE, tmp_path), 2)
    warehouse.ingest(write_wav(tmp_path / "call.wav", np.r_[tone, speech]), language="de")
    ((start, end),) = rows(db, "select spans[1].start_s, spans[-1].end_s from raw.clips")
    assert 38.5 < start <= 40.1
    assert end == pytest.approx(40 + len(speech) / RATE, abs=0.5)


def test_a_word_list_in_one_file_loses_its_silences(warehouse, embedder, tmp_path):
    words = [spoken(word, tmp_path) for word in SENTENCE.split() * 2]
    session = np.concatenate([np.pad(word, (0, 2 * RATE)) for word in words])
    warehouse.ingest(write_wav(tmp_path / "list.wav", session), language="de")
    assert 0.5 < sum(map(len, embedder.heard)) / sum(map(len, words)) < 1.5


def test_real_word_lists_are_joined_and_real_sentences_are_not(warehouse, embedder, data, db):
    for corpus, language in (("words", "col"), ("common_voice", "swe"), ("common_voice", "bre")):
        warehouse.ingest(data / "speech" / corpus / language, language=language)
    found = rows(db, "select distinct language, preparation from raw.clips order by all")
    assert found == [("bre", "whole"), ("col", "joined"), ("swe", "whole")]
