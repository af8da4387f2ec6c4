"""How speech distance goes with geography and vocabulary: Table 1, Figs 3 and 4 of Törö et al."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, Floats, Mask, cosine_distances, encode
from isophone.analytics.relationships.controls import correlation, without
from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.relationships.regression import naive_p, pearson, regress, transformed
from isophone.analytics.spaces.components import on_principal_axes
from isophone.warehouse.distances.matrices import (
    column,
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

    rows: list[Row]

    @cached_property
    def languages(self) -> list[str]:
        return languages_of(self.rows)

    @cached_property
    def sides(self) -> Codes:
        """Each pair's two indices into `languages`, as two rows."""
        names = [row[side] for side in ("language_a", "language_b") for row in self.rows]
        return encode(names).reshape(2, -1)

    @property
    def counts(self) -> Row:
        return {"n_languages": len(self.languages), "n_pairs": len(self.rows)}

    @cached_property
    def references(self) -> tuple[Floats, Floats]:
        return column(self.rows, "geographic_km"), column(self.rows, "lexical_ldnd")

    def measures(self, speech: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Speech, geography and lexicon, transformed. Speech is `lda_cosine` unless given."""
        speech = column(self.rows, "lda_cosine") if speech is None else speech
        return transformed(speech, *self.references)

    def having(self, *measures: Floats) -> "Pairs":
        return Pairs(list(compress(self.rows, _are_known(*measures))))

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
    regression = regress(*_known(speech, geo, lex))
    return {
        "emb_geo": pearson(*_known(speech, geo)),
        "emb_lex": pearson(*_known(speech, lex)),
        "emb_geo_lex": regression.combined_r if regression else None,
        "geo_lex": pearson(*_known(geo, lex)),
    }


def _groups(pairs: Relation, facts: list[Row], settings: Settings) -> Iterator[tuple[Row, Pairs]]:
    own = group_members(settings, facts)
    for encoder, rows in pairs_by_encoder(pairs).items():
        groups = {
            name: [row for row in rows if {row["language_a"], row["language_b"]} <= members]
            for name, members in sorted((_large_families(rows, facts, settings.unit) | own).items())
        }
        for name, is_related in BY_KINSHIP.items():
            groups[name] = [row for row in rows if row["same_family"] is is_related]
        for name, chosen in {**groups, OVERALL: rows}.items():
            if len(chosen) >= FEWEST_PAIRS:
                yield {"encoder": encoder, "language_group": name}, Pairs(chosen)


def _large_families(pairs: list[Row], facts: list[Row], unit: str) -> dict[str, set[str]]:
    families = families_among(languages_of(pairs), facts)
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
        freedom = len(own.rows) - len(measures)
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
            for encoder, rows in pairs_by_encoder(pairs).items()
            for row in _regression_terms(Pairs(rows), recipe)
        ),
    )


def _regression_terms(pairs: Pairs, settings: Settings) -> Iterator[Row]:
    pairs = pairs.having(*pairs.references)
    speech, geo, lex = pairs.measures()
    regression = regress(speech, geo, lex)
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
        raw = column(chosen.rows, "raw_cosine")
        yield {"measure": "raw_cosine", **_correlations(*chosen.measures(raw))}
        centroids = np.array([points[encoder, language] for language in chosen.languages])
        sizes = range(2, centroids.shape[1] + 1)
        if matrix := matrices.get(encoder):
            kept = [matrix.languages.index(language) for language in chosen.languages]
            steps = (d[np.ix_(kept, kept)] for d in on_principal_axes(matrix.distances))
        else:
            steps = (cosine_distances(centroids[:, :n], centroids[:, :n]) for n in sizes)
        for n, distances in zip(sizes, steps, strict=False):
            correlations = _correlations(*chosen.measures(distances[tuple(chosen.sides)]))
            yield {"measure": "lda_cosine", "n_dimensions": n, **correlations}

    return from_rows(
        f"encoder varchar, measure varchar, n_dimensions integer, {CORRELATIONS}",
        (
            {"encoder": encoder, **row}
            for encoder, own in pairs_by_encoder(pairs).items()
            if len(own) >= FEWEST_PAIRS
            for row in rows(encoder, Pairs(own))
        ),
    )
