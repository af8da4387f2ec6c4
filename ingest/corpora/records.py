"""The one record shape that every corpus layout ends in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Recording(NamedTuple):
    """One input row: a file, or a stretch of one, with its labels."""

    path: str  # absolute; the archive or Parquet file where `member` is set
    label: str | None  # the language, as the user wrote it
    speaker: str | None = None
    gender: str | None = None  # 'female', 'male', or the corpus's own word for anything else
    start_s: float | None = None
    end_s: float | None = None
    attributes: Mapping[str, str] | None = None  # every column of the row, as text
    member: str | None = None  # the audio's name inside `path`
    problem: str | None = None  # why the row cannot be used, with its line number
    channel: int | None = None  # from 0; None is all of the file's channels, mixed


@dataclass(frozen=True)
class Corpus:
    name: str
    layout: str
    recordings: Iterable[Recording]  # streamed, and read once
    holds_sentences: bool = False  # if so, its recordings are never joined as words
    licence: str | None = None
    citation: str | None = None
    aliases: Sequence[Path] = ()  # a list's folder, or a folder's lists, which give the same rows
