"""Only pauses are shortened: whatever is said stays, however it was recorded."""

import made_sounds
import numpy as np
import pytest
from sounds import RATE, chord

from isophone.ingest.audio import silero
from isophone.ingest.audio.loudness import normalise_loudness
from isophone.ingest.audio.waves import load_clips
from isophone.ingest.encoders.pauses import FRAME, kept_frames, with_short_pauses
from isophone.ingest.spans import Clip, Span


def kept(wave):
    return kept_frames(wave[: len(wave) // FRAME * FRAME].reshape(-1, FRAME))


def in_a_room(*pieces):
    wave = np.concatenate(pieces)
    return (wave + np.random.default_rng(0).normal(0, 1e-4, len(wave))).astype(np.float32)


def test_a_pause_is_cut_to_80_ms_on_each_side_of_sound_and_a_closure_stays():
    second, closure = np.zeros(RATE), np.zeros(15 * FRAME)
    wave = in_a_room(second, chord(0, 1), second, chord(1, 1), closure, chord(2, 1), second)
    assert len(with_short_pauses(wave)) / RATE == pytest.approx(3 + 0.15 + 4 * 0.08)


def test_a_long_fricative_35_db_below_the_vowels_stays():
    vowel = chord(0, 1)
    hiss = made_sounds.band(np.random.default_rng(1).normal(size=RATE // 2), 3000, 7500)
    hiss *= vowel.std() / hiss.std() * 10 ** (-35 / 20)
    frames = kept(in_a_room(np.zeros(RATE), hiss, vowel, np.zeros(RATE)))
    assert frames[100:250].all() and frames.sum() == 150 + 16


@pytest.mark.parametrize("seconds", [0.1, 0.17, 30])
def test_a_clip_with_no_pause_stays_whole(seconds):
    wave = chord(0, seconds).astype(np.float32)
    np.testing.assert_array_equal(with_short_pauses(wave), wave)


@pytest.mark.parametrize("spoil", [lambda wave, _: wave, *made_sounds.SPOILERS])
def test_real_speech_survives_when_whispered_quiet_or_on_poor_tape(data, spoil):
    """What counts as speech is what Silero is sure of, and is audible, before it is spoilt."""
    files = sorted((data / "speech/common_voice").glob("*/*.mp3"))[5::90]
    rng, speech = np.random.default_rng(0), []
    for wave in load_clips([Clip("", (Span(str(file)),)) for file in files]):
        power = wave[: len(wave) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1)
        sure = np.concatenate(list(silero.probabilities(wave[None]))) > 0.9
        is_speech = sure[np.arange(len(power)) * FRAME // silero.FRAME]
        is_speech &= power > 10 * np.quantile(power, 0.1)
        spoilt = normalise_loudness(np.resize(spoil(wave, rng), len(wave)))
        speech.append(kept(spoilt)[is_speech])
    assert np.concatenate(speech).mean() > 0.99
