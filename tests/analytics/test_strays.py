import numpy as np
import pytest

from isophone.analytics.arrays import cosines
from isophone.analytics.spaces.strays import find_strays

DIMENSIONS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def strays_among(rng, counts, centres, spreads=1.0):
    """Clips of the first languages, judged among the references that follow them."""
    spoken = np.repeat(np.arange(len(counts)), counts)
    noise = rng.normal(size=(len(spoken), DIMENSIONS))
    points = centres[spoken] + noise * np.broadcast_to(spreads, len(counts))[spoken, None]
    found = find_strays(points, np.full(len(points), np.nan), cosines(points, centres[1:])).is_stray
    return found, spoken > 0


@pytest.mark.parametrize("counts", [(20,), (11, 3, 2), (3, 1), (12, 9), (400, 100)])
def test_the_clips_of_other_languages_are_the_strays(rng, counts):
    found, truth = strays_among(rng, counts, rng.normal(size=(30, DIMENSIONS)))
    assert (found == truth).all()


def test_the_larger_part_is_kept_even_if_the_smaller_is_more_alike(rng):
    found, truth = strays_among(rng, (12, 9), rng.normal(size=(30, DIMENSIONS)), (1.5, 0.3))
    assert (found == truth).all()


def test_a_sister_among_the_references_takes_no_clips(rng):
    centres = rng.normal(size=(30, DIMENSIONS))
    centres[1] = centres[0] + 0.1 * rng.normal(size=DIMENSIONS)
    assert not strays_among(rng, (100,), centres)[0].any()


@pytest.mark.parametrize("n_clips", [4, 10, 300])
def test_clips_with_no_structure_are_seldom_strays(rng, n_clips):
    centres = np.vstack([np.zeros(DIMENSIONS), rng.normal(size=(10, DIMENSIONS))])
    assert np.mean([strays_among(rng, (n_clips,), centres)[0] for _ in range(50)]) < 0.02
