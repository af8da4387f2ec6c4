"""Where the sound really ends in a WAV, RF64, Wave64, AIFF or CAF file.

A recorder writes the length when it stops, so after a crash or a flat battery the header gives
an earlier one. The bytes past that length are then sound, but in an intact file they are tags.
"""

import os
import re
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

MOST_CHUNKS = 1000
LONGEST_TAGS = 2**23  # bytes; a tag may hold a picture
LEAST_SOUND = 512  # bytes; fewer are padding, or too few to tell from it
_TAG = re.compile(
    rb"LIST|list|[iI][dD]3 |ID3[\2-\4]\0|APETAGEX|LYRICSBEGIN|bext|iXML|axml|_PMX|cue |smpl|JUNK"
    rb"|junk|ANNO|NAME|AUTH|COMT|MARK|APPL|info"
)
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_TEXT = re.compile(rb"[\t\n\r -~]*")


class Correction(NamedTuple):
    at: int  # where the header states the length
    field: bytes  # what it should say there
    end: int  # where the sound ends


class _Layout(NamedTuple):
    """Each of these formats is a row of chunks: a name, a length, and so many bytes."""

    first_chunk: int
    sound: bytes
    name_size: int
    length_size: int
    order: Literal["little", "big"]
    alignment: int
    counted_header: int = 0  # Wave64's lengths include the name and the length


_WAV = _Layout(12, b"data", 4, 4, "little", 2)
_LAYOUTS = {
    b"RIFF": _WAV,
    b"RF64": _WAV,
    b"BW64": _WAV,
    b"RIFX": _WAV._replace(order="big"),
    b"riff": _Layout(40, b"data", 16, 8, "little", 8, 24),
    b"FORM": _Layout(12, b"SSND", 4, 4, "big", 2),
    b"caff": _Layout(8, b"data", 4, 8, "big", 1),
}


def corrected_length(file: str) -> Correction | None:
    """None if the header is right, or the file is of another format."""
    with Path(file).open("rb") as stream:
        layout = _LAYOUTS.get(stream.read(4))
        chunks = _Chunks(stream, layout) if layout else None
        return chunks.correction() if chunks else None


class _Chunks:
    def __init__(self, stream: BinaryIO, layout: _Layout) -> None:
        self._stream = stream
        self._layout = layout
        self._header = layout.name_size + layout.length_size
        self._size = stream.seek(0, os.SEEK_END)

    def correction(self) -> Correction | None:
        layout = self._layout
        if (chunk := self._sound_chunk()) is None:
            return None
        start = chunk + self._header
        at, width = chunk + layout.name_size, layout.length_size
        if self._read(layout.first_chunk, 4) == b"ds64":  # RF64 keeps its long lengths here
            at, width = layout.first_chunk + 16, 8
        stated_end = start + self._number(at, width) - layout.counted_header
        if (end := self._true_end(start, max(stated_end, start))) is None:
            return None
        length = min(end - start + layout.counted_header, 256**width - 1)
        return Correction(at, length.to_bytes(width, layout.order), end)

    def _sound_chunk(self) -> int | None:
        at = self._layout.first_chunk
        for _ in range(MOST_CHUNKS):
            if at + self._header > self._size:
                break
            if self._read(at, 4) == self._layout.sound:
                return at
            at = self._aligned(self._chunk_end(at))
        return None

    def _true_end(self, start: int, stated_end: int) -> int | None:
        if stated_end > self._size:  # cut short, or written as a stream of unknown length
            end = self._start_of_tags(start)
            return end if end < self._size else None
        if stated_end == start:
            return self._start_of_tags(start)
        if self._size - stated_end < LEAST_SOUND:
            return None
        # Some writers leave out the padding after a chunk.
        if self._is_tag(stated_end) or self._is_tag(self._aligned(stated_end)):
            return None
        end = self._start_of_tags(stated_end)
        return end if self._holds_sound(stated_end, end) else None

    def _is_tag(self, at: int) -> bool:
        head = self._read(at, LEAST_SOUND)
        is_chunk = _CHUNK_NAME.match(head) and self._chunk_end(at) <= self._size
        return bool(is_chunk or _TAG.match(head) or _TEXT.fullmatch(head))

    def _holds_sound(self, start: int, end: int) -> bool:
        pieces = (self._read(at, min(2**20, end - at)) for at in range(start, end, 2**20))
        return end - start >= LEAST_SOUND and any(piece.strip(b"\0") for piece in pieces)

    def _start_of_tags(self, earliest: int) -> int:
        """Sound can spell a tag's name by chance, but not lengths that lead to the file's end."""
        end = self._size
        if end - 128 >= earliest and self._read(end - 128, 3) == b"TAG":
            end -= 128
        if end - 32 >= earliest and (footer := self._read(end - 32, 32)).startswith(b"APETAGEX"):
            has_header = footer[23] >> 7
            end = max(end - int.from_bytes(footer[12:16], "little") - 32 * has_header, earliest)
        first = max(earliest, end - LONGEST_TAGS)
        places = (first + tag.start() for tag in _TAG.finditer(self._read(first, end - first)))
        return next((at for at in places if self._leads_to(at, end)), end)

    def _leads_to(self, at: int, end: int) -> bool:
        for _ in range(MOST_CHUNKS):
            head = self._read(at, 10)
            if head.startswith((b"ID3\2", b"ID3\3", b"ID3\4")):
                at += 10 + sum(byte << 7 * place for place, byte in enumerate(head[:5:-1]))
            elif _CHUNK_NAME.match(head):
                at = self._chunk_end(at)
            else:
                return False
            if at + self._layout.alignment > end:
                return at <= end
            padding = self._read(at, self._layout.alignment - 1)
            at += len(padding) - len(padding.lstrip(b"\0"))
        return False

    def _chunk_end(self, at: int) -> int:
        length = self._number(at + self._layout.name_size, self._layout.length_size)
        return at + self._header + max(length - self._layout.counted_header, 0)

    def _aligned(self, at: int) -> int:
        return at + -at % self._layout.alignment

    def _number(self, at: int, width: int) -> int:
        return int.from_bytes(self._read(at, width), self._layout.order)

    def _read(self, at: int, size: int) -> bytes:
        self._stream.seek(at)
        return self._stream.read(size)
