"""What every kind of transcript comes down to: tiers of labelled intervals."""

import re
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".eaf", ".textgrid", ".exb", ".trs", ".cha")  # of a recording's, the first is read
EXPORTED_STEM = ".isophone"

Times = tuple[float | None, float | None]


class Interval(NamedTuple):
    start_s: float | None  # None where ELAN has not aligned it
    end_s: float | None
    text: str


class Tier(NamedTuple):
    name: str
    intervals: list[Interval]
    speaker: str | None = None
    # Only ELAN states the rest.
    language: str | None = None
    parent: str | None = None  # the name of the tier that this one annotates
    linguistic_type: str = ""
    has_vocabulary: bool = False  # its labels are picked from a controlled vocabulary
    has_own_times: bool = True  # if not, it borrows its parent's times


class Media(NamedTuple):
    paths: tuple[str, ...]  # as written, the likeliest first
    origin_s: float  # where in the file the transcript's time begins


class Transcript(NamedTuple):
    tiers: list[Tier]
    media: list[Media]


def is_transcript(name: str) -> bool:
    """What `export tiers` writes marks clips, and must not cut its recording anew."""
    stem, _, suffix = name.lower().rpartition(".")
    return f".{suffix}" in SUFFIXES and not stem.endswith(EXPORTED_STEM)


def is_elan(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def speaker_in(tier_name: str) -> str | None:
    """ELAN's convention is `tx@Ana`, and the Montreal Forced Aligner's `Ana - words`."""
    found = re.fullmatch(r".*@(.+)|(.+) - (?:words|phones)", tier_name)
    return found[1] or found[2] if found else None
