"""Praat's TextGrid files. The long, short and binary forms hold the same values in one order."""

import io
import re
import struct
from pathlib import Path

from isophone.base.text import composed
from isophone.ingest.corpora.annotations.transcripts import Interval, Tier, Transcript, speaker_in
from isophone.ingest.tables.text_files import text_lines

BINARY_MARK = b"ooBinaryFile"
# A value is quoted text, a <flag> or a number that stands alone. The rest is commentary, such as
# `xmin =`, `intervals [1]:` or whatever follows an exclamation mark.
TOKEN = re.compile(
    r'"(?P<text>(?:[^"]|"")*+)"|<(?P<flag>\w+)>|!.*|\[[^]\n]*]'
    r"|(?<![^\s=])(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\S)"
)


def parse(path: Path) -> Transcript:
    """Raises ValueError for a file that is not valid."""
    content = path.read_bytes()
    is_binary = content.startswith(BINARY_MARK)
    values = _BinaryValues(content) if is_binary else _TextValues("".join(text_lines(path)))
    if values.class_name() != "TextGrid":
        raise ValueError("it holds something other than a TextGrid")
    values.time(), values.time()  # the start and end of the whole grid
    tiers = [_tier(values) for _ in range(values.count() if values.exists() else 0)]
    values.require_end()
    return Transcript([tier for tier in tiers if tier], [])


def _tier(values: "_TextValues | _BinaryValues") -> Tier | None:
    """None for a tier of points, which marks no stretch of sound."""
    kind, name = values.class_name(), composed(values.text())
    values.time(), values.time()
    if kind == "TextTier":
        for _ in range(values.count()):
            values.time(), values.text()
        return None
    if kind != "IntervalTier":
        raise ValueError(f"tier {name!r} is of an unknown kind")
    intervals = [
        Interval(values.time(), values.time(), composed(values.text()))
        for _ in range(values.count())
    ]
    return Tier(name, intervals, speaker_in(name))


class _TextValues:
    def __init__(self, content: str) -> None:
        self._content = content
        self._tokens = (token for token in TOKEN.finditer(content) if token.lastgroup)
        if not self.text().startswith("ooTextFile"):
            raise ValueError("it is not in the long, short or binary form")

    def text(self) -> str:
        return self._next("text").replace('""', '"')

    def class_name(self) -> str:
        return self.text()

    def time(self) -> float:
        return float(self._next("number"))

    def count(self) -> int:
        return int(self._next("number"))

    def exists(self) -> bool:
        return self._next("flag") == "exists"

    def require_end(self) -> None:
        """Intervals added by hand, with the count left as it was, would otherwise be lost."""
        if token := next(self._tokens, None):
            raise ValueError(f"line {self._line(token)} is past the stated number of intervals")

    def _next(self, kind: str) -> str:
        token = next(self._tokens, None)
        if token is None:
            raise ValueError("it ends too soon")
        if token.lastgroup != kind:
            raise ValueError(f"a {kind} is missing on or before line {self._line(token)}")
        return token[kind]

    def _line(self, token: re.Match[str]) -> int:
        return self._content.count("\n", 0, token.start()) + 1


class _BinaryValues:
    def __init__(self, content: bytes) -> None:
        self._stream = io.BytesIO(content.removeprefix(BINARY_MARK))

    def text(self) -> str:
        """A length and ASCII, or else 0xFFFF, a length in characters and UTF-16."""
        if (length := self._integer(2)) != 0xFFFF:
            return self._read(length).decode("latin-1")
        units = bytearray()
        for _ in range(self._integer(2)):
            units += self._read(2)
            if 0xD8 <= units[-2] <= 0xDB:  # a surrogate pair counts as one character
                units += self._read(2)
        return units.decode("utf-16-be")

    def class_name(self) -> str:
        return self._read(self._integer(1)).decode("latin-1")

    def time(self) -> float:
        return struct.unpack(">d", self._read(8))[0]

    def count(self) -> int:
        return self._integer(4)

    def exists(self) -> bool:
        return bool(self._integer(1))

    def require_end(self) -> None:
        if self._stream.read(1):
            raise ValueError("it goes on past the stated number of intervals")

    def _integer(self, size: int) -> int:
        return int.from_bytes(self._read(size), "big")

    def _read(self, size: int) -> bytes:
        if len(content := self._stream.read(size)) < size:
            raise ValueError("it ends too soon")
        return content
