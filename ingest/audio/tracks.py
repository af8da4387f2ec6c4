"""Which of a file's sound tracks to listen to."""

from collections.abc import Callable, Iterable

import numpy as np
from av.stream import Disposition

from isophone.ingest.audio.opening import Container
from isophone.ingest.audio.polarity import Channels

SILENT_PEAK = 1e-4  # -80 dBFS, three steps of 16-bit audio
# An input with nothing plugged in gives a steady hiss below this level. Quiet speech is not steady.
HISS_LEVEL = 3e-3
STEADY_RATIO = 2
_SIDE_TRACK = Disposition.comment | Disposition.visual_impaired


def in_playing_order(container: Container) -> list[int]:
    """The numbers of the tracks that can be decoded, with a player's choice first."""
    tracks = container.streams.audio
    return sorted(
        (number for number, track in enumerate(tracks) if track.codec_context),
        key=lambda number: (
            not tracks[number].disposition & Disposition.default,
            bool(tracks[number].disposition & _SIDE_TRACK),
        ),
    )


def first_with_sound(tracks: list[int], read: Callable[[int], Iterable[Channels]]) -> int:
    return next((track for track in tracks if any(map(_has_sound, read(track)))), tracks[0])


def _has_sound(block: Channels) -> bool:
    size = max(block.rate // 20, 1)
    count = block.samples.shape[1] // size
    if count < 10:
        return False
    frames = block.samples[:, : count * size].reshape(-1, count, size)
    levels = np.sort(frames.std(axis=2).max(axis=0)) / block.scale
    quiet, loud = levels[count // 4], levels[-2]
    return bool(loud > HISS_LEVEL or loud > max(SILENT_PEAK / 4, STEADY_RATIO * quiet))
