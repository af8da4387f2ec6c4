"""Mixing channels so that one wired the wrong way round does not cancel another.

The choice is made for each second of the file, so a stretch sounds the same however it is reached.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from more_itertools import windowed
from numpy.typing import NDArray

from isophone.ingest.arrays import Floats

Spectra = NDArray[Any]  # channel x frame x frequency

FRAME_S = 0.064
FEWEST_FRAMES = 8
# 250 to 3,500 Hz. Below it, hum and rumble may be in phase where the speech is not.
SPEECH_BAND = slice(16, 224)
# The gain is how many times stronger the mix gets when some channels are inverted. From the suspect
# gain on, a second is examined. It is corrected if its own gain is certain, or if that of the
# seconds around it is likely.
SUSPECT_GAIN, LIKELY_GAIN, CERTAIN_GAIN = 1.1, 2.0, 10.0
RELATED = 0.25  # the least correlation between two channels of one sound
CONTEXT_S, CONTEXT_MARGIN_S = 8, 2
# Microphones set apart also cancel at some pitches, but their likeness peaks at a delay.
SAME_TIME_S = 0.0005


class Channels(NamedTuple):
    samples: Floats  # channel x time, on the scale of the file's own numbers
    rate: int
    start_s: float
    scale: int = 1
    zero: int = 0

    @property
    def end_s(self) -> float:
        return self.start_s + self.samples.shape[1] / self.rate

    def sample_at(self, time_s: float) -> int:
        return max(round((time_s - self.start_s) * self.rate), 0)

    def mean(self) -> Floats:
        """FFmpeg's own downmix weights channels by position, and is 3 dB too loud."""
        mean = self.samples[0] if len(self.samples) == 1 else self.samples.mean(axis=0)
        return mean if self.scale == 1 else np.asarray(mean / self.scale - self.zero, np.float32)


class PolarityCorrector:
    """Finds, second by second, the channels whose polarity is inverted, and flips them back.

    A doubtful second is judged with the sound around it. `read` gives that sound between two
    times, and must not disturb the stream that is being corrected.
    """

    def __init__(self, read: Callable[[float, float], Iterable[Channels]]) -> None:
        self._read = read
        self._inverted_around = lru_cache(maxsize=4)(self._judge_context)
        self.has_inverted = False

    def in_phase(self, blocks: Iterable[Channels], from_s: float) -> Iterator[Channels]:
        """The same blocks, with inverted channels turned the right way up."""
        judged: dict[int, list[int]] = {}
        for near in windowed(chain([None], blocks, [None]), 3):
            if (block := near[1]) is None:
                return
            if len(block.samples) > 1 and block.end_s > from_s:
                alike = [each for each in near if each and _shape(each) == _shape(block)]
                judged = {
                    second: judged[second] if second in judged else self._judge(alike, second)
                    for second in range(floor(block.start_s), ceil(block.end_s))
                }
                block = self._corrected(block, judged)
            yield block

    def _corrected(self, block: Channels, judged: dict[int, list[int]]) -> Channels:
        if not any(judged.values()):
            return block
        self.has_inverted = True
        samples = block.samples.copy()
        for second, inverted in judged.items():
            part = samples[:, block.sample_at(second) : block.sample_at(second + 1)]
            channels = [channel for channel in inverted if channel < len(part)]
            part[channels] = 2 * block.zero * block.scale - part[channels]
        return block._replace(samples=samples)

    def _judge(self, blocks: list[Channels], second: int) -> list[int]:
        parts = [
            each.samples[:, each.sample_at(second) : each.sample_at(second + 1)] for each in blocks
        ]
        spectra = _spectra(np.concatenate(parts, axis=1), blocks[0].rate)
        if spectra.shape[1] < FEWEST_FRAMES and second > blocks[0].start_s:
            return self._judge(blocks, second - 1)  # the file's last second is too short
        if not _is_suspect(_covariance(spectra)):
            return []
        certain = _inverted(spectra, CERTAIN_GAIN)
        return certain or self._inverted_around(second // CONTEXT_S, _shape(blocks[0]))

    def _judge_context(self, number: int, shape: tuple[int, int]) -> list[int]:
        start_s = max(number * CONTEXT_S - CONTEXT_MARGIN_S, 0)
        blocks = self._read(start_s, (number + 1) * CONTEXT_S + CONTEXT_MARGIN_S)
        parts = [_spectra(each.samples, each.rate) for each in blocks if _shape(each) == shape]
        return _inverted(np.concatenate(parts, axis=1), LIKELY_GAIN) if parts else []


def _shape(block: Channels) -> tuple[int, int]:
    return len(block.samples), block.rate


def _spectra(samples: Floats, rate: int) -> Spectra:
    step = max(rate // 8000, 1)  # the band needs no more, and summing is cheaper than a transform
    size = max(round(FRAME_S * rate / step), 1)
    count = samples.shape[1] // (size * step)
    coarse = sum(samples[:, first : count * size * step : step] for first in range(step))
    frames = np.nan_to_num(coarse, posinf=0, neginf=0).reshape(len(samples), count, size)
    frames = frames - frames.mean(axis=2, keepdims=True)
    return np.fft.rfft(frames * np.hanning(size))[:, :, SPEECH_BAND]


def _foreground(spectra: Spectra) -> Spectra:
    """The frames that stand out from the hiss, all at one level so that no bang outvotes them."""
    power = (np.abs(spectra) ** 2).sum(axis=(0, 2))
    chosen = power > 0
    if chosen.any():
        loud = power > 2 * np.sort(power[chosen])[chosen.sum() // 10]
        chosen = loud if loud.any() else chosen
    return spectra[:, chosen] / np.sqrt(power[chosen, None])


def _covariance(spectra: Spectra) -> NDArray[Any]:
    rows = _foreground(spectra).reshape(len(spectra), -1)
    return (rows @ rows.conj().T).real


def _is_suspect(covariance: NDArray[Any]) -> bool:
    together = covariance.diagonal() + covariance.diagonal()[:, None]
    return bool((together - 2 * covariance > SUSPECT_GAIN * (together + 2 * covariance)).any())


def _inverted(spectra: Spectra, least_gain: float) -> list[int]:
    """The channels that oppose earlier ones, if turning them makes the mix so much stronger."""
    covariance = _covariance(spectra)
    spread = np.sqrt(covariance.diagonal()) + 1e-9
    correlation = covariance / np.outer(spread, spread)
    signs = np.ones(len(spectra))
    for channel in range(1, len(signs)):
        nearest = np.abs(correlation[channel, :channel]).argmax()
        if abs(likeness := correlation[channel, nearest]) > RELATED:
            signs[channel] = signs[nearest] * np.sign(likeness)
    inverted = np.flatnonzero(signs < 0).tolist()
    is_stronger = signs @ covariance @ signs > least_gain * covariance.sum()
    return inverted if inverted and is_stronger and _are_simultaneous(spectra, inverted) else []


def _are_simultaneous(spectra: Spectra, inverted: list[int]) -> bool:
    """Whether these channels match the others best when turned over, and with no delay."""
    frames = _foreground(spectra)
    turned, others = frames[inverted].sum(axis=0), np.delete(frames, inverted, axis=0).sum(axis=0)
    cross = (turned * others.conj()).sum(axis=0)
    # Levelling the spectrum keeps one strong harmonic from matching itself half a cycle later.
    levelled = cross / (np.abs(cross) ** 0.7 + 1e-12)
    size = 2048
    likeness = np.fft.irfft(np.pad(levelled, (SPEECH_BAND.start, 0)), size)
    peak = int(np.abs(likeness).argmax())
    return bool(likeness[peak] < 0 and min(peak, size - peak) * FRAME_S / size <= SAME_TIME_S)
