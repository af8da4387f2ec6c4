"""The estimator behind the default distances, against closed forms and repeated sampling."""

from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from simulated_studies import made_up, sister_centres, true_distances

from isophone.analytics.arrays import group_means
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.noise import measure_sample
from isophone.analytics.distances.voices import UNKNOWN, Fit, voices_of
from isophone.analytics.spaces.components import on_principal_axes
from isophone.analytics.spaces.lda import fit_space


def sample_of(vectors, languages, speakers):
    space = fit_space(vectors, languages, 0.5, balanced=True)
    return measure_sample(vectors, languages, speakers, space, 0.5)


def estimate_of(clips, speakers=None):
    speakers = clips.speaker_codes if speakers is None else speakers
    n = len(clips.names)
    return CorrectedDistances(sample_of(clips.vectors, clips.codes, speakers), np.full(n, 1 / n))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_corrected_square_is_the_mean_product_of_two_different_speakers(rng):
    clips = made_up(sister_centres(4, rng, 20), [[3] * 6] * 4, rng)
    sample = sample_of(clips.vectors, clips.codes, clips.speaker_codes)
    vectors, speakers = rng.normal(1, 2, (15, 20)), np.repeat(np.arange(5), 3)
    centroid = sample.with_unfitted([(vectors, speakers)]).centroids[-1]
    means = sample.space.transform(group_means(vectors, speakers))
    products = [a @ b for a, b in permutations(means, 2)]
    assert centroid.mean @ centroid.mean - centroid.noise == pytest.approx(np.mean(products))


def test_a_contrast_is_measured_as_a_fit_without_it_would(rng):
    contrasts, other = rng.normal(size=(30, 12)), rng.normal(size=12)
    covariance = contrasts.T @ contrasts / 30
    axes = np.linalg.cholesky(np.linalg.inv(covariance))
    fit = Fit(axes, np.diag(covariance), 30, 0)
    for_products, for_squares = fit.without_each(contrasts, contrasts @ axes)
    without = np.linalg.inv(contrasts[1:].T @ contrasts[1:] / 30)
    assert for_products[0] @ (other @ axes) == pytest.approx(contrasts[0] @ without @ other)
    assert for_squares[0] @ for_squares[0] == pytest.approx(contrasts[0] @ without @ contrasts[0])


def test_unfitted_deviations_are_those_from_the_mean_of_all_clips(rng):
    vectors = rng.normal(size=(12, 5))
    speakers = np.array([7, 7, 7, 2, UNKNOWN, 7, 4, 4, UNKNOWN, 2, 2, 7])
    _, voices = voices_of([(vectors[:4], speakers[:4]), (vectors, speakers)], np.eye(5))
    assert voices.means[-1] == pytest.approx(vectors[speakers == 7].mean(axis=0))
    assert voices.n_clips.tolist() == [1, 1, 2, 3, 5]
    assert voices.for_products == pytest.approx(voices.means - vectors.mean(axis=0))


@pytest.mark.parametrize("speakers", [[2] * 5, [40, 40], [60, 5, 1, 1], [1] * 12])
def test_the_noise_is_the_squared_error_of_the_centroids(rng, speakers):
    ratios = []
    for _ in range(8):
        clips = made_up(np.zeros((8, 200)), [speakers] * 8, rng)
        sample = sample_of(clips.vectors, clips.codes, clips.speaker_codes)
        truth = sample.space.transform(np.zeros(200))
        errors = sum(((own.mean - truth) ** 2).sum() for own in sample.centroids)
        ratios.append(sum(own.noise for own in sample.centroids) / errors)
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)


def test_replicates_spread_as_repeated_studies_do(rng):
    centres, sizes = 1.5 * sister_centres(8, rng, 128), [[2] * 10] * 8
    estimates = [estimate_of(made_up(centres, sizes, rng)) for _ in range(60)]
    pairs = np.triu_indices(8, 1)
    observed = np.std([one.distances[pairs] for one in estimates], axis=0)
    claimed = np.std([r[pairs] for r in estimates[0].replicates(400, 0)], axis=0)
    assert np.mean(claimed / observed) == pytest.approx(1, abs=0.12)


def test_a_language_at_the_centre_is_near_to_none_and_leaves_the_rest_alone(rng):
    centres = 2 * sister_centres(10, rng, 256)[:9]
    centres[8] = centres[:8].mean(axis=0)
    estimate = estimate_of(made_up(centres, [[2] * 20] * 9, rng))
    assert estimate.is_distinct.tolist() == [True] * 8 + [False]
    assert estimate.distances[8, :8] == pytest.approx(1, abs=0.3)
    assert estimate.distances[:8, :8] == pytest.approx(true_distances(centres[:8]), abs=0.12)


def test_people_who_speak_every_language_are_not_taken_for_noise_in_each(rng):
    centres, languages = sister_centres(8, rng, 256), np.repeat(np.arange(8), 60)
    speakers = np.tile(np.repeat(np.arange(3), 20), 8)
    vectors = centres[languages] + 1.5 * rng.normal(size=(3, 256))[speakers]
    vectors += rng.normal(size=vectors.shape)
    estimate = CorrectedDistances(sample_of(vectors, languages, speakers), np.full(8, 1 / 8))
    assert abs(estimate.distances - true_distances(centres)).mean() < 0.04


def test_one_speaker_is_corrected_by_how_much_other_speakers_differ(rng):
    centres = 1.5 * sister_centres(16, rng)
    clips = made_up(centres, [[20]] * 8 + [[4] * 12] * 8, rng)
    first = np.arange(0, 8, 2)
    hidden = np.where(clips.codes < 8, UNKNOWN, clips.speaker_codes)
    truth = true_distances(centres)[first, first + 1]
    known, unknown = estimate_of(clips), estimate_of(clips, hidden)
    assert (known.distances[first, first + 1] - truth).mean() == pytest.approx(0, abs=0.07)
    # No speaker is invented, so the same clips unnamed seem further apart, with longer intervals.
    assert (unknown.distances[first, first + 1] - truth).mean() > 0.15
    low, _ = unknown.intervals(unknown.replicates(200, 0))
    assert (unknown.distances - low)[first, first + 1].mean() > 0.15


def test_a_lone_voice_among_unknown_speakers_gets_a_wider_interval(rng):
    centres = 2 * sister_centres(8, rng, 128)
    clips = made_up(centres, [[1] * 30] * 8, rng)
    sample = sample_of(clips.vectors, clips.codes, np.full(len(clips), UNKNOWN))
    vectors, widths = made_up(centres[:1], [[1] * 30], rng).vectors, []
    for speakers in (np.arange(30), np.zeros(30, int)):
        weights = np.append(np.full(8, 1 / 8), 0)
        estimate = CorrectedDistances(sample.with_unfitted([(vectors, speakers)]), weights)
        low, high = estimate.intervals(estimate.replicates(200, 0))
        widths.append((high - low)[-1, 1])
    assert widths[1] > 1.3 * widths[0]


def test_all_principal_axes_give_the_distances_back(rng):
    distances = true_distances(sister_centres(6, rng, 10))
    steps = list(map(squareform, on_principal_axes(distances, *np.triu_indices(len(distances), 1))))
    assert steps[-2] == pytest.approx(distances, abs=1e-6)
    assert abs(steps[0] - distances).max() > 0.1
