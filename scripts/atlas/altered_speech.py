"""The atlas's own speech, recorded badly or cut into words, to learn how that moves a vector."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from poor_recordings import coarse_recorder, drowning_recorder, poor_recorder, worst_recorder
from word_imitations import imitate

from isophone.ingest.arrays import Floats

Loader = Callable[[str], Floats]  # from a clip's id to its samples

# A kind of recorder, how many clips go through one each, and their shortest and longest length.
RECORDERS = (
    (poor_recorder, 1200, 3, 6),
    (coarse_recorder, 400, 6, 8),
    (worst_recorder, 600, 6, 12),
    (drowning_recorder, 400, 8, 14),
)
IMITATIONS = 3  # of each language
CLIPS_IN_IMITATION = 6


def poor_recordings(seconds: Mapping[str, float], load: Loader) -> Iterator[tuple[str, Floats]]:
    """Clips through a different recorder each, with their ids. An id is a hash, so the first in
    order are a random sample."""
    for recorder, count, shortest, longest in RECORDERS:
        suited = sorted(clip for clip, length in seconds.items() if shortest < length <= longest)
        for clip in suited[:count]:
            yield clip, recorder(_generator(f"{recorder.__name__} {clip}"))(load(clip))


def word_list(language: str, clips: Sequence[str], load: Loader, number: int) -> Floats:
    """An imitation of a language's word list. Half are recorded badly, as many real ones are."""
    rng = _generator(f"words {number} of {language}")
    chosen = rng.permutation(sorted(clips))[:CLIPS_IN_IMITATION]
    words = imitate([load(clip) for clip in chosen], rng)
    return poor_recorder(rng)(words) if rng.random() < 0.5 else words


def _generator(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))
