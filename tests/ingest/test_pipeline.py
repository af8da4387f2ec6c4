import os
import shutil
import tarfile
from collections import Counter
from dataclasses import replace

import av
import pytest
from queries import clip_counts, column, embedded, rows, value
from sounds import chord, write_corpus, write_manifest, write_wav

from isophone import IsophoneError, Warehouse
from isophone.ingest.spans import content_id, source_id


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus", {"fi": 3, "et": 2})


def revision(db):
    return value(db, "select value from raw.meta where key = 'revision'")


def test_a_second_run_embeds_only_what_is_new(warehouse, embedder, corpus, db):
    assert warehouse.ingest(corpus).n_new_clips == 5
    before = revision(db)
    assert warehouse.ingest(corpus).n_new_clips == 0
    assert revision(db) == before
    write_wav(corpus / "et" / "new.wav", chord(99))
    summary = warehouse.ingest(corpus)
    assert (summary.n_new_clips, summary.n_clips, len(embedder.heard)) == (1, 6, 6)
    assert clip_counts(db) == {"fin": 3, "ekk": 3}
    assert sorted(path.name for path in db.parent.iterdir()) == ["corpus", db.name]


def test_sql_and_python_give_a_recording_the_same_id(warehouse, embedder, corpus, db):
    lines = ["fi/0.wav,fi,,", "fi/0.wav,fi,0.0125,1.7", "fi/0.wav,fi,0.5,"]
    warehouse.ingest(write_manifest(corpus / "m.csv", lines, "path,language,start,end"))
    source = source_id(corpus / "fi/0.wav")
    found = rows(db, "select recording_id, start_s, end_s from raw.recordings")
    assert len(found) == 3
    assert all(key == content_id([(source, start, end, None)]) for key, start, end in found)


def test_every_row_is_accounted_for_and_a_repaired_file_is_picked_up(
    warehouse, embedder, corpus, db
):
    (corpus / "empty.wav").touch()
    (corpus / "text.wav").write_text("not audio")
    write_wav(corpus / "silent.wav", 0 * chord(0))
    shutil.copy(corpus / "fi/0.wav", corpus / "copy.wav")
    names = ["fi/0", "fi/1", "copy", "empty", "text", "silent", "absent"]
    manifest = write_manifest(corpus / "m.csv", [f"{n}.wav,fi," for n in names] + ["fi/2.wav,,"])
    summary = warehouse.ingest(manifest)
    assert (summary.n_rows, summary.n_clips, summary.n_duplicates) == (8, 2, 1)
    assert summary.rejected == dict.fromkeys(
        ["empty", "undecodable", "silent", "missing", "bad row"], 1
    )
    assert value(db, "select count(*) from raw.rejections") == 5

    for seed, name in enumerate(["empty", "text", "silent", "absent"], 50):
        write_wav(corpus / f"{name}.wav", chord(seed))
    assert warehouse.ingest(manifest).n_new_clips == 4
    assert value(db, "select count(*) from raw.rejections") == 1


def test_a_run_in_which_nothing_can_be_embedded_fails(warehouse, embedder, tmp_path):
    with pytest.raises(IsophoneError, match=r"(?s)Nothing could be embedded.*a\.wav: missing"):
        warehouse.ingest(write_manifest(tmp_path / "m.csv", ["a.wav,fi,"]))


def test_a_flat_folder_needs_a_language(warehouse, embedder, corpus, db):
    with pytest.raises(IsophoneError, match="--language"):
        warehouse.ingest(corpus / "fi")
    assert warehouse.ingest(corpus / "fi", language="Finnish").languages == ["fin"]


def test_an_unknown_label_is_kept_with_a_message(warehouse, embedder, corpus, db, capsys):
    warehouse.ingest(corpus / "fi", language="K'ala'; drop table x --")
    assert "Unknown language label" in capsys.readouterr().err
    assert clip_counts(db) == {"K'ala'; drop table x --": 3}


def test_a_changed_file_replaces_its_clip_even_with_its_time_put_back(
    warehouse, embedder, corpus, db
):
    warehouse.ingest(corpus)
    before, file = embedded(db), corpus / "fi/0.wav"
    times = file.stat()
    write_wav(file, chord(99))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert warehouse.ingest(corpus).n_new_clips == 1
    assert len(embedded(db)) == 5
    assert sum(clip in before for clip in embedded(db)) == 4


@pytest.mark.parametrize("second", ["m.csv", "corrected.csv"])
def test_a_corrected_label_costs_no_embedding(warehouse, embedder, corpus, db, second):
    warehouse.ingest(write_manifest(corpus / "m.csv", ["fi/0.wav,fi,ann", "fi/1.wav,fi,ann"]))
    warehouse.ingest(write_manifest(corpus / second, ["fi/0.wav,krl,bo", "fi/1.wav,fi,ann"]))
    assert [clip[1:3] for clip in embedded(db)] == [("fin", "ann"), ("krl", "bo")]
    assert len(embedder.heard) == 2


def test_a_file_moved_to_another_language_is_relabelled(warehouse, embedder, corpus, db):
    warehouse.ingest(corpus)
    (corpus / "fi/2.wav").rename(corpus / "et/2.wav")
    assert warehouse.ingest(corpus).n_new_clips == 0
    assert clip_counts(db) == {"fin": 2, "ekk": 3}


def test_a_moved_corpus_costs_no_embedding_and_leaves_no_old_rows(warehouse, embedder, corpus, db):
    warehouse.ingest(corpus)
    before = embedded(db)
    summary = warehouse.ingest(corpus.rename(corpus.with_name("moved [é]")))
    assert (summary.n_new_clips, summary.n_duplicates) == (0, 0)
    assert embedded(db) == before
    assert column(db, "select corpus from raw.corpora") == ["moved [é]"]


def test_audio_under_two_languages_is_used_for_neither_until_mended(
    warehouse, embedder, corpus, db
):
    warehouse.ingest(corpus)
    copy = shutil.copy(corpus / "fi/0.wav", corpus / "et/copy.wav")
    assert warehouse.ingest(corpus).rejected == {"with two languages": 2}
    assert clip_counts(db) == {"fin": 2, "ekk": 2}
    assert set(column(db, "select reason from raw.rejections")) == {
        "the same audio is labelled ekk and fin"
    }
    copy.unlink()
    assert warehouse.ingest(corpus).n_new_clips == 0
    assert clip_counts(db) == {"fin": 3, "ekk": 2}


def test_clips_outlive_their_files_and_their_rows_unless_pruned(warehouse, embedder, corpus, db):
    lines = [f"fi/{number}.wav,fi," for number in range(3)]
    warehouse.ingest(write_manifest(corpus / "m.csv", lines))
    (corpus / "fi/0.wav").unlink()
    assert warehouse.ingest(corpus / "m.csv").n_clips == 3
    assert warehouse.ingest(write_manifest(corpus / "m.csv", lines[:2])).n_unlisted == 1
    assert clip_counts(db) == {"fin": 3}
    warehouse.ingest(corpus / "m.csv", prune=True)
    assert clip_counts(db) == {"fin": 2}


def test_two_manifests_may_share_a_long_file(warehouse, embedder, corpus, db):
    header = "path,language,start,end"
    warehouse.ingest(write_manifest(corpus / "a.csv", ["fi/0.wav,fi,0,1"], header))
    warehouse.ingest(write_manifest(corpus / "b.csv", ["fi/0.wav,sv,1,2"], header))
    warehouse.ingest(write_manifest(corpus / "a.csv", ["fi/0.wav,fi,0,0.5"], header))
    found = rows(db, "select language, duration_s from raw.clips order by all")
    assert found == [("fin", 0.5), ("swe", 1.0)]


def test_the_order_of_ingest_changes_nothing(embedder, corpus, tmp_path):
    named = write_manifest(corpus / "named.csv", ["fi/0.wav,fi,ann", "et/0.wav,et,bo"])
    other = shutil.copytree(corpus, tmp_path / "other", ignore=shutil.ignore_patterns("*.csv"))
    for name, order in (("a", [named, other]), ("b", [other, named])):
        for source in order:
            Warehouse(tmp_path / f"{name}.duckdb").ingest(source)
    assert embedded(tmp_path / "a.duckdb") == embedded(tmp_path / "b.duckdb")


def test_sampling_spreads_over_speakers_and_opens_no_other_file(warehouse, embedder, tmp_path, db):
    write_corpus(tmp_path, {"fi": 20})
    speakers = ["loud"] * 16 + ["a", "a", "b", "c"]
    lines = [f"fi/{number}.wav,fi,{speaker}" for number, speaker in enumerate(speakers)]
    manifest = write_manifest(tmp_path / "m.csv", lines)
    summary = warehouse.ingest(manifest, max_clips_per_language=6)
    assert Counter(column(db, "select speaker from raw.clips")) == {
        "loud": 2,
        "a": 2,
        "b": 1,
        "c": 1,
    }
    assert (summary.n_unsampled, value(db, "select count(*) from raw.files")) == (14, 6)
    write_manifest(manifest, lines[::-1])
    assert warehouse.ingest(manifest, max_clips_per_language=8).n_new_clips == 2


def test_an_archive_gives_the_clips_of_its_folder(warehouse, embedder, tmp_path, db):
    locale = write_corpus(tmp_path / "cv-corpus-1" / "fi", {"clips": 3})
    for file in list(locale.glob("clips/*")):
        file.rename(file.with_name(f"common_voice_fi_{file.name}"))
    lines = [f"c{number}\tcommon_voice_fi_{number}.wav\tText" for number in range(4)]
    write_manifest(locale / "test.tsv", lines, "client_id\tpath\tsentence")
    with tarfile.open(tmp_path / "fi.tar.gz", "w:gz") as archive:
        archive.add(locale.parent, "cv-corpus-1")
    summary = warehouse.ingest(tmp_path / "fi.tar.gz")
    assert (summary.n_new_clips, summary.rejected) == (3, {"missing": 1})
    assert warehouse.ingest(tmp_path / "fi.tar.gz").n_new_clips == 0
    assert warehouse.ingest(locale).n_new_clips == 0


def test_other_weights_under_the_same_name_are_refused(warehouse, embedder, corpus):
    warehouse.ingest(corpus / "fi", language="fi")
    embedder.info = replace(embedder.info, fingerprint="retrained")
    with pytest.raises(IsophoneError, match="cannot be mixed"):
        warehouse.ingest(corpus / "et", language="et")


def test_a_file_lost_before_its_turn_is_rejected_and_tried_again(
    warehouse, embedder, corpus, db, monkeypatch
):
    monkeypatch.setattr("isophone.ingest.audio.jobs.JOB_S", 20)
    hidden = corpus.with_name("hidden")
    embedder.after_batch = lambda: corpus.exists() and corpus.rename(hidden)
    assert warehouse.ingest(corpus).rejected == {"missing": 1}
    embedder.after_batch = lambda: None
    assert warehouse.ingest(hidden.rename(corpus)).n_new_clips == 1
    assert not rows(db, "from raw.rejections")


def test_a_sentence_is_decoded_once_and_no_samples_go_to_disk(
    warehouse, embedder, corpus, db, monkeypatch
):
    opened, real_open, beside = [], av.open, set()
    monkeypatch.setattr(
        av, "open", lambda f, *a, **k: opened.append(f.name) or real_open(f, *a, **k)
    )
    embedder.after_batch = lambda: beside.update(p.suffix for p in db.parent.glob("test.*/**/*.*"))
    warehouse.ingest(corpus)
    assert sorted(opened) == sorted(map(str, corpus.glob("*/*.wav")))
    assert beside == {".parquet"}
    for table in ("measurements", "acoustics", "embeddings"):
        assert value(db, f"select count(*) from raw.{table}") == 5


def test_a_long_word_among_short_ones_is_joined_and_counted_so(warehouse, embedder, tmp_path):
    for seed in range(12):
        write_wav(tmp_path / f"words/{seed}.wav", chord(seed, 0.6 if seed else 2))
    summary = warehouse.ingest(tmp_path / "words", language="haw")
    assert (summary.n_clips, summary.n_new_clips, summary.n_joined_clips) == (1, 1, 1)
