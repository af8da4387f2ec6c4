"""Decoding a recording to find whether it is usable, how long it is, and where its sound is."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from isophone.ingest.arrays import Floats, frame_powers
from isophone.ingest.audio.decoding import AudioError, AudioFile, Block, resampled
from isophone.ingest.audio.speech_check import other_sound
from isophone.ingest.audio.tracks import SILENT_PEAK
from isophone.ingest.audio.utterances import Stretch
from isophone.ingest.audio.voice import speech_probabilities, speech_regions
from isophone.ingest.audio.waves import LONGEST_CLIP_S, SHORTEST_CLIP_S

LONGEST_RECORDING_H = 24
TOO_LONG = f"too long: over {LONGEST_RECORDING_H} hours; split the file"
FRAME_S = 0.01
SOUND_RANGE_DB = 30  # below the loudest frame
ABOVE_NOISE_DB = 8


class Measurement(NamedTuple):
    """Times count from the start of the file."""

    duration_s: float | None = None
    sound_start_s: float | None = None
    sound_end_s: float | None = None
    speech: list[Stretch] | None = None  # only for a recording too long to be one clip
    problem: str | None = None
    is_mended: bool = False  # a fault in the file was put right, so a plain decode would differ

    @property
    def sound_s(self) -> float:
        return (self.sound_end_s or 0) - (self.sound_start_s or 0)


def measure(
    audio: AudioFile, start_s: float | None, end_s: float | None, channel: int | None = None
) -> tuple[Measurement, Floats | None]:
    """With the 16 kHz samples of a recording that can be one clip."""
    try:
        found, wave = _measure(audio, start_s or 0.0, end_s, channel)
        # A long recording is cut into clips later, by seeking to their times. Where timestamps
        # restart, a plain decode would seek to the wrong sound.
        if found.speech and audio.clock_restarts():
            return found._replace(is_mended=True), None
    except AudioError as error:
        found, wave = Measurement(problem=str(error)), None
        if found.problem == TOO_LONG:
            return found, None
    return found._replace(is_mended=audio.is_mended(start_s, end_s, channel)), wave


def _measure(
    audio: AudioFile, start_s: float, end_s: float | None, channel: int | None
) -> tuple[Measurement, Floats | None]:
    stream, head = _CheckedStream(audio.blocks(start_s, end_s, channel)), []
    for block in stream:
        head.append(block)
        if round(stream.seconds, 6) > LONGEST_CLIP_S:
            latest_s = start_s + LONGEST_RECORDING_H * 3600
            if (end_s is None or end_s > latest_s) and audio.lasts_until(latest_s):
                raise AudioError(TOO_LONG)
            return _measure_long(stream, head, start_s), None
    if not head and start_s:
        raise AudioError(f"empty: the file ends before the start time, {start_s:g} s")
    if not head:
        raise AudioError("empty: the file holds no samples that decode")
    measurement = _measure_short(head, stream.seconds, start_s)
    wave = np.concatenate(list(resampled(head)))
    if sound := other_sound(wave):
        raise AudioError(f"no speech: it sounds like {sound}")
    return measurement, wave


class _CheckedStream(Iterator[Block]):
    """A stream that counts its length and refuses what no encoder should be given."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = iter(blocks)
        self.seconds = 0.0

    def __next__(self) -> Block:
        block = next(self._blocks)
        self.seconds += block.seconds
        if not np.isfinite(block.samples).all():
            raise AudioError("undecodable: some samples are not numbers")
        if self.seconds > LONGEST_RECORDING_H * 3600:
            raise AudioError(TOO_LONG)
        return block


def _measure_short(blocks: list[Block], seconds: float, offset_s: float) -> Measurement:
    if all(np.ptp(block.samples) < 2 * SILENT_PEAK for block in blocks):
        raise AudioError("silent: nothing is louder than -80 dBFS")
    if seconds < SHORTEST_CLIP_S:
        raise AudioError(f"too short: under {SHORTEST_CLIP_S} s")
    start_s, end_s = sound_extent(np.concatenate([block.samples for block in blocks]), seconds)
    return Measurement(seconds, offset_s + start_s, offset_s + end_s)


def _measure_long(stream: _CheckedStream, head: list[Block], offset_s: float) -> Measurement:
    regions = speech_regions(speech_probabilities(resampled(chain(head, stream))))
    if not regions:
        raise AudioError("silent: no speech was detected")
    speech = [(offset_s + a, offset_s + min(b, stream.seconds)) for a, b in regions]
    return Measurement(stream.seconds, speech[0][0], speech[-1][1], speech)


def sound_extent(wave: Floats, seconds: float) -> Stretch:
    """From the first to the last frame that stands out from the background.

    Energy serves here because running the voice detector over every frame would slow ingest.
    """
    size = max(round(FRAME_S * len(wave) / seconds), 1)
    power = frame_powers(wave, size)
    # A running median keeps a click of the record button from counting as sound.
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(power, 3, "edge"), 7)
    level = 10 * np.log10(np.sort(windows)[:, 3] + 1e-12)
    background = np.sort(level)[len(level) // 10]
    noise = min(background + ABOVE_NOISE_DB, level.max() - 2 * ABOVE_NOISE_DB)
    loud = np.flatnonzero(level >= max(level.max() - SOUND_RANGE_DB, noise))
    frame_s = size * seconds / len(wave)
    return float(loud[0] * frame_s), float((loud[-1] + 1) * frame_s)
