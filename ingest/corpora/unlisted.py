"""Telling the audio that a manifest lists from the audio that it does not."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from isophone.base.text import composed
from isophone.ingest.corpora.files import audio_under
from isophone.ingest.corpora.records import Recording
from isophone.ingest.corpora.request import Request


class ListedFiles:
    """The files that a stream of recordings names, kept as hashes to save memory.

    Read the stream to its end before using `in`, which sorts the hashes once.
    """

    def __init__(self) -> None:
        self._keys = array("q")

    def remember(self, recordings: Iterable[Recording]) -> Iterator[Recording]:
        for recording in recordings:
            self._keys.append(_key(recording.path))
            yield recording

    def __contains__(self, file: str) -> bool:
        if not self._keys:
            return False
        position = int(self._sorted.searchsorted(key := _key(file)))
        return position < len(self._keys) and int(self._sorted[position]) == key

    @cached_property
    def _sorted(self) -> np.ndarray:
        return np.sort(self._keys)


def with_unlisted(request: Request, recordings: Iterable[Recording]) -> Iterator[Recording]:
    """The recordings and, if a whole folder was asked for, a problem for each file they omit."""
    if request.split or not request.path.is_dir():
        yield from recordings
        return
    listed = ListedFiles()
    yield from listed.remember(recordings)
    for file in audio_under(request.path):
        if file not in listed:
            yield Recording(file, None, problem="is not in the folder's manifest; add a row for it")


def _key(path: str) -> int:
    # macOS and Windows open a file by any case of its name.
    return hash(composed(path).lower())
