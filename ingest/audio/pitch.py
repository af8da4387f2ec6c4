"""Tracking pitch by normalised autocorrelation (Boersma 1993), for all frames in one product."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from isophone.ingest.arrays import Floats

# Pitch and the loudness of vowels both lie below 2 kHz, and so little is quick to analyse.
RATE = 4000
FRAMES_PER_S = 100
WINDOW, FFT = 160, 240  # samples; 40 ms hold over two periods of the lowest pitch
# The candidates, in semitones above 1 Hz: from 60 to 500 Hz, and one more at each end.
STEP = 0.25
SEMITONES = np.arange(12 * np.log2(60) - STEP, 12 * np.log2(500) + 2 * STEP, STEP)
TILT_HZ = 300  # formants above this would make peaks of their own
OCTAVE_COST = 0.05  # since a sound that repeats after one period also does after two
LEAST_PERIODICITY = 0.6
WIDEST_LEAP = 9  # semitones from the clip's median; further off is an error of an octave
WIDEST_STEP, FEWEST_FRAMES = 2, 4  # a voice moves little in a frame, and keeps on for a few


def semitones_of(low: Floats, is_wanted: np.ndarray) -> Floats:
    """For each frame of sound at `RATE`. NaN where it is unvoiced or not wanted."""
    padded = np.pad(low.astype(np.float32), WINDOW // 2)
    frames = sliding_window_view(padded, WINDOW)[:: RATE // FRAMES_PER_S][is_wanted.nonzero()]
    window, lags = _autocorrelator()
    spectra = fft.rfft(frames * window, FFT)
    correlations = np.abs(spectra) ** 2 @ lags
    found, periodicity = _best_peaks(correlations[:, 1:] / (correlations[:, :1] + 1e-30))
    semitones = np.full(len(is_wanted), np.nan)
    semitones[is_wanted] = np.where(periodicity > LEAST_PERIODICITY, found, np.nan)
    is_steady = np.abs(np.diff(semitones)) < WIDEST_STEP
    is_steady = ndimage.binary_opening(is_steady, np.ones(FEWEST_FRAMES - 1))
    is_voiced = np.r_[is_steady, False] | np.r_[False, is_steady]
    if is_voiced.any():
        is_voiced &= np.abs(semitones - np.median(semitones[is_voiced])) < WIDEST_LEAP
    return np.where(is_voiced, semitones, np.nan)


def _best_peaks(correlations: Floats) -> tuple[Floats, Floats]:
    """Each row's pitch, from a parabola through its best peak, and that peak's height."""
    lower, here, higher = correlations[:, :-2], correlations[:, 1:-1], correlations[:, 2:]
    scores = here + (OCTAVE_COST * SEMITONES[1:-1] / 12).astype(np.float32)
    is_peak = (here > lower) & (here >= higher)
    best = np.arange(len(here)), (scores * is_peak).argmax(axis=1)
    bend = np.maximum(2 * here[best] - lower[best] - higher[best], 1e-9)
    offset = (higher[best] - lower[best]) / bend / 2
    return SEMITONES[1 + best[1]] + STEP * offset, here[best] * is_peak[best]


@cache
def _autocorrelator() -> tuple[Floats, Floats]:
    """The window, and the matrix from a power spectrum to the autocorrelation at no lag and at each
    candidate's period. Dividing by the window's own undoes its fall with the lag."""
    window = np.hanning(WINDOW + 2)[1:-1]
    hertz = fft.rfftfreq(FFT, 1 / RATE)[:, None]
    cosines = np.cos(2 * np.pi * hertz * np.r_[0, 2 ** (-SEMITONES / 12)])
    cosines[0] /= 2  # the other frequencies each stand for a negative one too
    own = np.abs(fft.rfft(window, FFT)) ** 2 @ cosines
    lags = cosines / own / (1 + (hertz / TILT_HZ) ** 4)
    return window.astype(np.float32), lags.astype(np.float32)
