import numpy as np
import pytest
from scipy.linalg import sqrtm

from isophone.analytics.distances.frechet import (
    common_sample_size,
    frechet_distance,
    frechet_matrix,
    speaker_disjoint_samples,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_gaussians_give_the_closed_form(rng):
    """For diagonal covariances it is |Δ mean|² + |Δ standard deviation|²."""
    a = rng.normal([0, 0, 0], [1, 2, 3], (200_000, 3))
    b = rng.normal([1, 2, 0], [2, 2, 1], (200_000, 3))
    assert frechet_distance(a, b) == pytest.approx(5 + 5, rel=0.02)


@pytest.mark.filterwarnings("ignore:Matrix is (singular|ill-conditioned)")
@pytest.mark.parametrize(("n_a", "n_b", "dimensions"), [(60, 40, 8), (20, 25, 64)])
def test_it_matches_scipys_matrix_root(rng, n_a, n_b, dimensions):
    a, b = (
        rng.normal(size=(n, dimensions)) @ rng.normal(size=(dimensions,) * 2) for n in (n_a, n_b)
    )
    cov_a, cov_b, shift = np.cov(a.T), np.cov(b.T), a.mean(axis=0) - b.mean(axis=0)
    expected = shift @ shift + np.trace(cov_a + cov_b - 2 * sqrtm(cov_a @ cov_b).real)
    assert frechet_distance(a, b) == pytest.approx(expected, rel=1e-5)


def test_few_clips_of_many_dimensions_give_a_symmetric_score_far_above_zero(rng):
    a, b = rng.normal(size=(2, 20, 256))
    assert frechet_distance(a, b) == pytest.approx(frechet_distance(b, a))
    assert frechet_distance(a, b) == pytest.approx(417, rel=0.05)
    assert 0 <= frechet_distance(a, a) < 1e-9


@pytest.mark.parametrize(("counts", "size"), [([50, 40], 25), ([50, 12, 9], 12), ([9, 3], None)])
def test_a_table_has_one_sample_size(counts, size):
    assert common_sample_size(counts, 25) == size


def test_the_floor_keeps_speakers_apart(rng):
    speakers = rng.permutation(np.repeat([0, 1], 20))
    vectors = rng.normal(size=(40, 2)) / 100 + 3 * speakers[:, None]
    first, second = speaker_disjoint_samples(speakers, 10)
    assert len(first) == len(second) == 10
    assert frechet_distance(vectors[first], vectors[second]) == pytest.approx(18, rel=0.01)
    assert speaker_disjoint_samples(np.zeros(40, int), 10) == []


@pytest.mark.parametrize("shape", [(10, 40), (40, 10)])
def test_a_matrix_holds_each_pairs_score(shape):
    samples = np.random.default_rng(0).normal(size=(5, *shape)).astype(np.float32)
    expected = [[frechet_distance(a, b) for a in samples] for b in samples]
    np.testing.assert_allclose(frechet_matrix(list(samples)), expected, atol=1e-6)
