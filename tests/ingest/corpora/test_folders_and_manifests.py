import unicodedata

import pytest
from corpus_files import brief, pack, rows, write

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.recognition import read_corpus


def test_language_folders(tmp_path):
    write(tmp_path, ["fin/ana/a.WAV", "no/b.mp3", "no/._b.mp3", "no/b.txt", "__MACOSX/no/c.wav"])
    write(tmp_path, ["loose.wav", "docs/readme.txt", "backup.zip"])
    (tmp_path / "fin/again").symlink_to(tmp_path)
    corpus = read_corpus(tmp_path)
    loose, *others = corpus.recordings
    assert corpus.layout == "language folders"
    assert "outside the language folders" in loose.problem
    assert brief(others, tmp_path, "label", "speaker", "problem") == [
        ("fin/ana/a.WAV", "fin", None, None),
        ("no/b.mp3", "no", None, None),
    ]


def test_a_flat_folder_or_file_takes_the_language_given(tmp_path):
    write(tmp_path, ["a.wav", "story/b.m4a"])
    assert brief(rows(tmp_path, language=" fin "), tmp_path, "label", "problem") == [
        ("a.wav", "fin", None),
        ("story/b.m4a", "fin", None),
    ]
    for path, name in ((tmp_path / "story", "story"), (tmp_path / "a.wav", "a")):
        corpus = read_corpus(path)
        assert (corpus.name, corpus.layout) == (name, "flat folder")
        assert [(each.label, each.problem) for each in corpus.recordings] == [(None, None)]


def test_wav_and_dev_are_not_taken_for_waka_and_domung(tmp_path):
    write(tmp_path, ["one/wav/a.wav", "two/dev/fin/a.wav", "two/train/est/a.wav"])
    assert [each.label for each in rows(tmp_path / "one")] == [None]
    assert [each.label for each in rows(tmp_path / "two")] == ["fin", "est"]
    assert [each.label for each in rows(tmp_path / "two", split="train")] == ["est"]
    write(tmp_path, ["three/recordings/fin/a.wav", "three/vep/a.wav", "three/wav/a.wav"])
    assert [each.label for each in rows(tmp_path / "three")] == ["fin", "vep", None]


@pytest.mark.parametrize("name", ["manifest.csv", "Manifest.tsv", "who is who.csv"])
def test_a_folder_is_read_through_its_manifest(tmp_path, name):
    folder = write(tmp_path / "trip", ["fin/a.wav", "fin/forgotten.wav"])
    write(folder, {name: "File,Language,Speaker ID,Sex\nfin/a.wav,fin,007,F\n"})
    corpus = read_corpus(folder)
    listed, forgotten = corpus.recordings
    assert corpus.name == "trip"
    assert listed[:4] == (f"{folder}/fin/a.wav", "fin", "007", "female")
    assert forgotten.path.endswith("forgotten.wav")
    assert "not in the folder's manifest" in forgotten.problem
    assert rows(folder / name) == [listed]


def test_a_language_folder_keeps_the_speakers_of_its_own_manifest(tmp_path):
    write(tmp_path, {"est/b.wav": "", "fin/a.wav": "", "fin/manifest.csv": "path,speaker\na.wav,A"})
    assert brief(rows(tmp_path), tmp_path, "label", "speaker") == [
        ("fin/a.wav", "fin", "A"),
        ("est/b.wav", "est", None),
    ]


def test_audio_that_a_manifest_elsewhere_in_the_folder_lists_counts_once(tmp_path):
    write(tmp_path, ["audio/a.wav", "audio/b.wav"])
    write(tmp_path, {"lists/manifest.csv": "path,start,end\n../audio/a.wav,1,2"})
    found = rows(tmp_path.resolve(), language="fi")
    assert brief(found, tmp_path.resolve(), "end_s") == [("audio/a.wav", 2), ("audio/b.wav", None)]


def manifest(folder, text, **options):
    return rows(write(folder, {"manifest.csv": text}) / "manifest.csv", **options)


def test_paths_find_the_file_that_exists(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Sámi/é.wav")
    write(tmp_path, [decomposed, "Võro/ü.wav", "real/lists/x", "real/a.wav"])
    (tmp_path / "lists").symlink_to(tmp_path / "real/lists")
    written = ["Sámi\\é.wav", unicodedata.normalize("NFD", "./Võro/ü.wav"), "lists/../a.wav"]
    found = manifest(tmp_path, "\n".join(["path", *written]))
    assert brief(found, tmp_path.resolve()) == [(decomposed,), ("Võro/ü.wav",), ("real/a.wav",)]


@pytest.mark.parametrize(
    "text",
    [
        "path,start,end\na.wav,62.125,63.5",
        "path;Start (s);End (s)\na.wav;62,125;63,5",
        "path,begin time,end time\na.wav,1:02.125,00:01:03.5",
        "path,start_ms,end_ms\na.wav,62125,63500",
        "path,onset,offset\na.wav,62.125,63.5",
        "path,offset,duration\na.wav,62.125,1.375",
    ],
)
def test_times(tmp_path, text):
    (row,) = manifest(tmp_path, text)
    assert (row.start_s, row.end_s, row.problem) == (62.125, 63.5, None)


@pytest.mark.parametrize("column", ["duration", "onset"])
def test_columns_that_only_describe_the_file_cut_nothing(tmp_path, column):
    (row,) = manifest(tmp_path, f"path,{column}\na.wav,2.5")
    assert (row.start_s, row.end_s, row.attributes[column]) == (None, None, "2.5")


def test_every_bad_row_is_kept_with_its_line(tmp_path):
    lines = [",fin,,", "a.wav,,,", "a.wav,NA,,", 'a.wav,fin,"1,234",', "a.wav,fin,2,1"]
    lines += ["a.wav,fin,-1,1", "a.wav,fin,1,2,3"]
    reasons = ["no path", "no language", "no language", "'1,234' could be", "not after the start"]
    reasons += ["outside the recording", "5 cells"]
    found = manifest(tmp_path, "\n".join(["path,language,start,end", *lines]))
    for line, (row, reason) in enumerate(zip(found, reasons, strict=True), 2):
        assert row.problem.startswith(f"line {line}")
        assert reason in row.problem


def test_a_row_keeps_its_own_language_and_no_speaker_is_invented(tmp_path):
    found = manifest(tmp_path, "path,language,speaker\na,nan,NA\nb,,unknown\nc,na,0", language="fi")
    assert [row[1:3] for row in found] == [("nan", None), ("fi", None), ("na", "0")]


def test_options_are_obeyed_or_refused_but_never_ignored(tmp_path):
    assert len(manifest(tmp_path, "path,split\na,train\nb,test", split="test")) == 1
    with pytest.raises(IsophoneError, match="no recordings in split 'dev'"):
        manifest(tmp_path, "path,split\na,train", split="dev")
    with pytest.raises(IsophoneError, match="leave out --split"):
        manifest(tmp_path, "path\na", split="other")
    with pytest.raises(IsophoneError, match="tiers belong to"):
        manifest(tmp_path, "path\na", tiers=["words"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent", "No such file"),
        ("empty", "found no recordings"),
        ("old.xls", "save it as xlsx"),
        ("mine.zip", "unpack it first"),
    ],
)
def test_what_is_not_a_corpus_gets_a_remedy(tmp_path, name, message):
    write(tmp_path, ["empty/notes.pdf", "old.xls"])
    pack(tmp_path / "mine.zip", ["fin/a.wav"])
    with pytest.raises(IsophoneError, match=message):
        read_corpus(tmp_path / name)


def test_real_folders_and_their_manifest_agree(data):
    folder = data / "speech/common_voice"
    found = rows(folder)
    assert (len(found), len({row.label for row in found})) == (2681, 54)
    assert all(row.speaker and not row.problem for row in found)
    assert {row.path for row in rows(folder / "fin")} == {r.path for r in found if r.label == "fin"}
