"""Each measure's relation to speech distance, alone and given what else could account for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, Floats, Mask
from isophone.analytics.relationships.ancestry import Classification
from isophone.analytics.relationships.contrasts import AncestryTest
from isophone.analytics.relationships.controls import correlation, without
from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.relationships.regression import transformed
from isophone.warehouse.comparisons import classification_of
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, rows_of, square_of, where

TREE, REFERENCES = "glottolog_tree", ("geographic_km", "lexical_ldnd")
# Each control, and the measure that it stands for.
CONTROLS = {
    "ancestry": TREE,
    "geography": "geographic_km",
    "vocabulary": "lexical_ldnd",
    "training": "training",
    "recording": "recording",
}
FEWEST_LANGUAGES = 8
FEWEST_SPARE_PAIRS = 8  # beyond the terms that are fitted
# A measure joins the others only if it leaves this share of the pairs to work on.
LEAST_COVERAGE = 0.5


@dataclass
class Measures:
    """One encoder's speech distances and the other measures, with a row for each pair."""

    first: Codes
    second: Codes
    speech: Floats
    others: dict[str, Floats]  # NaN where unknown
    n_untrained: Floats  # of the pair's two languages
    tree: Classification
    _tests: dict[bytes, AncestryTest] = field(default_factory=dict)

    def having(self, *names: str) -> Mask:
        return ~np.isnan(sum((self.others[name] for name in names), self.speech))

    def with_enough_pairs(self, names: list[str], beside: list[str]) -> list[str]:
        """As many of these as leave most of the pairs of `beside`, the best covered first."""
        chosen, least = list[str](), LEAST_COVERAGE * self.having(*beside).sum()
        for name in sorted(names, key=lambda name: -self.having(name).sum()):
            if self.having(name, *chosen, *beside).sum() >= least:
                chosen.append(name)
        return [name for name in names if name in chosen]

    def size(self, rows: Mask) -> Row:
        n_languages = len(np.union1d(self.first[rows], self.second[rows]))
        return {"n_languages": n_languages, "n_pairs": int(rows.sum())}

    def terms(self, names: list[str], rows: Mask) -> Floats:
        """The columns that hold these measures constant."""
        columns = [self.others[name] for name in names]
        if "geographic_km" in names:
            columns.append(self.others["geographic_km"] ** 2)
        if "training" in names:
            columns.append(self.n_untrained)
        return np.column_stack([np.empty((rows.sum(), 0)), *(column[rows] for column in columns)])

    def test(self, rows: Mask) -> AncestryTest:
        """Most measures cover the same pairs, so the last test is kept."""
        key = np.packbits(rows).tobytes()
        if key not in self._tests:
            self._tests = {key: AncestryTest(self.tree, self.first[rows], self.second[rows])}
        return self._tests[key]


def measures_by_encoder(
    speech: Relation, comparable: Relation, pairs: Relation, facts: Relation, samples: Relation
) -> Iterator[tuple[str, Measures]]:
    names = sorted(
        {name for (name,) in pairs.select("measure").distinct().fetchall()} - {*REFERENCES}
    )
    for (encoder,) in sorted(speech.select("encoder").distinct().fetchall()):
        analysed = where(samples, encoder=encoder).filter("is_analysed")
        languages = rows_of(analysed.join(facts, "language").order("language"))
        keys = [row["language"] for row in languages]
        first, second = np.triu_indices(len(keys), 1)

        def column(rows: Relation, name: str, keys: list[str] = keys) -> Floats:
            table = rows.select(f"language_a, language_b, {name}").to_arrow_table()
            return square_of(table, name, keys)[np.triu_indices(len(keys), 1)]

        others = {name: column(where(pairs, measure=name), "distance") for name in names}
        # These three are as in `mantel_tests`, so that a correlation has one value.
        distances, others["geographic_km"], others["lexical_ldnd"] = transformed(
            column(where(speech, encoder=encoder), "lda_cosine"),
            *(column(where(comparable, encoder=encoder), name) for name in REFERENCES),
        )
        untrained = 1 - np.array([row["is_trained"] for row in languages], float)
        others["training"] = 1 - untrained[first] * untrained[second]
        varying = {
            name: own for name, own in sorted(others.items()) if len(np.unique(own[own >= 0])) > 1
        }
        n_untrained, tree = untrained[first] + untrained[second], classification_of(languages)
        yield encoder, Measures(first, second, distances, varying, n_untrained, tree)


def controlled(
    measures: Measures, name: str, controls: list[str], settings: Settings
) -> Row | None:
    """None if there are too few languages, or the controls leave nothing of either distance."""
    # A language of unknown descent counts as unrelated, and so keeps its pairs.
    others = [control for control in controls if control != TREE]
    rows = measures.having(name, *others)
    if (size := measures.size(rows))["n_languages"] < FEWEST_LANGUAGES:
        return None
    pair = np.column_stack([measures.speech[rows], measures.others[name][rows]])
    terms, test = measures.terms(others, rows), measures.test(rows)
    if test.freedom - terms.shape[1] < FEWEST_SPARE_PAIRS:
        return None
    left = (
        without(*map(test.residuals, (pair, terms))) if TREE in controls else without(pair, terms)
    )
    if (left.std(axis=0) <= 1e-6 * np.abs(pair).max(axis=0)).any():
        return None
    first, second = measures.first[rows], measures.second[rows]
    found, draws = (
        correlation(left[:, 0], left[:, 1], first, second),
        (settings.n_permutations, settings.seed),
    )
    if name == TREE:
        # Here ancestry is what is tested, so the languages are shuffled freely.
        sides = np.unique([first, second], return_inverse=True)[1].reshape(2, -1)
        _, p = PairTest.of(sides[0], sides[1], *draws).run(*pair.T, *terms.T) or (0, 1.0)
    else:
        p = test.p_value(pair, terms, found.r, *draws)
    return found._asdict() | {"permutation_p": p} | size
