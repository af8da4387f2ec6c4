"""The marts of the 54 atlas languages, against other libraries."""

import duckdb
import numpy as np
import pytest
import statsmodels.api as sm
from queries import column, rows, value
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from skbio.stats.distance import mantel

PAIRS = "from language_distances where language_a < language_b order by language_a, language_b"


@pytest.fixture(scope="module")
def names(atlas_db):
    return column(atlas_db, "select language from languages order by 1")


@pytest.fixture(scope="module")
def measures(atlas_db):
    return np.array(rows(atlas_db, f"select lda_cosine, geographic_km, lexical_ldnd {PAIRS}")).T


def test_the_regression_and_its_residuals_match_statsmodels(atlas_db, measures):
    speech, geo, lex = np.exp(measures[0]), np.sqrt(measures[1]), np.exp(measures[2])
    fit = sm.OLS(speech, sm.add_constant(np.column_stack([geo, lex, geo * lex]))).fit()
    query = "select coefficient, t_value, naive_p, adjusted_r_squared from regression_terms"
    expected = np.column_stack([fit.params, fit.tvalues, fit.pvalues, [fit.rsquared_adj] * 4])
    assert np.array(rows(atlas_db, query)) == pytest.approx(expected)
    query = "select residual from regression_residuals order by language_a, language_b"
    residuals = measures[0] - np.log(fit.fittedvalues)
    assert column(atlas_db, query) == pytest.approx(residuals)
    query = "select residual from regression_residuals where rank = 1"
    assert value(atlas_db, query) == pytest.approx(residuals.min())


def test_a_familys_mantel_test_matches_scikit_bio(atlas_db, names, measures):
    italic = column(atlas_db, "select subfamily = 'Italic' from languages order by language")
    speech, lex = (squareform(np.exp(measures[n]))[np.ix_(italic, italic)] for n in (0, 2))
    r, p, _ = mantel(speech, lex, permutations=9999, seed=0)
    query = "select r, mantel_p from mantel_tests where language_group = ? and comparison = ?"
    assert rows(atlas_db, query, "Italic", "emb_lex") == [
        (pytest.approx(r), pytest.approx(p, abs=0.025))
    ]


@pytest.mark.parametrize(
    ("table", "first"),
    [
        ("mantel_tests", "mantel_p"),
        ("regression_terms", "permutation_p"),
        ("tree_agreement", "permutation_p"),
        ("encoder_agreement", "mantel_p"),
    ],
)
def test_the_permutation_p_value_is_the_first_number(atlas_db, table, first):
    columns = rows(atlas_db, f"describe {table}")
    assert next(name for name, kind, *_ in columns if kind != "VARCHAR") == first


def test_correlations_by_dimension_end_at_the_overall_ones(atlas_db, measures):
    select = "select emb_geo, emb_lex, emb_geo_lex from"
    (overall,) = rows(atlas_db, f"{select} distance_correlations where language_group = 'Overall'")
    baseline, two, *_, whole = rows(
        atlas_db, f"{select} dimension_correlations order by n_dimensions nulls first"
    )
    # The corrected matrix has one more axis than the space, of almost no length.
    assert whole == pytest.approx(overall, abs=1e-4)
    axes, variances, _ = np.linalg.svd(1 - squareform(measures[0]))
    plane = axes[:, :2] * np.sqrt(variances[:2])
    raw = column(atlas_db, f"select raw_cosine {PAIRS}")
    for found, speech in ((two, pdist(plane, "cosine")), (baseline, raw)):
        assert found[0] == pytest.approx(np.corrcoef(np.exp(speech), np.sqrt(measures[1]))[0, 1])


def test_neighbour_profiles_and_closest_pairs(atlas_db, measures):
    query = "select mean_distance from neighbor_profiles where n_neighbors = 4 order by language"
    nearest = np.sort(squareform(measures[0]))[:, 1:5]
    assert column(atlas_db, query) == pytest.approx(nearest.mean(axis=1))
    closest = column(atlas_db, "select lda_cosine from closest_pairs order by rank")
    assert closest == sorted(measures[0][measures[0] <= np.percentile(measures[0], 5)])


def test_paths_in_the_overall_tree_are_scipys_cophenetic_distances(atlas_db, names, measures):
    query = "select members, branch_length from tree_nodes where tree = 'overall' and node > 0"
    paths = sum(
        length * pdist(np.isin(names, members)[:, None], "hamming")
        for members, length in rows(atlas_db, query)
    )
    assert paths == pytest.approx(cophenet(linkage(measures[0], "average")))


def test_families_of_five_have_trees_and_every_branch_has_support(atlas_db):
    large = """
        select name, count(*) from (
            select distinct language, unnest([family, subfamily]) as name from languages
        ) group by all having count(*) >= 5 order by all
    """
    query = "select tree, n_languages from trees where kind = 'family' order by all"
    assert rows(atlas_db, query) == rows(atlas_db, large)
    branches = "from tree_nodes where node > 0 and n_leaves > 1"
    assert value(atlas_db, f"select count(*) - count(support) {branches}") == 0
    finnic = column(atlas_db, f"select support {branches} and list_sort(members) = ['ekk', 'fin']")
    assert len(finnic) == 2
    assert min(finnic) > 0.7
    assert value(atlas_db, f"select min(support) {branches} and tree = 'overall'") < 0.5


@pytest.mark.parametrize(
    ("name", "cut", "criterion"),
    [
        ("k", 1, "maxclust"),
        ("k", 6, "maxclust"),
        ("k", 99, "maxclust"),
        ("height", 0.9, "distance"),
    ],
)
def test_flat_clusters_match_scipy(atlas_db, measures, name, cut, criterion):
    query = f"select cluster from language_clusters({name} := {cut}) order by language"
    found = column(atlas_db, query)
    expected = fcluster(linkage(measures[0], "average"), cut, criterion)
    assert (np.equal.outer(found, found) == np.equal.outer(expected, expected)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("", "either k"), ("k := 2, height := 1", "either k"), ("k := 2, tree := 'x'", "No tree x")],
)
def test_a_bad_cut_is_explained(atlas_db, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        rows(atlas_db, f"from language_clusters({arguments})")


def test_the_tree_agrees_with_glottolog_beyond_chance(atlas_db):
    query = "select permutation_p, agreement - chance_agreement from tree_agreement where tree = ?"
    ((p, gain),) = rows(atlas_db, query, "Indo-European")
    assert p == 0.001
    assert gain > 0.3


def test_the_networks_splits_give_its_fit(atlas_db, names, measures):
    fitted = sum(
        weight * pdist(np.isin(names, members)[:, None], "hamming")
        for members, weight in rows(atlas_db, "select members, weight from network_splits")
    )
    fit = 1 - ((fitted - measures[0]) ** 2).sum() / (measures[0] ** 2).sum()
    assert rows(atlas_db, "select fit, is_tree from networks") == [(pytest.approx(fit), False)]
    assert fit > 0.98


def test_larger_samples_are_more_stable(atlas_db):
    query = "select avg(correlation) from sample_size_stability group by sample_size"
    means = column(atlas_db, f"{query} order by sample_size")
    assert len(means) == 4
    assert means == sorted(means)


def test_a_language_changes_place_only_in_the_company_that_is_left(atlas_db):
    changes = rows(atlas_db, "select * exclude (encoder) from leave_one_out")
    assert 0 < len(changes) < 200
    for left_out, language, before, after, overlap in changes:
        assert {left_out, language}.isdisjoint(before + after)
        assert overlap == len(set(before) & set(after)) / len(set(before + after)) < 0.5


def test_every_pair_has_an_interval(atlas_db):
    query = "select count(*) from language_distances where lda_cosine_low < lda_cosine_high"
    assert value(atlas_db, query) == 54 * 53
    query = (
        "select lda_cosine_low, lda_cosine, lda_cosine_high from nearest_languages('fin', k := 1)"
    )
    ((low, distance, high),) = rows(atlas_db, query)
    assert 0 < low < distance <= high < 0.5
