"""Handing one file to FFmpeg, and asking it whether a file is a recording."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import av

from isophone.ingest.audio.stale_lengths import Correction

Container = av.container.InputContainer

_PLAYLISTS = "concat|dash|hls|imf|rtp|rtsp|sap|sdp|vobsub|webm_dash_manifest"
# Bare samples do not state their rate, and FFmpeg's guess would play them at the wrong speed.
_HEADERLESS = r"[suf]\d+([lb]e)?|alaw|mulaw"
_PICTURES = "image2|.*_pipe"
_REFUSED = re.compile(f"{_PLAYLISTS}|{_HEADERLESS}|{_PICTURES}")
OPEN_OPTIONS = {
    # FFmpeg is given an open file and no protocol, so no format can lead it to another.
    "protocol_whitelist": "none",
    "format_whitelist": ",".join(
        name for name in av.formats_available if not _REFUSED.fullmatch(name)
    ),
}
# A tag in a bad encoding stops PyAV 18, the last for Python 3.11. Later ones have no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}
# How the common formats begin. FFmpeg does not say whether a file is damaged or foreign to it.
_SIGNATURE = re.compile(
    rb"(RIFF|RF64|BW64|FORM)....(WAVE|AVI |AIF[FC])|OggS|fLaC|caff|ID3[\2-\4]|#!AMR|\x1aE\xdf\xa3"
    rb"|....ftyp(M4[ABV] |qt  |mp4|iso|3g)",
    re.DOTALL,
)
_NOT_IN_TEXT = re.compile(rb"[\0-\x08\x0e-\x19]")
# UTF-16 text, and documents in which FFmpeg would find the sounds that they embed.
_DOCUMENTS = (b"\xff\xfe", b"\xfe\xff", b"PK\3\4", b"%PDF", b"\xd0\xcf\x11\xe0")
TRIAL_PACKETS = 20


@contextmanager
def opened(file: str, correction: Correction | None = None) -> Iterator[Container]:
    with (
        _CorrectedFile(file, correction) as view,
        av.open(view, "r", options=OPEN_OPTIONS, **_ANY_TAGS) as container,
    ):
        yield container


class Header(NamedTuple):
    rate: int
    n_channels: int
    duration_s: float  # 0 if the file does not say
    format: str  # FFmpeg's names for the container and the codec
    codec: str


def header_of(file: str) -> Header | None:
    """None if it cannot be opened as sound."""
    with suppress(av.FFmpegError, OSError, IndexError), opened(file) as container:
        track, seconds = container.streams.audio[0], (container.duration or 0) / av.time_base
        names = container.format.name, track.codec_context.name
        return Header(track.rate, track.layout.nb_channels, seconds, *names)
    return None


def stamp(file: str) -> tuple[int, ...]:
    """Changes when the file does, so that what was learnt about a file can be remembered."""
    status = Path(file).stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_recording(file: str, is_named_as_one: bool = False) -> bool:
    """Whether a file holds sound, or looks like a damaged file that did."""
    try:
        return Path(file).is_file() and _is_recording(file, stamp(file), is_named_as_one)
    except OSError:
        return is_named_as_one


@lru_cache(maxsize=4096)
def _is_recording(file: str, _stamp: object, is_named_as_one: bool) -> bool:
    with Path(file).open("rb") as stream:
        head = stream.read(4096)
    if _SIGNATURE.match(head):
        return True
    if not _NOT_IN_TEXT.search(head) or head.startswith(_DOCUMENTS):
        return False
    return is_named_as_one or _decodes(file)


def _decodes(file: str) -> bool:
    """FFmpeg takes many a binary file for MP3, until it has to decode it."""
    try:
        with opened(file) as container:
            tracks = container.streams.audio
            if not tracks:
                return False
            if len(container.streams) > 1:
                return True
            packets = islice(container.demux(tracks[0]), TRIAL_PACKETS)
            return sum(len(packet.decode()) for packet in packets) > 0
    except av.FFmpegError:
        return False


class _CorrectedFile(io.FileIO):
    """A file as it would be with its length put right. The file itself is never written."""

    def __init__(self, file: str, correction: Correction | None) -> None:
        super().__init__(file)
        self._at, self._field, self._end = correction or (0, b"", os.fstat(self.fileno()).st_size)

    def read(self, size: Any = -1) -> bytes:
        start = self.tell()
        left = max(self._end - start, 0)
        data = super().read(left if size < 0 else min(size, left))
        first, last = max(self._at, start), min(self._at + len(self._field), start + len(data))
        if first >= last:
            return data
        field = self._field[first - self._at : last - self._at]
        return data[: first - start] + field + data[last - start :]

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + (0, self.tell(), self._end)[whence]
        try:
            return super().seek(target)
        except OSError:
            return -1  # FFmpeg tries places that do not exist, and expects to be told so
