"""Imitations of field word lists, made from read sentences.

The atlas keeps their mean vector for each language, so that `place` can compare like with like.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import signal

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.measuring import sound_extent
from isophone.ingest.audio.waves import SAMPLE_RATE, normalise_loudness

UTTERANCE_S = 12


def imitate(sentences: Sequence[Floats], poor_channel: bool, rng: Generator) -> Floats:
    """One utterance of joined words, drawn from the sentences given."""
    pieces: list[Floats] = []
    speed = rng.uniform(0.6, 1.0)
    while sum(map(len, pieces)) < UTTERANCE_S * SAMPLE_RATE:
        sentence = sentences[int(rng.integers(len(sentences)))]
        pieces.append(_word(sentence, speed, rng))
    wave = np.concatenate(pieces)[: UTTERANCE_S * SAMPLE_RATE]
    return normalise_loudness(_poor_channel(wave, rng) if poor_channel else wave)


def _word(sentence: Floats, speed: float, rng: Generator) -> Floats:
    """A few syllables between two lulls, slowed down as a word said alone is."""
    start, end = (int(t * SAMPLE_RATE) for t in sound_extent(sentence, len(sentence) / SAMPLE_RATE))
    speech = sentence[start:end]
    envelope = signal.fftconvolve(speech**2, signal.windows.hann(800), "same")
    lulls = np.r_[0, signal.find_peaks(-envelope, distance=1600)[0], len(speech)]
    # A word said alone ends as a sentence does, so a third of the words are sentence endings.
    last = lulls[-1] if rng.random() < 1 / 3 else rng.choice(lulls[min(2, len(lulls) - 1) :])
    earlier = lulls[lulls < last]
    first = earlier[np.abs(last - earlier - rng.uniform(0.25, 0.65) * SAMPLE_RATE).argmin()]
    word = _slowed(speech[first:last], speed)
    gap = int(rng.uniform(0.08, 0.16) * SAMPLE_RATE)
    return np.pad(word * signal.windows.tukey(len(word), 0.15), (0, gap)).astype(np.float32)


def _slowed(wave: Floats, speed: float, size: int = 480, reach: int = 120) -> Floats:
    """Change tempo but not pitch, by waveform-similarity overlap-add."""
    hop = size // 2
    padded = np.pad(wave, (reach, 2 * size + 2 * reach))
    out = np.zeros(int(len(wave) / speed) + 2 * size, np.float32)
    window = signal.windows.hann(size, sym=False)
    taken = reach - hop
    for position in range(0, int(len(wave) / speed), hop):
        wanted = padded[taken + hop : taken + hop + size]
        earliest = int(position * speed)
        nearby = padded[earliest : earliest + size + 2 * reach]
        taken = earliest + int(np.correlate(nearby, wanted).argmax())
        out[position : position + size] += window * padded[taken : taken + size]
    return out[: int(len(wave) / speed)]


def _poor_channel(wave: Floats, rng: Generator) -> Floats:
    """A room, a cheap microphone, tape saturation and noise, each to a random degree."""
    if rng.random() < 0.6:
        time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
        echo = rng.normal(size=len(time)) * 10 ** (-3 * time / rng.uniform(0.1, 0.6))
        echo *= rng.uniform(0.2, 0.9) / np.linalg.norm(echo)
        wave = wave + signal.fftconvolve(wave, echo)[: len(wave)]
    band = [rng.uniform(50, 350), rng.uniform(2800, 7600)]
    wave = signal.sosfilt(signal.butter(3, band, "band", fs=SAMPLE_RATE, output="sos"), wave)
    wave = np.tanh(wave / np.abs(wave).max() * rng.uniform(0.3, 2.5))
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(wave)))
    noise *= wave.std() / noise.std() * 10 ** (-rng.uniform(12, 40) / 20)
    return (wave + noise).astype(np.float32)
