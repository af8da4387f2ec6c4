"""The error model, on Gaussians whose truth is known."""

import numpy as np
import pytest

from isophone.analytics.arrays import cosine_distances
from isophone.analytics.placement.uncertainty import (
    Scatter,
    distance_draws,
    mean_scatter,
    speaker_scatter,
)

WIDTH = 60
VOICE, CLIP = 0.5, 0.9


def test_the_variance_between_speakers_is_told_from_that_between_clips():
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(400), 3)
    vectors = VOICE * rng.normal(size=(400, WIDTH))[speakers] + CLIP * rng.normal(
        size=(1200, WIDTH)
    )
    known = speaker_scatter(vectors, speakers // 8, speakers)
    unknown = speaker_scatter(vectors, speakers // 8, np.full(1200, -1))
    assert known.variance == pytest.approx(WIDTH * VOICE**2, rel=0.35)
    assert unknown.variance == pytest.approx(WIDTH * (VOICE**2 + CLIP**2), rel=0.1)


def test_the_jackknife_of_independent_clips_is_the_textbook_error():
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    rows = mean_scatter(vectors, np.arange(30)).rows
    np.testing.assert_allclose(rows.T @ rows, np.cov(vectors.T) / 30)


@pytest.mark.parametrize(("n_speakers", "n_clips"), [(1, 30), (1, 2), (2, 20), (8, 24)])
def test_90_percent_intervals_cover_the_languages_distance(n_speakers, n_clips):
    rng = np.random.default_rng(0)
    voices, clips = (Scatter(spread * np.eye(WIDTH)) for spread in (VOICE, CLIP))
    speakers, covered = np.arange(n_clips) % n_speakers, []
    for _ in range(150):
        language = rng.normal(size=WIDTH)
        references = rng.normal(size=(4, WIDTH)) + np.array([[0], [0.3], [0.6], [1]]) * language
        vectors = language + voices.draw(n_speakers, rng)[speakers] + clips.draw(n_clips, rng)
        draws = distance_draws(vectors, speakers, references, voices, clips, 400, rng)
        low, high = np.quantile(draws, [0.05, 0.95], axis=0)
        truth = cosine_distances(language[None], references)[0]
        covered.append((low <= truth) & (truth <= high))
    assert 0.85 < np.mean(covered) < 0.97
