import numpy as np
import pytest

from isophone.analytics.spaces.strays import find_strays

DIMENSIONS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def strays_of(points, seconds=np.nan, speakers=-1):
    labels = (np.broadcast_to(label, len(points)) for label in (seconds, speakers))
    return find_strays(points, *labels, most_lost=0.7, by_chance=3 / DIMENSIONS**0.5)


def mixture(rng, counts, spreads=1.0):
    spoken = np.repeat(np.arange(len(counts)), counts)
    noise = rng.normal(size=(len(spoken), DIMENSIONS))
    noise *= np.broadcast_to(spreads, len(counts))[spoken, None]
    return rng.normal(size=(len(counts), DIMENSIONS))[spoken] + noise, spoken > 0


@pytest.mark.parametrize("counts", [(20,), (11, 3, 2), (3, 1), (12, 9), (400, 100)])
def test_the_clips_of_other_languages_are_the_strays(rng, counts):
    points, truth = mixture(rng, counts)
    assert (strays_of(points) == truth).all()


def test_the_larger_part_is_kept_even_if_the_smaller_is_more_alike(rng):
    points, truth = mixture(rng, (12, 9), (1.5, 0.3))
    assert (strays_of(points) == truth).all()


def test_a_clip_that_holds_most_of_the_speech_is_no_stray(rng):
    points, is_odd = mixture(rng, (5, 1))
    assert not strays_of(points, np.where(is_odd, 28, 2))[-1]
    assert strays_of(points, np.where(is_odd, 5, 2))[-1]


def test_an_interviewer_is_found_beside_one_consultant(rng):
    points, is_interviewer = mixture(rng, (18, 4))
    assert (strays_of(points, speakers=is_interviewer.astype(int)) == is_interviewer).all()


@pytest.mark.parametrize("n_clips", [4, 10, 300])
def test_clips_with_no_structure_are_seldom_strays(rng, n_clips):
    assert np.mean([strays_of(rng.normal(size=(n_clips, DIMENSIONS))) for _ in range(500)]) < 0.02


def test_speakers_who_have_nothing_in_common_are_all_kept(rng):
    points, _ = mixture(rng, (8,) * 5)
    assert not strays_of(points, speakers=np.arange(40) // 8).any()
