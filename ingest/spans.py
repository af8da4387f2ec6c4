"""A clip as stretches of files, and the content ids of sources and clips."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of an audio file. None means its start or its end."""

    file: str
    start_s: float | None = None
    end_s: float | None = None
    channel: int | None = None  # from 0; None is all of the file's channels, mixed


class Clip(NamedTuple):
    clip_id: str
    spans: tuple[Span, ...]
    needs_vector: bool = True
    needs_acoustics: bool = True


def source_id(file: str) -> str:
    with open(file, "rb") as stream:  # noqa: PTH123
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def content_id(spans: Iterable[tuple[str, float | None, float | None, int | None]]) -> str:
    """The id of an ordered list of (source id, start, end, channel), timed to the millisecond.

    A recording's id is that of its one span, so a recording embedded whole shares it with its clip.
    """
    text = "|".join(
        f"{source}:{round((start or 0) * 1000)}:{'' if end is None else round(end * 1000)}"
        + ("" if channel is None else f":{channel}")
        for source, start, end, channel in spans
    )
    return hashlib.sha256(text.encode()).hexdigest()[:32]
