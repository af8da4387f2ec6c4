"""Clips as an encoder hears them: decoded, joined and brought to one loudness."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioError, AudioFile, resampled
from isophone.ingest.spans import Clip

__all__ = [
    "SAMPLE_RATE",
    "AudioError",
    "decode_clips",
    "load_clips",
    "loudness_lufs",
    "normalise_loudness",
]

TARGET_LUFS = -23.0
GATING_BLOCK_S = 0.4  # the shortest sound whose loudness ITU-R BS.1770 defines
SHORTEST_CLIP_S = 0.1
LONGEST_CLIP_S = 30.0  # Whisper's window. Every encoder shares it, so all embed the same clips.

Result = TypeVar("Result")


def load_clips(clips: Sequence[Clip]) -> list[Floats | AudioError]:
    """Each clip's samples, or why there are none. List one file's clips together, for speed."""
    return decode_clips(clips, normalise_loudness)


def decode_clips(
    clips: Sequence[Clip], then: Callable[[Floats], Result]
) -> list[Result | AudioError]:
    """What `then` makes of each clip's samples at their original level, or why it cannot."""
    results: list[Result | AudioError] = []
    with ExitStack() as stack:
        files: dict[str, AudioFile] = {}

        def decode(clip: Clip) -> Iterator[Floats]:
            for span in clip.spans:
                if span.file not in files:
                    stack.close()
                    files.clear()
                    files[span.file] = stack.enter_context(AudioFile(span.file))
                yield from resampled(
                    files[span.file].blocks(span.start_s, span.end_s, span.channel)
                )

        for clip in clips:
            try:
                blocks = [np.load(clip.decoded)] if clip.decoded else list(decode(clip))
                results.append(then(_joined(blocks)))
            except AudioError as error:
                results.append(error)
    return results


def _joined(blocks: list[Floats]) -> Floats:
    """One clip from its 16 kHz pieces."""
    if not SHORTEST_CLIP_S <= round(sum(map(len, blocks)) / SAMPLE_RATE, 5) <= LONGEST_CLIP_S:
        raise AudioError("changed: the file no longer holds the audio that was measured")
    return np.concatenate(blocks)


def normalise_loudness(wave: Floats) -> Floats:
    """Scale to -23 LUFS."""
    wave, _, loudness = _at_full_scale(wave)
    return (wave * 10 ** ((TARGET_LUFS - loudness) / 20)).astype(np.float32)


def loudness_lufs(wave: Floats) -> float:
    _, peak, loudness = _at_full_scale(wave)
    return float(loudness + 20 * np.log10(peak))


def _at_full_scale(wave: Floats) -> tuple[Floats, float, float]:
    """The scaled wave, its former peak and its new loudness.

    At full scale a quiet recording clears the standard's absolute gate of -70 LUFS. A clip too
    short to measure is measured repeated end to end.
    """
    wave = wave - wave.mean()
    peak = np.abs(wave).max()
    if not peak > 0:
        raise AudioError("silent: the clip holds no sound")
    wave = wave / peak
    repeats = int(GATING_BLOCK_S * SAMPLE_RATE // len(wave)) + 1
    loudness = _meter().integrated_loudness(np.tile(wave, repeats))
    if not np.isfinite(loudness):
        raise AudioError("silent: the clip holds no measurable sound")
    return wave, peak, loudness


def _meter() -> Any:
    import pyloudnorm  # pulls in scipy.signal, a second that a rerun need not spend

    return pyloudnorm.Meter(SAMPLE_RATE)
