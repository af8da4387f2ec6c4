import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from isophone.analytics.spaces.selection import folds_of, lowest_share, silhouettes


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_silhouettes_match_scikit_learn(metric, monkeypatch):
    monkeypatch.setattr("isophone.analytics.spaces.selection.TILE", 64)
    rng = np.random.default_rng(0)
    codes = np.r_[rng.integers(4, size=200), 4]
    vectors = (100 + rng.normal(size=(5, 12))[codes] + rng.normal(size=(201, 12))).astype("f4")
    expected = silhouette_samples(vectors.astype(float), codes, metric=metric)
    np.testing.assert_allclose(silhouettes(vectors, codes, metric), expected, atol=1e-5)


def test_the_lowest_tenth_is_taken_within_each_language():
    codes = np.repeat([0, 1, 2], [20, 10, 9])
    assert np.flatnonzero(lowest_share(np.arange(39.0), codes, 0.1)).tolist() == [0, 1, 20]


def test_one_language_alone_has_no_outliers():
    codes = np.zeros(20, int)
    scores = silhouettes(np.random.default_rng(0).normal(size=(20, 3)), codes, "cosine")
    assert not lowest_share(scores, codes, 0.1).any()


def test_a_speaker_keeps_to_one_fold_unless_they_are_their_languages_only_one():
    codes, speakers = np.repeat([0, 1], 6), np.array([5, 9, 5, -1, -1, 9, 3, 3, 3, 3, 3, 3])
    assert folds_of(codes, speakers, 8).tolist() == [0, 1, 0, 2, 3, 1, 4, 5, 6, 7, 0, 1]
