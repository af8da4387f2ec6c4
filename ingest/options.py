"""The choices that `ingest audio`, `run` and `place` share."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class IngestOptions:
    encoder: str | None = None  # None is the warehouse's own, or else the default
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
