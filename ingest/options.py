"""The choices that `ingest audio`, `run` and `place` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from isophone.ingest.encoders import DEFAULT_ENCODER


@dataclass(frozen=True)
class IngestOptions:
    encoder: str = DEFAULT_ENCODER
    language: str | None = None  # for recordings that have none of their own
    name: str | None = None  # of the corpus, in place of its folder's name
    split: str | None = None
    tiers: Sequence[str] = ()
    max_clips_per_language: int | None = None
    join_words: bool = True
    prune: bool = False  # forget recordings that this corpus no longer lists
    device: str = "auto"
    scheduler: str | None = None
    encoding: str | None = None  # of tables and transcripts that are not Unicode

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The options among a command's arguments. None leaves the default."""
        names = [field.name for field in fields(cls) if arguments.get(field.name) is not None]
        return cls(**{name: arguments[name] for name in names})
