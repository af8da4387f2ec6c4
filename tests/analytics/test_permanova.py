import numpy as np
import pytest
from scipy.spatial.distance import pdist
from skbio.stats import distance

from isophone.analytics.spaces.permanova import permanova, precisions


@pytest.mark.parametrize("shift", [0.1, 0.25])
def test_with_equal_weights_it_is_that_of_scikit_bio(shift):
    groups = np.repeat([0, 1, 2], [4, 9, 17])
    points = np.random.default_rng(0).normal(size=(30, 20)) + shift * groups[:, None]
    theirs = distance.permanova(
        distance.DistanceMatrix(pdist(points)), groups, permutations=4999, seed=0
    )
    effect, p = permanova(points, groups, np.ones(30), 4999, 1)
    assert 1 + 29 / 2 * effect / (1 - effect) == pytest.approx(theirs["test statistic"])
    assert p == pytest.approx(theirs["p-value"], abs=0.025)
    weighted = permanova(points, groups, precisions(points), 4999, 1)
    assert weighted == pytest.approx((effect, p), abs=0.15)


def test_a_small_group_of_noisy_speakers_does_not_pass_for_different():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], [5, 25])
    studies = rng.normal(size=(300, 30, 100)) * np.where(groups, 1, 2.5)[:, None]
    weighted, plain = (
        np.array([permanova(points, groups, weigh(points), 99, 0) for points in studies])
        for weigh in (precisions, lambda points: np.ones(30))
    )
    assert (plain[:, 1] <= 0.05).mean() > 0.9
    assert (weighted[:, 1] <= 0.05).mean() < 0.08
    assert weighted[:, 0].mean() == pytest.approx(0, abs=0.003)
