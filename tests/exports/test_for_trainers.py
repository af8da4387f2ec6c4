"""A manifest's audio loads as it is, and its text is what was said."""

import json
import wave

import numpy as np
import pympi
import pytest
import soundfile
from sounds import (
    RATE,
    SpectrumEmbedder,
    chord,
    encode_audio,
    write_corpus,
    write_manifest,
    write_wav,
)

from isophone import Warehouse

FILES = {
    "plain.wav": ("pcm_s16le", RATE, "mono"),
    "deep.wav": ("pcm_s24le", 48_000, "mono"),
    "stereo.wav": ("pcm_s16le", RATE, "stereo"),
    "lossy.mp3": ("libmp3lame", 44_100, "mono"),
    "phone.m4a": ("aac", 44_100, "mono"),
}
SAID = [f"siel oli {word} kalua" for word in ("yksi", "kaksi", "kolme", "nelli")] * 3


def write_story(folder):
    document = pympi.Eaf()
    document.add_linguistic_type("child", "Symbolic_Association", timealignable=False)
    document.add_tier("ref@A")
    document.add_tier("tx@A", "child", "ref@A")
    for n, text in enumerate(SAID):
        document.add_annotation("ref@A", 2000 * n, 2000 * n + 2000, f"{n:04}_DoReCo_story")
        document.add_ref_annotation("tx@A", "ref@A", 2000 * n + 1000, f"{text} {n}")
    write_wav(folder / "story.wav", np.concatenate([chord(100 + n) for n in range(len(SAID))]))
    document.to_file(folder / "story.eaf")
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, embedder = tmp_path_factory.mktemp("donors"), SpectrumEmbedder()
    warehouse, lines = Warehouse(folder / "donors.duckdb"), []
    for seed, (name, (codec, rate, layout)) in enumerate(FILES.items()):
        samples = np.tile(chord(seed, 5, rate), (1 + (layout == "stereo"), 1))
        encode_audio(folder / name, codec, samples, rate, layout)
        lines.append(f"{name},fin,Words of {name}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("isophone.ingest.steps.embedding.open_embedder", embedder.open)
        warehouse.ingest(write_manifest(folder / "m.csv", lines, "path,language,raw_text"))
        warehouse.ingest(write_story(folder / "stories"), language="krl")
        warehouse.ingest(write_corpus(folder / "more", {"ekk": 10}, 20))
        write_corpus(folder / "Aili Maki", {"a": 12}, 50)
        lines = [f"a/{n}.wav,61.4978,23.7613" for n in range(12)]
        write_manifest(folder / "Aili Maki/manifest.csv", lines, "path,latitude,longitude")
        warehouse.place(folder / "Aili Maki", report=folder / "page.html")
    warehouse.build(n_permutations=19, n_resamples=10, outlier_share=0)
    return warehouse


def test_nemo_gets_mono_audio_and_transcriptions(built, tmp_path):
    (file,) = built.export("manifest", tmp_path / "donors.json", hours=9)
    listed = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    assert {soundfile.info(row["audio_filepath"]).channels for row in listed} == {1}
    copied = {row["text"] for row in listed if "donors.audio" in row["audio_filepath"]}
    assert copied == {"Words of stereo.wav", "Words of phone.m4a"}
    stories = [row for row in listed if row["lang"] == "krl"]
    assert len(stories) > 5
    for row in stories:
        n = round(row["offset"] / 2)
        assert row["text"] == f"{SAID[n]} {n}"


def test_kaldi_gets_16_bit_mono_wav_at_one_rate(built, tmp_path):
    built.export("manifest", tmp_path, layout="kaldi", hours=9)
    paths = dict(line.split(maxsplit=1) for line in (tmp_path / "wav.scp").read_text().splitlines())
    assert len(paths) == len(FILES) + 11
    for line in (tmp_path / "segments").read_text().splitlines():
        _, recording, _, end_s = line.split()
        with wave.open(paths[recording]) as audio:
            assert audio.getparams()[:3] == (1, 2, RATE)
            assert float(end_s) <= audio.getnframes() / RATE + 0.001


def test_a_placed_folders_name_and_exact_place_are_in_no_output(built, tmp_path):
    files = [built.path.with_name("page.html"), built.report(tmp_path / "report.html")]
    files += built.export("csv", tmp_path / "all")
    files += built.export("geojson", tmp_path / "map.geojson", include_placed=True)
    text = "".join(file.read_text("utf-8") for file in files)
    assert not [secret for secret in ("Aili", "61.4978", "23.7613") if secret in text]
    place = built.sql("select latitude, longitude from placed_sets").to_pylist()
    assert place == [{"latitude": 61.5, "longitude": 24}]
