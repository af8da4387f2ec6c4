"""How speech distance goes with geography and vocabulary: Table 1, Figs 3 and 4 of Törö et al."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, Floats, Mask, cosine_distances
from isophone.analytics.relationships.controls import correlation, without
from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.relationships.regression import Design, naive_p, pearson, transformed
from isophone.analytics.spaces.components import on_principal_axes
from isophone.warehouse.distances.matrices import (
    languages_of,
    pairs_by_encoder,
    speech_matrices,
)
from isophone.warehouse.settings import Settings
from isophone.warehouse.study.groups import BY_KINSHIP, OVERALL, families_among, group_members
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of

# The paper lists "families with more than 5 languages".
FEWEST_IN_FAMILY = 6
FEWEST_PAIRS = 3
# Three languages have six orders, which no test can tell from chance.
FEWEST_TO_SHUFFLE = 4

TERMS = ("geography", "lexicon", "interaction")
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


def _known(*measures: Floats) -> list[Floats]:
    """The values of the pairs that have all of these measures."""
    return [measure[_are_known(*measures)] for measure in measures]


def correlations_table(pairs: Relation, facts: Relation, settings: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language_group varchar, n_languages integer, n_pairs integer, "
        f"{CORRELATIONS}, geo_lex double",
        (
            {**key, **chosen.counts, **_correlations(*chosen.measures())}
            for key, chosen in _groups(pairs, rows_of(facts), settings_of(settings))
        ),
    )


def _correlations(speech: Floats, geo: Floats, lex: Floats) -> Row:
    return _correlating(geo, lex)(speech) | {"geo_lex": pearson(*_known(geo, lex))}


def _correlating(geo: Floats, lex: Floats) -> Callable[[Floats], Row]:
    """For any speech distances of these pairs."""
    has_geo, has_lex, has_both = _are_known(geo), _are_known(lex), _are_known(geo, lex)
    geo, lex, design = geo[has_geo], lex[has_lex], Design(*_known(geo, lex))

    def correlations(speech: Floats) -> Row:
        regression = design.fit(speech[has_both])
        return {
            "emb_geo": pearson(speech[has_geo], geo),
            "emb_lex": pearson(speech[has_lex], lex),
            "emb_geo_lex": regression.combined_r if regression else None,
        }

    return correlations


def _groups(pairs: Relation, facts: list[Row], settings: Settings) -> Iterator[tuple[Row, Pairs]]:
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


def mantel_table(pairs: Relation, facts: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, language_group varchar, comparison varchar, mantel_p double, r double, "
        "r_low double, r_high double, naive_p double, n_languages integer, n_pairs integer, "
        "n_permutations integer",
        (
            {**key, **row, "n_permutations": recipe.n_permutations}
            for key, chosen in _groups(pairs, rows_of(facts), recipe)
            # Shuffling languages does not keep a pair related, so these sets have no such test.
            if key["language_group"] not in BY_KINSHIP
            for row in _mantel_tests(chosen, recipe)
        ),
    )


def _mantel_tests(pairs: Pairs, settings: Settings) -> Iterator[Row]:
    speech, geo, lex = pairs.measures()
    for comparison, measures in {
        "emb_geo": (speech, geo),
        "emb_lex": (speech, lex),
        "geo_lex": (lex, geo),
        "emb_geo_given_lex": (speech, geo, lex),
        "emb_lex_given_geo": (speech, lex, geo),
    }.items():
        own = pairs.having(*measures)
        freedom = len(own) - len(measures)
        if freedom <= 0 or len(own.languages) < FEWEST_TO_SHUFFLE:
            continue
        if result := own.test(settings).run(*_known(*measures)):
            r, p = result
            t = r * np.sqrt(freedom / max(1 - r**2, 1e-300))
            values = np.column_stack(_known(*measures))
            x, y = without(values[:, :2], values[:, 2:]).T
            _, low, high = correlation(x, y, own.sides[0], own.sides[1])
            found = {
                "mantel_p": p,
                "r": r,
                "r_low": low,
                "r_high": high,
                "naive_p": naive_p(t, freedom),
            }
            yield {"comparison": comparison, **found, **own.counts}


def regression_table(pairs: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    return from_rows(
        "encoder varchar, term varchar, permutation_p double, model_permutation_p double, "
        "coefficient double, standard_error double, t_value double, naive_p double, "
        "adjusted_r_squared double, n_languages integer, n_pairs integer, n_permutations integer",
        (
            {"encoder": encoder, **row, "n_permutations": recipe.n_permutations}
            for encoder, rows in pairs_by_encoder(pairs)
            for row in _regression_terms(Pairs(rows), recipe)
        ),
    )


def _regression_terms(pairs: Pairs, settings: Settings) -> Iterator[Row]:
    pairs = pairs.having(*pairs.references)
    speech, geo, lex = pairs.measures()
    regression = Design(geo, lex).fit(speech)
    if regression is None:
        return
    test = pairs.test(settings)

    def permutation_p(tested: Floats, *controls: Floats) -> float | None:
        result = test.run(speech, tested, *controls)
        return result[1] if result else None

    predictors = [geo, lex, geo * lex]
    model_p = permutation_p(np.column_stack(predictors))
    p_values = {
        term: permutation_p(predictors[index], *predictors[:index], *predictors[index + 1 :])
        for index, term in enumerate(TERMS)
    }
    for term, coefficient, error in zip(
        ("intercept", *TERMS), regression.coefficients, regression.standard_errors, strict=True
    ):
        yield {
            "term": term,
            "permutation_p": p_values.get(term),
            "model_permutation_p": model_p,
            "coefficient": coefficient,
            "standard_error": error,
            "t_value": coefficient / error,
            "naive_p": naive_p(coefficient / error, regression.freedom),
            "adjusted_r_squared": regression.adjusted_r_squared,
            **pairs.counts,
        }


def dimensions_table(pairs: Relation, coordinates: Relation, corrected: Relation) -> pa.Table:
    """`coordinates` is `language_coordinates`, and `corrected` is `int_estimates`."""
    matrices = speech_matrices(corrected.select("*, corrected as lda_cosine"), FEWEST_PAIRS)
    points = {
        (row["encoder"], row["language"]): row["discriminants"] for row in rows_of(coordinates)
    }

    def rows(encoder: str, chosen: Pairs) -> Iterator[Row]:
        raw, geo, lex = transformed(chosen.column("raw_cosine"), *chosen.references)
        correlations = _correlating(geo, lex)
        yield {"measure": "raw_cosine", **correlations(raw)}
        centroids = np.array([points[encoder, language] for language in chosen.languages])
        sizes = range(2, centroids.shape[1] + 1)
        if matrix := matrices.get(encoder):
            kept = np.array([matrix.languages.index(language) for language in chosen.languages])
            steps = on_principal_axes(matrix.distances, *kept[chosen.sides])
        else:
            squares = (cosine_distances(centroids[:, :n], centroids[:, :n]) for n in sizes)
            steps = (square[tuple(chosen.sides)] for square in squares)
        for n, distances in zip(sizes, steps, strict=False):
            yield {"measure": "lda_cosine", "n_dimensions": n, **correlations(np.exp(distances))}

    return from_rows(
        f"encoder varchar, measure varchar, n_dimensions integer, {CORRELATIONS}",
        (
            {"encoder": encoder, **row}
            for encoder, own in pairs_by_encoder(pairs)
            if len(own) >= FEWEST_PAIRS
            for row in rows(encoder, Pairs(own))
        ),
    )
