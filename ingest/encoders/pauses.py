"""Shortening a clip's pauses, which cost an encoder as much as its speech does.

Any change here changes the vectors of `whisper-small-fast`, and so needs a new fingerprint.
"""

from typing import NamedTuple

import numpy as np

from isophone.ingest.arrays import Floats

FRAME = 160  # samples, or 10 ms


class PauseRule(NamedTuple):
    """A frame holds sound if it is near enough to the clip's loudest, and above its background."""

    range_db: float = 30
    above_noise_db: float = 8
    always_db: float = 16  # so near the loudest, a frame stays however much noise there is
    loud: float = 0.98  # quantiles of the frames' levels
    noise: float = 0.1
    margin: int = 8  # frames that stay on each side of sound


RULE = PauseRule()


def with_short_pauses(wave: Floats) -> Floats:
    frames = wave[: len(wave) // FRAME * FRAME].reshape(-1, FRAME)
    return frames[kept_frames(frames)].ravel()


def kept_frames(frames: Floats, rule: PauseRule = RULE) -> np.ndarray:
    # Differences favour high frequencies, where a fricative stands out that is far below a vowel.
    is_sound = _is_sound(frames, rule) | _is_sound(np.diff(frames), rule)
    near = np.convolve(is_sound, np.ones(2 * rule.margin + 1))
    return near[rule.margin : rule.margin + len(frames)] > 0


def _is_sound(frames: Floats, rule: PauseRule) -> np.ndarray:
    level = 10 * np.log10(np.einsum("ij,ij->i", frames, frames) + 1e-12)
    noise, loud = np.sort(level)[[int(share * len(level)) for share in (rule.noise, rule.loud)]]
    least = max(loud - rule.range_db, min(noise + rule.above_noise_db, loud - rule.always_db))
    return ~(level < least)  # samples that are not numbers stay, so that their clip fails
