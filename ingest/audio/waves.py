"""Clips as an encoder hears them: decoded, joined and brought to one loudness."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

import numpy as np

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioError, AudioFile, resampled
from isophone.ingest.audio.loudness import normalise_loudness
from isophone.ingest.spans import Clip

SHORTEST_CLIP_S = 0.1
LONGEST_CLIP_S = 30.0  # Whisper's window. Every encoder shares it, so all embed the same clips.

Result = TypeVar("Result")


def load_clips(clips: Sequence[Clip]) -> list[Floats | AudioError]:
    """Each clip's samples, or why there are none. List one file's clips together, for speed."""
    return decode_clips(clips, lambda _, wave: normalise_loudness(wave))


def decode_clips(
    clips: Sequence[Clip], then: Callable[[Clip, Floats], Result]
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
                results.append(then(clip, _joined(list(decode(clip)))))
            except AudioError as error:
                results.append(error)
    return results


def _joined(blocks: list[Floats]) -> Floats:
    """One clip from its 16 kHz pieces."""
    if not SHORTEST_CLIP_S <= round(sum(map(len, blocks)) / SAMPLE_RATE, 5) <= LONGEST_CLIP_S:
        raise AudioError("changed: the file no longer holds the audio that was measured")
    return np.concatenate(blocks)
