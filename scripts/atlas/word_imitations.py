"""Imitations of field word lists, made from connected speech."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import signal

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.loudness import normalise_loudness
from isophone.ingest.audio.measuring import sound_extent

UTTERANCE_S = 12


def imitate(sentences: Sequence[Floats], rng: Generator) -> Floats:
    """One utterance of joined words, drawn from the sentences given."""
    pieces: list[Floats] = []
    speed = rng.uniform(0.6, 1.0)
    while sum(map(len, pieces)) < UTTERANCE_S * SAMPLE_RATE:
        sentence = sentences[int(rng.integers(len(sentences)))]
        pieces.append(_word(sentence, speed, rng))
    wave = np.concatenate(pieces)[: UTTERANCE_S * SAMPLE_RATE]
    return normalise_loudness(wave)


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
