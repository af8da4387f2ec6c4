import numpy as np
import parselmouth
import pytest
import soundfile
from scipy.signal import find_peaks
from scipy.stats import spearmanr
from sounds import RATE

from isophone.ingest.audio.prosody import Prosody, prosody_of


def utterance(rate=4.0, span=6.0, pause_s=0.0, weak_db=0.0, pitch=120):
    """Twenty vowels. The pitch rises by `span` semitones and falls again, twice a second in all."""
    time = np.arange(int(20 / rate * RATE)) / RATE
    hertz = pitch * 2 ** (span * np.abs(2 * (time % 1) - 1) / 12)
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    voice = sum(np.sin(n * phase) / n for n in range(1, 12))
    loudness = 0.15 + np.sin(np.pi * rate * time) ** 2
    wave = 0.2 * voice * loudness * 10 ** (-weak_db * (np.floor(rate * time) % 2) / 20)
    first, second = np.array_split(wave, 2)
    silence = [np.zeros(int(seconds * RATE)) for seconds in (0.5, pause_s, 0.5)]
    whole = np.concatenate([silence[0], first, silence[1], second, silence[2]])
    return (whole + np.random.default_rng(0).normal(0, 1e-4, len(whole))).astype(np.float32)


@pytest.mark.parametrize(("rate", "span", "pitch"), [(4, 6, 120), (2.5, 3, 220), (5, 10, 90)])
def test_synthetic_speech_has_the_melody_and_tempo_that_it_was_given(rate, span, pitch):
    found = prosody_of(utterance(rate, span, pitch=pitch))
    assert found.pitch_range_semitones == pytest.approx(0.8 * span, rel=0.08)
    assert found.pitch_movement_semitones_per_s == pytest.approx(2 * span, rel=0.1)
    assert (found.syllables_per_s, found.rhythm_modulation_hz) == pytest.approx((rate, rate), 0.05)
    assert found.voiced_percent > 90 and found.pause_percent == 0


def test_pauses_and_weak_syllables_are_measured_and_leave_the_rate_alone():
    found = prosody_of(utterance(pause_s=1.25, weak_db=6))
    assert found.pause_percent == pytest.approx(20, abs=1.5)
    assert found.rhythm_contrast_db == pytest.approx(6, abs=0.5)
    assert found.syllables_per_s == pytest.approx(4, 0.05)


def test_the_level_changes_nothing():
    assert prosody_of(utterance() / 50) == pytest.approx(prosody_of(utterance()), 0.02)


@pytest.mark.parametrize("seconds", [0.1, 3])
def test_a_sound_with_no_syllables_has_no_prosody(seconds):
    noise = np.random.default_rng(0).normal(size=int(seconds * RATE)).astype(np.float32)
    assert prosody_of(noise) == Prosody()


def by_praat(wave):
    """Syllables are peaks of intensity that are voiced, as in de Jong and Wempe (2009)."""
    sound, call = parselmouth.Sound(wave, RATE), parselmouth.praat.call
    track = sound.to_pitch(0.01, 60, 500)
    hertz = track.selected_array["frequency"]
    pitch = 12 * np.log2(np.where(hertz > 0, hertz, np.nan))
    intensity = sound.to_intensity(50, 0.01)
    grid = call(intensity, "To TextGrid (silences)", -25, 0.25, 0.05, "pause", "speech")
    speech_s = call(grid, "Get total duration of intervals where", 1, "is equal to", "speech")
    level = intensity.values[0]
    peaks = intensity.xs()[find_peaks(level, level.max() - 25, prominence=2)[0]]
    n_syllables = np.isfinite([track.get_value_at_time(peak) for peak in peaks]).sum()
    pitch[np.abs(pitch - np.nanmedian(pitch)) > 9] = np.nan
    return [
        np.ptp(np.nanquantile(pitch, [0.1, 0.9])),
        np.nanmedian(np.abs(pitch[3:] - pitch[:-3])) / 0.03,
        n_syllables / speech_s,
        (hertz > 0).sum() / speech_s,
    ]


def test_real_speech_is_measured_much_as_praat_measures_it(data):
    files = sorted((data / "speech/fleurs").glob("*/*.ogg"))[::28]
    waves = [soundfile.read(file)[0] for file in files]
    ours = np.array([prosody_of(wave.astype(np.float32))[:4] for wave in waves], float)
    praat = np.array(list(map(by_praat, waves)))
    assert np.nanmedian(ours / praat, axis=0) == pytest.approx(1, abs=0.2)
    agreement = [
        spearmanr(a, b, nan_policy="omit")[0] for a, b in zip(ours.T, praat.T, strict=True)
    ]
    assert (np.array(agreement) > [0.8, 0.75, 0.4, 0.55]).all()
