"""A clip's melody, tempo and rhythm. docs/methods/controls.md defines each measure."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyworld
import soxr
from scipy import ndimage, signal

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE

# Pitch and the loudness of vowels both lie below 2 kHz, and so little is quick to analyse.
RATE = 4000
FRAMES_PER_S = 100
PITCH_HZ = (60, 500)
LEAST_PERIODICITY = 0.5
WIDEST_LEAP = 9  # semitones from the clip's median; further off is an error of an octave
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
    pitch = np.where(is_speech, _semitones(low)[: len(level)], np.nan)
    is_voiced = ~np.isnan(pitch)
    peaks, _ = signal.find_peaks(level, prominence=NUCLEUS_DIP * level[is_speech].std())
    nuclei = peaks[is_sounding[peaks]]
    slopes = np.abs(pitch[SLOPE_FRAMES:] - pitch[:-SLOPE_FRAMES]) * FRAMES_PER_S / SLOPE_FRAMES
    if len(nuclei) < FEWEST_SYLLABLES or np.isfinite(slopes).sum() < FEWEST_VOICED_FRAMES:
        return Prosody()
    first, last = np.flatnonzero(is_speech)[[0, -1]]
    return Prosody(
        pitch_range_semitones=float(np.ptp(np.nanquantile(pitch, [0.1, 0.9]))),
        pitch_movement_semitones_per_s=float(np.nanmedian(slopes)),
        syllables_per_s=float(len(nuclei) * FRAMES_PER_S / is_speech.sum()),
        voiced_percent=float(100 * is_voiced.sum() / is_speech.sum()),
        pause_percent=float(100 * (1 - is_speech[first : last + 1].mean())),
        rhythm_modulation_hz=_modulation(level[is_speech]),
        rhythm_contrast_db=float(np.abs(np.diff(level[nuclei])).mean()),
    )


def _semitones(low: Floats) -> Floats:
    """By WORLD's DIO and StoneMask (Morise, Yokomori and Ozawa 2016). NaN where unvoiced."""
    low = _above(HUM_HZ, low)
    rough, times = pyworld.dio(
        low, RATE, *PITCH_HZ, frame_period=1000 / FRAMES_PER_S, allowed_range=0.2
    )
    hertz = pyworld.stonemask(low, rough, times, RATE)
    frames = np.flatnonzero(hertz)
    frames = frames[_periodicity(low, frames, hertz[frames]) > LEAST_PERIODICITY]
    semitones = np.full(len(hertz), np.nan)
    if len(frames):
        found = 12 * np.log2(hertz[frames])
        semitones[frames] = np.where(abs(found - np.median(found)) < WIDEST_LEAP, found, np.nan)
    return semitones


def _periodicity(low: Floats, frames: np.ndarray, hertz: Floats) -> Floats:
    """The correlation of 30 ms with the same a period later. DIO finds a pitch in noise too."""
    width, periods = int(0.03 * RATE), np.round(RATE / hertz).astype(int)[:, None]
    padded = np.pad(low, 2 * width)
    samples = (
        frames[:, None] * (RATE // FRAMES_PER_S) + np.arange(width) + (3 * width - periods) // 2
    )
    now, later = padded[samples], padded[samples + periods]
    return (now * later).sum(axis=1) / np.sqrt(
        (now**2).sum(axis=1) * (later**2).sum(axis=1) + 1e-30
    )


def _above(hertz: float, low: Floats) -> Floats:
    return signal.sosfilt(_high_pass(hertz), low)


@cache
def _high_pass(hertz: float) -> Floats:
    return signal.butter(4, hertz, "highpass", fs=RATE, output="sos")


def _vowel_level(low: Floats) -> Floats:
    """In decibels for each frame. Nasals and hum lie lower than vowels do."""
    window = np.hanning(int(0.08 * RATE))
    power = signal.oaconvolve(_above(VOWELS_FROM_HZ, low) ** 2, window, "same")
    smooth = power[:: RATE // FRAMES_PER_S]
    return 10 * np.log10(np.maximum(smooth, smooth.max() * 1e-8 + 1e-30))


def _threshold(level: Floats) -> float:
    """In a noisy recording, a pause is never as quiet as `SOUNDING_DB` asks."""
    quiet, loud = np.quantile(level, [0.02, 0.98])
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
