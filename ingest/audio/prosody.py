"""A clip's melody, tempo and rhythm. docs/methods/controls.md defines each measure."""

from functools import cache
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

from isophone.ingest.arrays import Floats, quantile
from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.pitch import FRAMES_PER_S, RATE, semitones_of

HUM_HZ, VOWELS_FROM_HZ = 70, 300
SOUNDING_DB = 25  # below the loudest moments
SHORTEST_PAUSE_S = 0.25
# The dip between two syllables, in standard deviations of the level, since echo fills them all in.
NUCLEUS_DIP = 0.25
SLOPE_FRAMES = 3
MODULATION_HZ = (1.5, 10)
FEWEST_SYLLABLES, FEWEST_VOICED_FRAMES = 4, 20


class Prosody(NamedTuple):
    pitch_range_semitones: float | None = None
    pitch_movement_semitones_per_s: float | None = None
    syllables_per_s: float | None = None
    voiced_percent: float | None = None
    pause_percent: float | None = None
    rhythm_modulation_hz: float | None = None
    rhythm_contrast_db: float | None = None


def prosody_of(wave: Floats) -> Prosody:
    """From 16 kHz samples. A clip of only a few syllables has none."""
    low = soxr.resample(wave - wave.mean(), SAMPLE_RATE, RATE).astype(float)
    level = _vowel_level(low)
    is_sounding = level >= _threshold(level)
    is_speech = _without_pauses(is_sounding)
    pitch = semitones_of(_above(HUM_HZ, low), is_speech)
    is_voiced = ~np.isnan(pitch)
    peaks, _ = signal.find_peaks(level, prominence=NUCLEUS_DIP * level[is_speech].std())
    nuclei = peaks[is_sounding[peaks]]
    slopes = np.abs(pitch[SLOPE_FRAMES:] - pitch[:-SLOPE_FRAMES]) * FRAMES_PER_S / SLOPE_FRAMES
    slopes, voiced = np.sort(slopes[np.isfinite(slopes)]), np.sort(pitch[is_voiced])
    if len(nuclei) < FEWEST_SYLLABLES or len(slopes) < FEWEST_VOICED_FRAMES:
        return Prosody()
    first, last = np.flatnonzero(is_speech)[[0, -1]]
    return Prosody(
        pitch_range_semitones=float(quantile(voiced, 0.9) - quantile(voiced, 0.1)),
        pitch_movement_semitones_per_s=float(quantile(slopes, 0.5)),
        syllables_per_s=float(len(nuclei) * FRAMES_PER_S / is_speech.sum()),
        voiced_percent=float(100 * is_voiced.sum() / is_speech.sum()),
        pause_percent=float(100 * (1 - is_speech[first : last + 1].mean())),
        rhythm_modulation_hz=_modulation(level[is_speech]),
        rhythm_contrast_db=float(np.abs(np.diff(level[nuclei])).mean()),
    )


def _above(hertz: float, low: Floats) -> Floats:
    return signal.sosfilt(_high_pass(hertz), low)


@cache
def _high_pass(hertz: float) -> Floats:
    return signal.butter(4, hertz, "highpass", fs=RATE, output="sos")


def _vowel_level(low: Floats) -> Floats:
    """In decibels for each frame. Nasals and hum lie lower than vowels do."""
    window = np.hanning(int(0.08 * RATE))
    power = np.pad(_above(VOWELS_FROM_HZ, low) ** 2, (len(window) // 2, len(window) // 2 - 1))
    smooth = np.einsum(
        "ij,j", sliding_window_view(power, len(window))[:: RATE // FRAMES_PER_S], window
    )
    return 10 * np.log10(np.maximum(smooth, smooth.max() * 1e-8 + 1e-30))


def _threshold(level: Floats) -> float:
    """In a noisy recording, a pause is never as quiet as `SOUNDING_DB` asks."""
    quiet, loud = (float(quantile(np.sort(level), share)) for share in (0.02, 0.98))
    return max(loud - SOUNDING_DB, min(quiet + 5, loud - 12))


def _without_pauses(is_sounding: np.ndarray) -> np.ndarray:
    """A shorter gap is a consonant, and counts as speech."""
    width = round(SHORTEST_PAUSE_S * FRAMES_PER_S)
    return ndimage.binary_closing(np.pad(is_sounding, width), np.ones(width))[width:-width]


def _modulation(level: Floats) -> float:
    """The mean frequency at which loudness varies, in the range of stresses and syllables."""
    envelope = 10 ** (level / 20)
    power = np.abs(np.fft.rfft(envelope - envelope.mean(), 4096)) ** 2
    hertz = np.fft.rfftfreq(4096, 1 / FRAMES_PER_S)
    in_range = (MODULATION_HZ[0] < hertz) & (hertz < MODULATION_HZ[1])
    return float(np.average(hertz[in_range], weights=power[in_range]))
