"""The pairs and groups whose speech distance is compared with geography and vocabulary."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, Floats, Mask
from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.relationships.regression import Design, pearson, transformed
from isophone.warehouse.groups import BY_KINSHIP, OVERALL, families_among, group_members
from isophone.warehouse.pairs import (
    languages_of,
    pairs_by_encoder,
)
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row

# The paper lists "families with more than 5 languages".
FEWEST_IN_FAMILY = 6
FEWEST_PAIRS = 3
# Three languages have six orders, which no test can tell from chance.
FEWEST_TO_SHUFFLE = 4

CORRELATIONS = "emb_geo double, emb_lex double, emb_geo_lex double"


@dataclass(frozen=True)
class Pairs:
    """Rows of `int_comparable_pairs`."""

    table: pa.Table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Mask) -> "Pairs":
        return self if rows.all() else Pairs(self.table.filter(rows))

    def column(self, name: str) -> Floats:
        """NULL becomes NaN."""
        return self.table[name].cast(pa.float64()).to_numpy()

    @cached_property
    def languages(self) -> list[str]:
        return languages_of(self.table)

    @cached_property
    def sides(self) -> Codes:
        """Each pair's two indices into `languages`, as two rows."""
        sides = (self.table[side] for side in ("language_a", "language_b"))
        return np.array([pc.index_in(side, pa.array(self.languages)) for side in sides], int)

    @property
    def counts(self) -> Row:
        return {"n_languages": len(self.languages), "n_pairs": len(self)}

    @cached_property
    def references(self) -> tuple[Floats, Floats]:
        return self.column("geographic_km"), self.column("lexical_ldnd")

    def measures(self) -> tuple[Floats, Floats, Floats]:
        """Speech, geography and lexicon, transformed."""
        return transformed(self.column("lda_cosine"), *self.references)

    def having(self, *measures: Floats) -> "Pairs":
        return self[_are_known(*measures)]

    def among(self, members: set[str]) -> "Pairs":
        first, second = np.isin(self.languages, list(members))[self.sides]
        return self[first & second]

    def test(self, settings: Settings) -> PairTest:
        return PairTest.of(self.sides[0], self.sides[1], settings.n_permutations, settings.seed)


def _are_known(*measures: Floats) -> Mask:
    return ~np.isnan(np.sum(measures, axis=0))


def known(*measures: Floats) -> list[Floats]:
    """The values of the pairs that have all of these measures."""
    return [measure[_are_known(*measures)] for measure in measures]


def correlating(geo: Floats, lex: Floats) -> Callable[[Floats], Row]:
    """For any speech distances of these pairs."""
    has_geo, has_lex, has_both = _are_known(geo), _are_known(lex), _are_known(geo, lex)
    geo, lex, design = geo[has_geo], lex[has_lex], Design(*known(geo, lex))

    def correlations(speech: Floats) -> Row:
        regression = design.fit(speech[has_both])
        return {
            "emb_geo": pearson(speech[has_geo], geo),
            "emb_lex": pearson(speech[has_lex], lex),
            "emb_geo_lex": regression.combined_r if regression else None,
        }

    return correlations


def groups_of(pairs: Relation, facts: list[Row], settings: Settings) -> Iterator[tuple[Row, Pairs]]:
    own = group_members(settings, facts)
    for encoder, table in pairs_by_encoder(pairs):
        everyone = Pairs(table)
        families = _large_families(everyone.languages, facts, settings.unit)
        groups = {name: everyone.among(keys) for name, keys in sorted((families | own).items())}
        for name, is_related in BY_KINSHIP.items():
            groups[name] = everyone[everyone.column("same_family") == is_related]
        for name, chosen in {**groups, OVERALL: everyone}.items():
            if len(chosen) >= FEWEST_PAIRS:
                yield {"encoder": encoder, "language_group": name}, chosen


def _large_families(languages: list[str], facts: list[Row], unit: str) -> dict[str, set[str]]:
    families = families_among(languages, facts)
    if unit == "language" and "afr" in families.get("Germanic", ()):
        families["Germanic w/o Afrikaans"] = families["Germanic"] - {"afr"}
    return {name: keys for name, keys in families.items() if len(keys) >= FEWEST_IN_FAMILY}
