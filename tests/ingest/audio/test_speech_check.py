import subprocess
import sys
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from queries import column
from sounds import RATE, spoken, write_wav

from isophone.ingest.audio import silero
from isophone.ingest.audio.decoding import AudioFile
from isophone.ingest.audio.measuring import measure
from isophone.ingest.audio.speech_check import other_sound

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"
made_sounds = SimpleNamespace(**run_path(str(BENCHMARKS / "made_sounds.py")))

SENTENCE = "Meine Großmutter wohnt seit vielen Jahren in einem kleinen Dorf in den Bergen."
TIME = np.arange(3 * RATE) / RATE


@pytest.fixture(scope="module")
def word(tmp_path_factory):
    return np.pad(spoken("Großmutter", tmp_path_factory.mktemp("word")), RATE // 4)


def heard(wave):
    return other_sound(wave.astype(np.float32))


def test_the_detector_agrees_with_its_makers_own_code(word):
    import torch

    threads = torch.get_num_threads()
    from silero_vad import load_silero_vad

    torch.set_num_threads(threads)  # importing it leaves torch one
    rows = np.stack([word, word[::-1] / 10]).astype(np.float32)
    expected = load_silero_vad().audio_forward(torch.from_numpy(rows), RATE).numpy()
    assert np.ptp(expected) > 0.9
    np.testing.assert_allclose(list(silero.probabilities(rows)), expected.T, atol=1e-4)


@pytest.mark.parametrize("repeats", [1, 40])
def test_measuring_a_recording_does_not_load_torch(tmp_path, word, repeats):
    program = (
        "import sys; from isophone.ingest.audio.measuring import AudioFile, measure;"
        "print(measure(AudioFile(sys.argv[1]), None, None)[0].problem, 'torch' in sys.modules)"
    )
    file = write_wav(tmp_path / "a.wav", np.tile(word, repeats))
    assert subprocess.check_output([sys.executable, "-c", program, file]).split() == [
        b"None",
        b"False",
    ]


@pytest.mark.parametrize("kind", ["noise", "gusts", "hum", "tones", "sweeps", "clicks", "melody"])
@pytest.mark.parametrize("level", [0.9, 0.001])
def test_other_sounds_are_told_from_speech(kind, level):
    wave = getattr(made_sounds, kind)(np.random.default_rng(0), TIME)
    assert heard(level * wave / np.abs(wave).max())


@pytest.mark.parametrize("spoil", made_sounds.SPOILERS)
def test_a_spoilt_word_is_still_speech(word, spoil):
    assert heard(spoil(word, np.random.default_rng(0))) is None


@pytest.mark.parametrize("neighbour", ["beep", "click", "wait"])
def test_a_whisper_is_found_beside_louder_or_longer_sounds(word, neighbour):
    rng = np.random.default_rng(0)
    whisper = made_sounds.whispered(word, rng)
    before = {
        "beep": 0.5 * np.sin(2000 * np.pi * TIME[:RATE]),
        "click": np.pad(rng.normal(0, 0.5, 100), 4000),
        "wait": np.zeros(20 * RATE),
    }[neighbour]
    wave = np.r_[before, 0.01 * whisper / whisper.std()]
    assert heard(wave + rng.normal(0, 3e-4, len(wave))) is None


@pytest.mark.parametrize("fault", ["quiet", "hum", "whisper"])
def test_a_long_faint_recording_keeps_its_speech(tmp_path, fault):
    rng = np.random.default_rng(0)
    sentence = spoken(SENTENCE, tmp_path)
    wave = np.tile(np.pad(sentence / np.abs(sentence).max(), (0, RATE)), 7)
    faint = {
        "quiet": lambda: 0.0005 * wave + 0.02,
        "hum": lambda: 0.001 * wave + 0.05 * np.sin(100 * np.pi * np.arange(len(wave)) / RATE),
        "whisper": lambda: 0.05 * made_sounds.whispered(wave, rng),
    }[fault]()
    with AudioFile(str(write_wav(tmp_path / "a.wav", faint))) as audio:
        found, _ = measure(audio, None, None)
    assert found.problem is None
    assert sum(end - start for start, end in found.speech) > 0.8 * 7 * len(sentence) / RATE


def test_a_ring_tone_noise_and_music_are_rejected(warehouse, embedder, data, db):
    assert warehouse.ingest(data / "field_cases" / "short_tone").n_clips == 1
    reasons = column(db, "select reason from raw.rejections")
    assert [reason.split(":")[0] for reason in reasons] == ["no speech"] * 3
