"""The options of an export. docs/reference/outputs.md explains each."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    encoder: str | None = None
    include_private: bool = False
    table: str | None = None
    measure: str = "lda_cosine"
    tree: str = "overall"
    labels: str | None = None
    include_placed: bool = False
    image_format: str = "svg"
    width: float | None = None
    font_size: float = 7
    greyscale: bool = False
    only: Sequence[str] = ()
    languages: Sequence[str] = ()
    origin: str | None = None
    layout: str | None = None
    set: str | None = None
    hours: float = 2
    donors: Sequence[str] = ()
