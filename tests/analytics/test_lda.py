import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from isophone.analytics.arrays import group_means
from isophone.analytics.spaces.lda import Fit, Method, discriminants


def clouds(sizes, dimensions, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(codes), dimensions)) * rng.uniform(0.2, 3, dimensions)
    return 5 + rng.normal(size=(len(sizes), dimensions))[codes] + noise, codes


def distances(vectors, codes, **options):
    means = group_means(vectors, codes)
    points = Fit(vectors, codes, Method(**options)).space.transform(means)
    return cdist(points, points, "cosine")


def between_shares(vectors, codes):
    points = Fit(vectors, codes, Method()).space.transform(group_means(vectors, codes))
    return discriminants(points, np.bincount(codes))[1]


@pytest.mark.parametrize("dimensions", [3, 12, 256])
def test_plain_lda_matches_scikit_learn_even_with_fewer_clips_than_dimensions(dimensions):
    vectors, codes = clouds([10, 25, 12, 30, 15], dimensions)
    peer = LinearDiscriminantAnalysis().fit(vectors, codes)
    centroids = group_means(peer.transform(vectors), codes)
    np.testing.assert_allclose(
        distances(vectors, codes), cdist(centroids, centroids, "cosine"), atol=1e-6
    )
    np.testing.assert_allclose(
        between_shares(vectors, codes), peer.explained_variance_ratio_, atol=1e-6
    )


def test_shrunk_lda_is_a_cosine_under_the_shrunk_covariance():
    vectors, codes = clouds([10, 25, 12, 30], 40)
    means = group_means(vectors, codes)
    within = np.cov((vectors - means[codes]).T)
    centred = means - means.mean(axis=0)
    gram = centred @ np.linalg.solve((within + np.diag(np.diag(within))) / 2, centred.T)
    expected = 1 - gram / np.sqrt(np.outer(np.diag(gram), np.diag(gram)))
    found = distances(vectors, codes, shrinkage=0.5, balanced=True)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_collinear_languages_have_one_discriminant():
    vectors, codes = clouds([20, 20, 20], 6)
    on_a_line = vectors - group_means(vectors, codes)[codes] + codes[:, None]
    assert len(between_shares(on_a_line, codes)) == 1


def test_a_constant_dimension_changes_nothing():
    vectors, codes = clouds([20, 20, 20], 6)
    padded = np.column_stack([vectors, np.full(60, 0.1)])
    np.testing.assert_allclose(distances(padded, codes), distances(vectors, codes), atol=1e-9)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.integers(3, 15), min_size=3, max_size=7), st.integers(2, 40), st.integers(0, 99))
def test_distances_are_symmetric_and_ignore_order_and_labels(sizes, dimensions, seed):
    vectors, codes = clouds(sizes, dimensions, seed)
    rng = np.random.default_rng(seed)
    order, renamed = rng.permutation(len(codes)), rng.permutation(len(sizes))
    found = distances(vectors, codes, shrinkage=0.5)
    again = distances(vectors[order], renamed[codes][order], shrinkage=0.5)
    np.testing.assert_allclose(found, found.T, atol=1e-12)
    np.testing.assert_allclose(again[np.ix_(renamed, renamed)], found, atol=1e-8)


def test_nuisance_is_added_to_the_shrunk_covariance():
    rng = np.random.default_rng(0)
    codes, nuisance = np.repeat(np.arange(4), 30), rng.normal(1, 2, size=(5, 8))
    vectors = rng.normal(size=(4, 8))[codes] + rng.normal(size=(120, 8)) @ rng.normal(size=(8, 8))
    within = np.mean([np.cov(vectors[codes == code].T) for code in range(4)], axis=0)
    plain = 0.7 * within + 0.3 * np.diag(np.diag(within))
    space = Fit(vectors, codes, Method(0.3, nuisance=nuisance)).space
    expected = np.linalg.inv(plain + nuisance.T @ nuisance)
    np.testing.assert_allclose(space.axes @ space.axes.T, expected, atol=1e-10)


@pytest.mark.parametrize("method", [Method(), Method(0.5, balanced=True)], ids=["plain", "shrunk"])
@pytest.mark.parametrize("rows", [np.arange(0, 77, 3), np.arange(10)], ids=["clips", "language"])
def test_leaving_clips_out_equals_a_refit(method, rows):
    vectors, codes = clouds([10, 25, 12, 30], 8)
    kept = np.delete(np.arange(len(codes)), rows)
    refit = Fit(vectors[kept], np.unique(codes[kept], return_inverse=True)[1], method).space
    quick = Fit(vectors, codes, method).without(rows)
    np.testing.assert_allclose(quick.transform(vectors), refit.transform(vectors), atol=1e-8)


def test_cross_fitted_clips_vary_as_new_ones_do():
    vectors, codes = clouds([60] * 10, 150)
    old, new = vectors[::2], vectors[1::2]
    fit = Fit(old, codes[::2], Method(0.5))

    def spread(points):
        return ((points - group_means(points, codes[::2])[codes[::2]]) ** 2).mean()

    expected = spread(fit.space.transform(new))
    assert spread(fit.cross_fitted(np.arange(300) % 8)) == pytest.approx(expected, rel=0.05)
    assert spread(fit.space.transform(old)) < 0.85 * expected
