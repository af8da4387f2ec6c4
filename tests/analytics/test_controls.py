import ancestry_simulation as simulation
import numpy as np
import pytest
import statsmodels.api as sm
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, t

from isophone.analytics.relationships.ancestry import Classification
from isophone.analytics.relationships.contrasts import AncestryTest
from isophone.analytics.relationships.controls import correlation, variance_shares, without

TREE = Classification(["ABa", "ABb", "Ac", "ADd", "ADe", "Ff", "Fg", "Fh", "i", ""])
FIRST, SECOND = np.triu_indices(10, 1)


@pytest.fixture
def columns():
    rng = np.random.default_rng(0)
    return rng.normal(size=(45, 4)) @ rng.normal(size=(4, 4))


def test_distance_in_the_tree_is_the_share_of_the_lineages_that_differs():
    distances = TREE.distances()
    assert distances[0, [1, 2, 3, 5]] == pytest.approx([1 / 3, 3 / 5, 2 / 3, 1])
    assert np.isnan(distances[9]).all()


def test_a_partial_correlation_is_what_statsmodels_t_implies(columns):
    fit = sm.OLS(columns[:, 0], sm.add_constant(columns[:, 1:])).fit()
    repeated = np.column_stack([columns[:, 2:], 2 * columns[:, 2], np.ones(45)])
    found = correlation(*without(columns[:, :2], repeated).T, FIRST, SECOND)
    assert found.r == pytest.approx(fit.tvalues[1] / np.sqrt(fit.tvalues[1] ** 2 + fit.df_resid))


def test_the_interval_is_a_jackknife_over_languages(columns):
    x, y = columns[:, :2].T
    kept = [(n != FIRST) & (n != SECOND) for n in range(10)]
    others = np.arctanh([pearsonr(x[rows], y[rows])[0] for rows in kept])
    reach = t.ppf(0.95, 9) * np.sqrt(9 * others.var())
    expected = np.tanh(np.arctanh(pearsonr(x, y)[0]) + np.array([0, -reach, reach]))
    assert correlation(x, y, FIRST, SECOND) == pytest.approx(expected)


def test_the_shares_of_variance_are_differences_of_statsmodels_r_squared(columns):
    def r_squared(kept):
        return sm.OLS(columns[:, 0], sm.add_constant(columns[:, kept])).fit().rsquared

    alone, own, total = variance_shares(columns[:, 0], columns[:, 1:])
    assert (total, alone[0]) == pytest.approx((r_squared([1, 2, 3]), r_squared([1])))
    assert own[1] == pytest.approx(total - r_squared([1, 3]))


def test_controlling_for_ancestry_is_a_regression_on_every_branch(columns):
    branches = {lineage[:n] for lineage in TREE.lineages for n in range(1, len(lineage) + 1)}
    is_below = [[one.startswith(branch) for one in TREE.lineages] for branch in sorted(branches)]
    crossed = [pdist(np.array(side, float)[:, None]) for side in [*is_below, np.eye(10)[9]]]
    expected = sm.OLS(columns[:, 0], np.column_stack(crossed)).fit().resid
    assert AncestryTest(TREE, FIRST, SECOND).residuals(columns[:, 0]) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("case", list(simulation.CASES)[1:4])
def test_shared_ancestry_alone_is_no_finding_though_a_planted_effect_is(case):
    tree = simulation.real_tree()
    alone, given_ancestry, mantel = simulation.rates(tree, case, 0, runs=100, seed=2)
    assert max(alone, given_ancestry) <= 0.12 < 0.5 < mantel
    assert simulation.rates(tree, case, simulation.PLANTED, runs=20)[1] > 0.7


def test_unrelated_villages_with_no_structure_give_no_finding():
    villages = Classification([""] * 15)
    assert simulation.rates(villages, "equal branches, 30 numbers", 0, runs=200).max() <= 0.1
