"""What one command may do to what another stored. test_any_sequence.py tries them at random."""

import shutil

import duckdb
import numpy as np
import pytest
from queries import clip_counts, column, embedded, rows, value
from sounds import chord, write_corpus, write_manifest, write_wav

from isophone import IsophoneError
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.spans import content_id, source_id
from isophone.ingest.store.connection import CONFIG, reading
from isophone.place.inputs import read_inputs
from isophone.warehouse.encoders import encoder_row

pytestmark = pytest.mark.usefixtures("embedder")
TIMED = "path,language,speaker,start,end"
LABELS = "select corpus, speaker, gender, attributes['village'] from raw.clips order by all"


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus", {"fi": 2})


@pytest.fixture
def manifest(corpus):
    lines = ["fi/0.wav,fi,ann,f,Bor", "fi/1.wav,fi,bo,m,Luh"]
    return write_manifest(corpus / "manifest.csv", lines, "path,language,speaker,gender,village")


@pytest.fixture
def session(tmp_path):
    """Six segments of one file, by two speakers."""
    write_wav(tmp_path / "field" / "audio" / "long.wav", chord(1, seconds=12))
    lines = [f"audio/long.wav,fi,{'ann' if n % 2 else 'bo'},{2 * n},{2 * n + 2}" for n in range(6)]
    return write_manifest(tmp_path / "field" / "manifest.csv", lines, TIMED)


def place(db, path, **options):
    return ingest_audio(db, path, IngestOptions(**options), role="query")


def test_a_subfolder_changes_nothing_that_its_manifest_said(warehouse, manifest, corpus, db):
    warehouse.ingest(manifest)
    before = [rows(db, f"from raw.{table} order by all") for table in ("recordings", "meta")]
    assert warehouse.ingest(corpus / "fi", language="fi", prune=True).n_inherited == 2
    assert [rows(db, f"from raw.{t} order by all") for t in ("recordings", "meta")] == before
    write_wav(corpus / "fi" / "new.wav", chord(9))
    warehouse.ingest(corpus / "fi", language="fi")
    assert rows(db, "select corpus, layout from raw.corpora") == [("corpus", "manifest")]


def test_labels_follow_a_file_that_is_edited_or_moved(warehouse, manifest, corpus, db):
    warehouse.ingest(manifest, name="Karelia")
    expected = [("Karelia", "ann", "female", "Bor"), ("Karelia", "bo", "male", "Luh")]
    write_wav(corpus / "fi" / "0.wav", chord(9))
    assert warehouse.ingest(corpus / "fi", language="fi").n_new_clips == 1
    assert rows(db, LABELS) == expected
    warehouse.ingest((corpus / "fi").rename(corpus.with_name("elsewhere")), language="fi")
    assert rows(db, LABELS) == expected
    assert value(db, "select count(*) from raw.recordings") == 2


def test_only_prune_takes_a_label_away(warehouse, manifest, db):
    warehouse.ingest(manifest)
    write_manifest(manifest, ["fi/0.wav,fi,", "fi/1.wav,fi,cy"])
    warehouse.ingest(manifest)
    assert rows(db, LABELS) == [("corpus", "ann", "female", "Bor"), ("corpus", "cy", "male", "Luh")]
    warehouse.ingest(manifest, prune=True)
    assert rows(db, LABELS) == [("corpus", "cy", None, None), ("corpus", None, None, None)]


@pytest.mark.parametrize("prune", [False, True])
def test_a_sample_deletes_nothing_and_relabels_everything(warehouse, session, db, prune):
    warehouse.ingest(session)
    session.write_text(session.read_text().replace(",fi,", ",et,"))
    summary = warehouse.ingest(session, max_clips_per_language=2, prune=prune)
    assert (summary.n_clips, summary.n_unsampled, summary.n_unlisted) == (2, 4, 0)
    assert clip_counts(db) == {"ekk": 6}


def test_a_segment_stays_until_it_is_retimed_or_pruned(warehouse, session, db):
    warehouse.ingest(session)
    # The first is retimed. The second is someone else's, and only talks over a stored one.
    write_manifest(session, ["audio/long.wav,fi,bo,0.2,2.1", "audio/long.wav,fi,cy,4,5.5"], TIMED)
    assert warehouse.ingest(session).n_unlisted == 5
    starts = "select start_s from raw.recordings order by all"
    assert column(db, starts) == [0.2, 2, 4, 4, 6, 8, 10]
    warehouse.ingest(session, prune=True)
    assert column(db, starts) == [0.2, 4]


def test_a_file_found_in_a_folder_is_not_counted_beside_its_segments(warehouse, session, db):
    warehouse.ingest(session)
    before = embedded(db)
    assert warehouse.ingest(session.parent / "audio", language="fi").n_duplicates == 1
    assert embedded(db) == before


def test_a_row_inside_an_unchanged_one_is_kept_and_a_retimed_one_keeps_its_speaker(
    warehouse, session, db
):
    lines = ["audio/long.wav,fi,ann,0,4", "audio/long.wav,fi,ann,1,2", "audio/long.wav,fi,bo,6,8"]
    warehouse.ingest(write_manifest(session, lines, TIMED))
    warehouse.ingest(write_manifest(session, [lines[0], "audio/long.wav,fi,,6.1,8"], TIMED))
    stored = rows(db, "select start_s, speaker from raw.recordings order by all")
    assert stored == [(0, "ann"), (1, "ann"), (6.1, "bo")]


def test_an_edited_file_keeps_its_segments_until_their_list_comes(warehouse, session, db):
    warehouse.ingest(session)
    before = embedded(db)
    write_wav(session.parent / "audio" / "long.wav", chord(2, seconds=12))
    warehouse.ingest(session.parent / "audio", language="fi")
    assert embedded(db) == before
    assert warehouse.ingest(session).n_new_clips == 6
    assert len(embedded(db)) == 6


def test_two_folders_of_one_name_are_two_corpora(warehouse, tmp_path, db):
    for seed, year in enumerate(["2019", "2023"]):
        folder = write_corpus(tmp_path / year / "tapes", {"fi": 2}, 10 * seed)
        for number, name in enumerate(["manifest.csv", "metadata.csv"]):
            warehouse.ingest(write_manifest(folder / name, [f"fi/{number}.wav,fi,1"]))
    persons = ["1 (tapes (2))", "1 (tapes)"]
    assert column(db, "select person from raw.speakers order by all") == persons
    homes = [f"{person},61,25" for person in persons]
    warehouse.ingest_overrides(write_manifest(tmp_path / "homes.csv", homes, "language,lat,lon"))
    warehouse.remove(speaker="1", corpus="tapes")
    assert column(db, "select label from raw.language_overrides") == persons[:1]


def test_a_row_that_turns_faulty_keeps_its_clip(warehouse, manifest, db):
    warehouse.ingest(manifest)
    write_manifest(manifest, ["fi/0.wav,,ann", "fi/1.wav,fi,bo"])
    assert warehouse.ingest(manifest).rejected == {"bad row": 1}
    assert clip_counts(db) == {"fin": 2}


def test_sets_that_are_named_apart_stay_apart(tmp_path, db):
    counts = {"es-MX": 1, "es-ES": 2, "pt-BR": 3, "pt-PT": 4, "Finnish": 5, "fi": 6, "fin": 7}
    folder = write_corpus(tmp_path / "sets", counts)
    spanish = tmp_path / "spanish"
    spanish.mkdir()
    for name in ("es-MX", "es-ES"):
        (folder / name).rename(spanish / name)
    assert place(db, spanish).languages == ["es-ES", "es-MX"]
    for name in ("pt-BR", "pt-PT", "Finnish", "fi", "fin", "pt-BR", "fin"):
        place(db, folder / name)
    assert clip_counts(db) == {
        **{"es-MX": 1, "es-ES": 2, "pt-BR": 3, "pt-PT": 4},
        **{"fin": 5, "fi": 6, "fin-x-2": 7},
    }
    assert value(db, "select glottocode from raw.languages where language = 'pt-BR'") == "port1283"


def test_a_set_is_replaced_under_its_own_name_unless_nothing_can_be_used(corpus, tmp_path, db):
    place(db, corpus / "fi", language="mine")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "a.wav").write_text("not audio")
    with pytest.raises(IsophoneError, match="Nothing could be embedded"):
        place(db, tmp_path / "broken", language="mine")
    assert clip_counts(db) == {"mine": 2}
    place(db, corpus / "fi" / "0.wav", language="mine")
    assert clip_counts(db) == {"mine": 1}


@pytest.mark.parametrize("language", [None, "mine"])
def test_a_single_file_lends_its_name_to_nothing(warehouse, tmp_path, db, language):
    files = [write_wav(tmp_path / "tapes" / f"Rivke {n}.wav", chord(n)) for n in range(2)]
    for file in (*files, files[0]):
        place(db, file, language=language)
    warehouse.ingest(files[0], language="fi")
    assert len(clip_counts(db)) == (2 if language else 3)
    shown = "select corpus from raw.corpora union all select language || name from raw.languages"
    assert not [name for name in column(db, shown) if "Rivke" in name]


@pytest.mark.parametrize(
    ("speaker", "n_persons"),
    [
        *((serial, 2) for serial in ("1", "007", "S01", "SPEAKER_00", "Sprecher 2", "A", "CHI")),
        *((name, 1) for name in ("Ann", "Aili Mäki", "AM1954", "9f3c0a7e51d2b846")),
    ],
)
def test_a_serial_id_belongs_to_its_corpus_and_a_name_to_a_person(
    warehouse, tmp_path, db, speaker, n_persons
):
    for seed, name in enumerate(["north", "south"]):
        write_corpus(tmp_path / name, {"fi": 1}, seed)
        warehouse.ingest(
            write_manifest(tmp_path / name / "manifest.csv", [f"fi/0.wav,fi,{speaker}"])
        )
    assert value(db, "select count(distinct person) from raw.speakers") == n_persons
    if n_persons == 2:
        with pytest.raises(IsophoneError, match=r"(?s)north: 1 rec.*south: 1 rec.*--corpus"):
            warehouse.remove(speaker=speaker)
    warehouse.remove(speaker=speaker, corpus="north" if n_persons == 2 else None)
    assert column(db, "select corpus from raw.clips") == ["south"] * (n_persons - 1)


def test_a_withdrawn_speaker_is_gone_from_every_byte(warehouse, corpus, tmp_path, db):
    tape = write_wav(corpus / "visit to Rivke.wav", chord(7, seconds=6))
    lines = [f"{tape.name},fi,S77,0,2", f"{tape.name},fi,S77,3,5", "fi/0.wav,fi,S2,,"]
    manifest = write_manifest(corpus / "manifest.csv", lines, TIMED)
    warehouse.ingest(manifest)
    place(db, shutil.copy(tape, tmp_path / "Rivke again.wav"))
    place(db, manifest)
    (tmp_path / "homes.csv").write_text("language,latitude,longitude\nS77,61,25\n")
    warehouse.ingest_overrides(tmp_path / "homes.csv")
    assert b"Rivke" in db.read_bytes()
    warehouse.remove(speaker="S77")
    assert b"Rivke" not in db.read_bytes()
    assert not rows(db, "from raw.language_overrides")
    assert column(db, "select distinct speaker from raw.recordings") == ["S2"]
    assert value(db, "select count(*) from raw.embeddings") == 1


def test_removing_a_placed_variety_leaves_its_language(warehouse, corpus, db):
    warehouse.ingest(corpus / "fi", language="pt")
    place(db, corpus / "fi", language="pt-BR")
    warehouse.remove(language="pt-BR")
    assert clip_counts(db) == {"por": 2}


def test_each_channel_is_a_clip_of_its_own(warehouse, embedder, tmp_path, db, monkeypatch):
    file = str(write_wav(tmp_path / "call.wav", np.stack([chord(1), chord(2)], axis=1)))
    sides = [Recording(file, label, channel=n) for n, label in enumerate(["de", "ru"])]
    monkeypatch.setattr("isophone.ingest.pipeline.read_corpus", lambda *_: Corpus("c", "x", sides))
    warehouse.ingest(tmp_path)
    assert column(db, "select clip_id from raw.clips order by language") == [
        content_id([(source_id(file), None, None, channel)]) for channel in (0, 1)
    ]
    likeness = np.corrcoef([*embedder.heard, chord(1), chord(2)])[:2, 2:]
    assert np.sort(likeness, axis=None) == pytest.approx([0, 0, 1, 1], abs=0.05)


def test_a_placed_channel_shares_audio_only_with_that_channel_and_the_mix(
    warehouse, tmp_path, db, monkeypatch
):
    file = str(write_wav(tmp_path / "call.wav", np.stack([chord(1), chord(2)], axis=1)))

    def list_channels(**channels):
        listed = [Recording(file, label, channel=n) for label, n in channels.items()]
        corpus = Corpus("c", "x", listed)
        monkeypatch.setattr("isophone.ingest.pipeline.read_corpus", lambda *_: corpus)

    list_channels(de=0, ru=1)
    warehouse.ingest(tmp_path)
    list_channels(left=0, both=None)
    place(db, tmp_path)
    clips = dict(rows(db, "select language, clip_id from raw.clips where role = 'reference'"))
    with reading(db) as con:
        inputs = read_inputs(con, encoder_row(con, None))
    shared = {name: sorted(ids) for name, ids in inputs.shared.items()}
    assert shared == {"left": [clips["deu"]], "both": sorted(clips.values())}


def test_ingesting_again_redoes_what_format_1_decoded_wrongly(warehouse, embedder, corpus, db):
    stale = corpus / "fi" / "0.wav"
    whole = stale.read_bytes()
    size_at = whole.index(b"data") + 4
    stale.write_bytes(whole[:size_at] + (32_000).to_bytes(4, "little") + whole[size_at + 4 :])
    gone = write_wav(corpus / "fi" / "gone.wav", chord(5))
    manifest = write_manifest(corpus / "m.csv", [f"fi/{name}.wav,fi," for name in (0, 1, "gone")])
    warehouse.ingest(manifest)
    right = embedded(db)
    with duckdb.connect(db, config=CONFIG) as con:  # as format 1 heard it: one second of two
        (cut,) = con.execute("select recording_id from raw.measurements where is_mended").fetchone()
        con.execute("update raw.measurements set duration_s = 1 where is_mended")
        con.execute("update raw.measurements set is_mended = null")
        con.execute("update raw.clips set duration_s = 1 where clip_id = ?", [cut])
        con.execute("update raw.embeddings set vector = [0] where clip_id = ?", [cut])
        con.execute("insert into raw.embeddings values ('another', ?, 'v', [0])", [cut])
    gone.unlink()
    assert warehouse.ingest(manifest).n_new_clips == 1
    assert embedded(db) == right
    assert column(db, "select duration_s from raw.clips") == [2, 2, 2]
    assert warehouse.ingest(manifest).n_new_clips == 0


@pytest.mark.parametrize("name", ["manifest.csv", "sessions.csv", "manifest.json", "wav.scp"])
@pytest.mark.parametrize(("first", "then"), [("corp", "list"), ("list", "corp"), ("all", "list")])
def test_a_list_is_pruned_however_it_was_reached(warehouse, tmp_path, db, name, first, then):
    folder = write_corpus(tmp_path / "all/corp", {"fi": 3})
    paths = {"all": folder.parent, "corp": folder, "list": folder / name}
    line = {
        ".csv": "{0},fi,ann",
        ".json": '{{"audio_filepath": "{0}", "lang": "fi"}}',
        ".scp": "u{1} {0}",
    }[paths["list"].suffix]

    def ingest(path, count, **options):
        lines = [line.format(folder / f"fi/{n}.wav", n) for n in range(count)]
        header = ["path,language,speaker"] * name.endswith(".csv")
        paths["list"].write_text("\n".join(header + lines) + "\n")
        return warehouse.ingest(paths[path], language="fi", **options)

    ingest(first, 3)
    assert ingest(then, 2).n_unlisted == 1
    assert ingest(then, 2, prune=True).n_unlisted == 0
    assert clip_counts(db) == {"fin": 2}


def test_pruning_one_list_keeps_anothers_rows_and_says_so(warehouse, tmp_path, db):
    folder = write_corpus(tmp_path / "corp", {"fi": 3})
    write_manifest(folder / "manifest.csv", [f"fi/{n}.wav,fi,ann" for n in range(3)])
    warehouse.ingest(folder)
    summary = warehouse.ingest(write_manifest(folder / "few.csv", ["fi/0.wav,fi,ann"]), prune=True)
    assert "2 of this corpus came from another list" in str(summary)
    assert clip_counts(db) == {"fin": 3}


@pytest.mark.parametrize("language", [None, "mine"])
def test_a_placed_folder_lends_its_name_only_if_that_is_a_language(tmp_path, db, language):
    write_corpus(tmp_path, {"Aili Maki": 1, "Estonian": 1})
    place(db, tmp_path / "Aili Maki", language=language)
    shown = "select corpus from raw.corpora union all select language || name from raw.languages"
    assert not [name for name in column(db, shown) if "Aili" in name]
    assert place(db, tmp_path / "Estonian").languages == ["ekk"]
