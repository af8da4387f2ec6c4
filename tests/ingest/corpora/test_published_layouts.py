import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_files import brief, pack, rows, write

from isophone.base.errors import IsophoneError
from isophone.ingest import archives
from isophone.ingest.corpora.containers import unpack
from isophone.ingest.corpora.recognition import read_corpus

FLEURS_ROWS = (
    '7\t11.wav\t"Open\topen\to p |\t16000\tFEMALE\n7\t12.wav\tshut"\tshut\ts |\t900\tMALE\n'
)
VOX = "-F5o0jnJgo0__U__S12---0015.950-0025.980.wav"


def unpacked(recordings, folder):
    found = dict(unpack(recordings[0].path, [row.member for row in recordings], folder))
    return [found[row.member].read_text() for row in recordings]


def test_fleurs_reads_the_split_whose_audio_is_there(tmp_path):
    tables = [f"data/{c}/{split}.tsv" for c in ("he_il", "es_419") for split in ("test", "dev")]
    write(tmp_path, dict.fromkeys(tables, FLEURS_ROWS))
    write(tmp_path, ["data/es_419/audio/dev/11.wav", "data/es_419/audio/dev/12.wav"])
    pack(tmp_path / "data/he_il/audio/test.tar.gz", ["./test/11.wav", "test/12.wav"])
    corpus = read_corpus(tmp_path)
    found = list(corpus.recordings)
    assert (corpus.name, corpus.licence, corpus.holds_sentences) == ("FLEURS", "CC-BY-4.0", True)
    assert brief(found, tmp_path / "data", "label", "speaker", "gender") == [
        ("es_419/audio/dev/11.wav", "es_419", None, "female"),
        ("es_419/audio/dev/12.wav", "es_419", None, "male"),
        ("he_il/audio/test.tar.gz", "he_il", None, "female"),
        ("he_il/audio/test.tar.gz", "he_il", None, "male"),
    ]
    assert unpacked(found[2:], tmp_path / "out") == [
        "audio of ./test/11.wav",
        "audio of test/12.wav",
    ]
    assert {row.label for row in rows(tmp_path / "data", split="validation")} == {"es_419"}


def test_voxlingua_folders_and_zips(tmp_path):
    write(tmp_path, [f"fi/{VOX}"])
    pack(tmp_path / "fi.zip", [f"fi/{VOX}"])
    pack(tmp_path / "iw.zip", [VOX])
    pack(tmp_path / "dev.zip", [f"no/{VOX}", f"sv/{VOX}"])
    found = rows(tmp_path)
    assert sorted(row.label for row in found) == ["fi", "iw", "no", "sv"]
    # The times in the name are the video's, and must not cut the file.
    assert {(r.speaker, r.start_s, r.end_s) for r in found} == {("-F5o0jnJgo0_S12", None, None)}
    development = rows(tmp_path, split="dev")
    assert unpacked(development, tmp_path / "out") == [f"audio of no/{VOX}", f"audio of sv/{VOX}"]


def dataset(file, audio, classes=None, **columns):
    kind = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    features = {name: {"names": names} for name, names in (classes or {}).items()}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    file.parent.mkdir(parents=True, exist_ok=True)
    table = pa.table({"audio": pa.array(audio, kind), **columns}, metadata=metadata)
    pq.write_table(table, file, row_group_size=2, compression="zstd")
    return file


def test_parquet_rows_are_told_apart_by_position_and_classes_get_their_names(tmp_path):
    write(tmp_path, ["outside.wav"])
    audio = [(b"one", "same.wav"), (b"two", "same.wav"), (b"three", None)]
    file = dataset(
        tmp_path / "speech.parquet",
        [*audio, (None, "outside.wav"), (None, None), None, (b"unlabelled", None)],
        {"lang_id": ["nb_no", "fi_fi"], "gender": ["male", "female"]},
        lang_id=[1, 0, 0, 0, 0, 0, -1],
        gender=[1, 0, None, 0, 0, 0, 0],
        speaker_id=[7, 8, None, 8, 8, 8, 8],
        tokens=[[1]] * 7,
    )
    found = rows(file)
    assert [row[1:4] for row in found[:3]] == [
        ("fi_fi", "7", "female"),
        ("nb_no", "8", "male"),
        ("nb_no", None, None),
    ]
    assert unpacked(found[1:3], tmp_path / "out") == ["two", "three"]
    assert (found[3].path, found[3].member) == (f"{tmp_path}/outside.wav", None)
    assert [row.problem for row in found[3:]] == [
        None,
        "row 5 has no audio",
        "row 6 has no audio",
        "row 7 has no language; give --language",
    ]


def test_parquet_languages_and_splits_may_be_in_the_path_alone(tmp_path):
    for name in ("fi/test-00000-of-00001", "fi/train-00000-of-00001", "data/et/validation/0000"):
        dataset(tmp_path / f"{name}.parquet", [(b"audio", None)], language=[3])
    assert [row.label for row in rows(tmp_path)] == ["et", "fi", "fi"]
    assert [row.label for row in rows(tmp_path, split="dev")] == ["et"]
    assert [row.label for row in rows(tmp_path / "fi", split="test")] == [None]


def test_parquet_that_expands_too_far_or_is_damaged_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "FREE_BYTES", 1000)
    file = dataset(tmp_path / "big.parquet", [(bytes(2_000_000), None)])
    with pytest.raises(IsophoneError, match="expands to over"):
        rows(file)
    with pytest.raises(IsophoneError, match="expands to over"):
        list(unpack(str(file), ["row 1"], tmp_path / "out"))
    file.write_bytes(random.Random(0).randbytes(100))
    with pytest.raises(IsophoneError, match="as Parquet"):
        rows(file)
