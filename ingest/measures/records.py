"""The one shape that every ingested measure ends in, and the names that it may not take."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from isophone.base.errors import IsophoneError

# What a build computes by itself, with the words that a reader is shown.
TITLES = {
    "geographic_km": "geography",
    "lexical_ldnd": "vocabulary",
    "glottolog_tree": "ancestry",
    "prosody": "prosody",
    "recording": "recording quality",
    "training": "the encoder's training",
}
SHIPPED_TITLES = {"phoible": "phonemes (PHOIBLE)", "wals": "structure (WALS)"}
RESERVED = {*TITLES, "lda_cosine", "raw_cosine", "fid", "shared", "unexplained"}


class Value(NamedTuple):
    """A language's phoneme, its value of a feature, or its distance to another language."""

    label: str  # a glottocode, or the language as the user wrote it
    language: str  # the key that this resolves to
    feature: str  # in a matrix, the other language's label
    value: str | None = None
    number: float | None = None  # in place of `value`
    world_share: float | None = None  # of the dataset's languages that have the same


@dataclass(frozen=True)
class Measure:
    kind: Literal["inventory", "features", "matrix"]
    values: list[Value]
    licence: str | None = None
    citation: str | None = None

    def with_shares(self) -> "Measure":
        """With the `world_share` of each value that is not a number."""
        having = Counter((one.feature, one.value) for one in self.values)
        coded = Counter(one.feature for one in self.values)
        n_languages = len({one[:2] for one in self.values})

        def share(one: Value) -> float | None:
            among = n_languages if self.kind == "inventory" else coded[one.feature]
            return having[one.feature, one.value] / among if one.number is None else None

        return replace(self, values=[one._replace(world_share=share(one)) for one in self.values])


def title_of(measure: str) -> str:
    return (TITLES | SHIPPED_TITLES).get(measure, measure)


def check_name(name: str, may_replace_shipped: bool) -> None:
    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", name):
        raise IsophoneError(
            f"{name!r} cannot name a measure. Use up to 60 letters, digits, spaces and hyphens."
        )
    if name.lower() in RESERVED or (
        name.lower() in SHIPPED_TITLES and not (may_replace_shipped and name in SHIPPED_TITLES)
    ):
        raise IsophoneError(
            f"The name {name.lower()} is a built-in measure's. Give another --name."
        )
