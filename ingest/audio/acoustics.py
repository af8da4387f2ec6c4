"""How well a clip was recorded. docs/methods/distances.md defines each measure."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from isophone.ingest.arrays import Floats, quantile
from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.loudness import loudness_lufs

FRAME = 512  # samples; 32 ms is short enough to fall between syllables
BAND_HZ = 250
QUIET, LOUD = 0.15, 0.97  # quantiles of a frequency's power over time
# A band holds speech if its loud moments are this far above its noise, and no further than
# RANGE_DB below those of the strongest band.
ABOVE_NOISE_DB, RANGE_DB = 6, 45
HIGHEST_SNR_DB = 80


class Acoustics(NamedTuple):
    noise_dbfs: float
    snr_db: float
    bandwidth_hz: float
    clipped_percent: float
    loudness_lufs: float


def acoustics_of(wave: Floats) -> Acoustics:
    """From 16 kHz samples at their original level."""
    loudness = loudness_lufs(wave)
    wave = wave - wave.mean()
    power = _spectra(wave)
    # Speech leaves every frequency empty much of the time. The power of noise at one frequency is
    # exponentially distributed, so a low quantile gives its mean.
    noise = quantile(np.sort(power), QUIET) / -np.log1p(-QUIET)
    total = power.sum() / power.shape[1]
    noise_power = np.clip(noise.sum(), total * 10 ** (-HIGHEST_SNR_DB / 10), total * 0.99)
    return Acoustics(
        noise_dbfs=_decibels(noise_power),
        snr_db=_decibels(total / noise_power - 1),
        bandwidth_hz=_bandwidth(power, noise),
        clipped_percent=_clipped_percent(wave),
        loudness_lufs=loudness,
    )


def _spectra(wave: Floats) -> Floats:
    """Frequencies by frames, scaled so that a frame's sum is its mean square."""
    frames = sliding_window_view(wave, FRAME)[:: FRAME // 2]
    # Digital silence, as an editor or a codec pads with, says nothing about the room.
    varies = (frames != frames[:, :1]).any(axis=1)
    frames = frames[varies] if varies.any() and not varies.all() else frames
    window = np.hanning(FRAME).astype(np.float32)
    window *= np.sqrt(2 / FRAME / (window**2).sum())
    sizes = np.abs(fft.rfft(frames * window)[:, 1:])
    return np.square(sizes.T, order="C") + 1e-30


def _bandwidth(power: Floats, noise: Floats) -> float:
    """Hiss fills the whole spectrum of a telephone call, so only what rises above it counts."""
    n_bands = SAMPLE_RATE // 2 // BAND_HZ
    loud = quantile(np.sort(power.reshape(n_bands, -1, power.shape[1]).sum(axis=1)), LOUD)
    above_noise = noise.reshape(n_bands, -1).sum(axis=1) * 10 ** (ABOVE_NOISE_DB / 10)
    heard = np.flatnonzero(loud > np.maximum(above_noise, loud.max() * 10 ** (-RANGE_DB / 10)))
    return float(BAND_HZ * (heard.max(initial=-1) + 1))


def _clipped_percent(wave: Floats) -> float:
    """Samples grow rarer towards the peak, unless clipping has piled them up there.

    The pile outlasts a change of level, resampling and lossy codecs, which flat tops do not. Its
    excess over the stretch below it falls somewhat short of what was clipped.
    """
    sizes = np.sort(np.abs(wave))
    peak = max(float(quantile(sizes, 0.999)), sizes[-1] / 100)
    # Resampling overshoots, so the pile may lie anywhere in the upper half.
    below = sizes.searchsorted((peak * np.linspace(0.3, 1.1, 17)).astype(sizes.dtype))
    stretches = below[4:] - below[:-4]
    return float(100 * max((stretches[4:] - stretches[:-4]).max(), 0) / len(wave))


def _decibels(ratio: float) -> float:
    return float(10 * np.log10(ratio))
