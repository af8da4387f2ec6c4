from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from skbio.stats.distance import mantel
from sklearn.decomposition import PCA

from isophone.analytics.distances.stability import (
    common_pool,
    consensus_plan,
    profile_correlations,
    stability_plan,
)
from isophone.analytics.relationships.permutation import PairTest
from isophone.analytics.spaces.cohesion import two_clusters
from isophone.analytics.spaces.components import on_principal_axes, principal_components
from isophone.analytics.trees.clustering import (
    clade_shares,
    greedy_consensus,
    merges_of,
    sister_groups,
    upgma,
)
from isophone.analytics.trees.triplets import triplet_agreement


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def line(*places):
    return squareform(pdist(np.array(places, float)[:, None]))


def test_mantel_matches_scikit_bio(rng):
    points = rng.normal(size=(12, 2))
    x, y = pdist(points), pdist(points + 1.5 * rng.normal(size=(12, 2)))
    r, p = PairTest.of(*np.triu_indices(12, 1), 19_999, 0).run(x, y)
    expected = mantel(squareform(x), squareform(y), permutations=19_999, seed=1)
    assert r == pytest.approx(expected[0])
    assert 0.01 < p < 0.9
    assert p == pytest.approx(expected[1], abs=0.015)


def test_a_partial_test_is_freedman_and_lanes_over_every_order(rng):
    y, x, z = (pdist(rng.normal(size=(5, 2))) for _ in range(3))
    orders = np.array(list(permutations(range(5))))

    def residuals(values):
        return values - np.polyval(np.polyfit(z, values, 1), z)

    def partial_r(order):
        shuffled = squareform(squareform(residuals(y))[np.ix_(order, order)])
        return np.corrcoef(residuals(shuffled), residuals(x))[0, 1]

    values = np.array([partial_r(order) for order in orders])
    result = PairTest(*np.triu_indices(5, 1), orders[1:]).run(y, x, z)
    assert result == pytest.approx((values[0], np.mean(abs(values) >= abs(values[0]))))


def test_p_values_hold_their_level_with_pairs_missing(rng):
    kept = rng.random(105) > 0.1
    test = PairTest.of(*np.array(np.triu_indices(15, 1))[:, kept], 99, 0)
    p_values = []
    for _ in range(400):
        own, x, z = (pdist(rng.normal(size=(15, 2)))[kept] for _ in range(3))
        p_values.append([test.run(own, x)[1], test.run(own + z, x + z, z)[1]])
    assert np.mean(np.array(p_values) <= 0.1, axis=0) == pytest.approx([0.1, 0.1], abs=0.045)


def test_a_constant_matrix_has_no_test(rng):
    assert PairTest.of(*np.triu_indices(4, 1), 19, 0).run(rng.random(6), np.full(6, 0.3)) is None


def test_principal_axes_match_scikit_learn_and_stop_at_the_rank(rng):
    vectors = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 8)) + 5
    scores, shares = principal_components(vectors, 5)
    expected = PCA(3).fit(vectors)
    assert shares == pytest.approx(expected.explained_variance_ratio_)
    assert abs(scores) == pytest.approx(abs(expected.transform(vectors)))


def test_all_principal_axes_give_the_distances_back(rng):
    distances = squareform(pdist(rng.normal(size=(6, 5)), "cosine"))
    steps = list(map(squareform, on_principal_axes(distances, *np.triu_indices(6, 1))))
    assert steps[-2] == pytest.approx(distances, abs=1e-6)
    assert abs(steps[0] - distances).max() > 0.1


def test_consensus_keeps_the_commonest_groups_that_fit():
    matrices = [line(0, 1, 3, 9), line(0, 1, 7, 9), line(0, 2, 3, 9)]
    shares = clade_shares([upgma(matrix) for matrix in matrices])
    tree = greedy_consensus(shares, np.mean(matrices, axis=0))
    found = {tuple(sorted(clade)): shares[clade] for clade in tree.clades()}
    assert found == pytest.approx({(0, 1): 2 / 3, (0, 1, 2): 2 / 3, (0, 1, 2, 3): 1})
    assert tree.height == pytest.approx(9 - (4 + 13) / 9)


def test_sisters_are_found_after_pruning():
    merges = merges_of(line(0, 1, 3, 9))
    assert sister_groups(merges, range(4)) == {0: (1,), 1: (0,), 2: (0, 1), 3: (2, 0, 1)}
    assert sister_groups(merges, range(4), without=1) == {0: (2,), 2: (0,), 3: (2, 0)}


def test_agreement_counts_the_triplets_that_the_reference_resolves():
    tree = [["r", "abc", "ab"], ["r", "abc", "ab"], ["r", "abc"], ["r", "de"], ["r", "de"]]
    same = triplet_agreement(tree, tree, 999, 0)
    assert (same.agreement, same.n_triplets) == (1, 10)
    assert same.permutation_p == pytest.approx(4 / 120, abs=0.015)
    assert same.chance_agreement == pytest.approx(1 / 3, abs=0.02)
    other = triplet_agreement(tree, [["x"], ["b"], ["x"], ["d"], ["e"]], 19, 0)
    assert (other.agreement, other.n_triplets) == (pytest.approx(2 / 3), 3)
    assert triplet_agreement(tree, [[name] for name in "abcde"], 19, 0) is None


def test_with_the_papers_clips_the_samples_are_the_papers(data):
    table = (data / "paper" / "languages.csv").read_text(encoding="utf-8").splitlines()[1:]
    counts = np.array([int(row.split(",")[4]) for row in table])
    pool = common_pool(counts, 4)
    assert (pool, (counts >= pool).sum()) == (1000, 70)
    assert consensus_plan(pool) == {50: 20}
    assert stability_plan(pool)[10] == stability_plan(pool)[100] == 10


def test_samples_shrink_with_the_clips():
    assert common_pool(np.array([1000, 20, 20, 20, 20, 9]), 4) == 20
    assert common_pool(np.array([50, 50, 50]), 4) == 0
    assert (stability_plan(20), consensus_plan(20)) == ({5: 4, 10: 2}, {5: 4})
    assert (stability_plan(9), consensus_plan(14)) == ({}, {})


def test_profiles_are_correlated_without_the_zero_to_itself(rng):
    matrices = [squareform(rng.random(15)) for _ in range(4)]
    rows = [np.delete(matrix[2], 2) for matrix in matrices]
    expected = np.mean([np.corrcoef(a, b)[0, 1] for a, b in combinations(rows, 2)])
    assert profile_correlations(matrices)[2] == pytest.approx(expected)


@pytest.mark.parametrize(("n", "dimensions"), [(10, 4), (12, 200), (60, 20)])
def test_one_cloud_is_seldom_taken_for_two(rng, n, dimensions):
    clouds = rng.normal(size=(200, n, dimensions)) * np.r_[3, np.ones(dimensions - 1)]
    assert sum(two_clusters(cloud) is not None for cloud in clouds) <= 4
    clouds[0, : n // 2, 1] += 60
    assert two_clusters(clouds[0]).smaller_share == 0.5


@pytest.mark.parametrize("left_out", range(7))
def test_merges_without_a_row_are_those_of_the_smaller_matrix(left_out):
    distances = line(*np.random.default_rng(0).random(7))
    smaller = np.delete(np.delete(distances, left_out, axis=0), left_out, axis=1)
    assert merges_of(distances, without=left_out) == merges_of(smaller)


def test_points_that_are_all_equally_far_apart_have_a_main_axis_and_no_clusters():
    """Plain LDA leaves a language's clips so when there are fewer than the dimensions."""
    for seed in range(40):
        corners = np.linalg.qr(np.random.default_rng(seed).normal(size=(768, 45)))[0].T
        assert two_clusters(corners.astype(np.float32)) is None
