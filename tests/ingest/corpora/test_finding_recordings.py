import shutil
import zipfile

import numpy as np
import pytest
from queries import rows
from sounds import RATE, chord, encode_audio, write_wav

from isophone.ingest.audio.decoding import AudioError, AudioFile
from isophone.ingest.corpora.files import audio_under, is_audio

NOISE = np.random.default_rng(0).bytes(50_000)


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("wav", "pcm_s16le"), ("ts", "mp2"), ("tta", "tta"), ("voc", "pcm_s16le"), ("aac", "aac")],
)
@pytest.mark.parametrize("name", ["take", "take.001"])
def test_a_recording_is_read_whatever_its_name(warehouse, embedder, tmp_path, suffix, codec, name):
    (folder := tmp_path / "corpus" / "fi").mkdir(parents=True)
    encode_audio(tmp_path / f"a.{suffix}", codec, chord(0), RATE).rename(folder / name)
    assert warehouse.ingest(folder.parent).n_clips == 1
    assert len(embedder.heard[0]) / RATE == pytest.approx(2, abs=0.15)


def test_only_what_looks_like_a_recording_is_rejected(warehouse, embedder, tmp_path, db):
    folder = write_wav(tmp_path / "fi" / "good.wav", chord(0)).parent
    cut_short = encode_audio(tmp_path / "a.m4a", "aac", chord(1), RATE).read_bytes()[:3000]
    unreadable = {"cut.part": cut_short, "dictation.ds2": NOISE, "bare.sw": NOISE}
    others = {
        "README": b"Recorded in the spring.\n",
        "script.ts": b"export const take = 1;\n",
        "notes.srt": "1\n00:00:01,000 --> 00:00:02,000\nmoi\n".encode("utf-16"),
        "scan": b"%PDF-1.7\n" + NOISE,
        "photo.heic": b"\0\0\0\x18ftypheic" + NOISE,
        "photo": b"\xff\xd8\xff\xe0\0\x10JFIF\0" + NOISE,
        "peaks.pkf": NOISE,
        "list.m3u8": b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\ngood.wav\n#EXT-X-ENDLIST\n",
        "empty": b"",
    }
    for name, content in (unreadable | others).items():
        (folder / name).write_bytes(content)
    mp3 = encode_audio(tmp_path / "a.mp3", "libmp3lame", chord(2), RATE)
    with zipfile.ZipFile(folder / "slides.odp", "w") as slides:
        slides.write(mp3, "a.mp3")
    assert warehouse.ingest(folder, language="fi").n_clips == 1
    found = rows(db, "select parse_filename(path), split_part(reason, ':', 1) from raw.rejections")
    assert dict(found) == dict.fromkeys(unreadable, "undecodable")


def test_no_format_can_open_another_file(tmp_path, monkeypatch):
    from isophone.ingest.audio.opening import OPEN_OPTIONS

    monkeypatch.delitem(OPEN_OPTIONS, "format_whitelist")
    write_wav(tmp_path / "other.wav", chord(0))
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with AudioFile(str(tmp_path / "a.wav")) as audio, pytest.raises(AudioError):
        next(audio.blocks(None, None))


def test_familiar_names_are_listed_without_being_opened(tmp_path, monkeypatch):
    monkeypatch.delattr("isophone.ingest.audio.opening.is_recording")
    for name in ("a.MP3", "a.txt", "a.lab"):
        (tmp_path / name).touch()
    assert list(audio_under(tmp_path)) == [str(tmp_path / "a.MP3")]


def test_a_members_name_is_not_looked_up_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.move(write_wav(tmp_path / "a.wav", chord(0)), "take")
    assert (is_audio("take"), is_audio(str(tmp_path / "take"))) == (False, True)


def test_cameras_and_phones(warehouse, embedder, data, db):
    assert warehouse.ingest(data / "field_cases" / "unknown_extensions").n_clips == 5
    assert not rows(db, "from raw.rejections")
