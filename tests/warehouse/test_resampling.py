"""Intervals and refits for plain distances, which `--recipe paper` uses."""

from dataclasses import replace

import numpy as np
import pytest
from common_voice_atlas import real_clips
from generated import vector_table
from null_and_bias import PLAIN, coverage
from simulated_studies import Population, true_distances

from isophone.analytics.arrays import cosine_distances
from isophone.analytics.distances.speaker_resampling import speaker_means
from isophone.warehouse.distances.estimates import speaker_sample
from isophone.warehouse.distances.samples import DisjointSamples, refitted_distances
from isophone.warehouse.settings import Settings, resolve_settings
from isophone.warehouse.spaces.fitting import fit, used_clips
from isophone.warehouse.spaces.studies import Study
from isophone.warehouse.study.clips import Clips, matrix, texts
from isophone.warehouse.trees.leaving_out import refits_without_each


def study_of(recipe="default", languages="abcde", **shape):
    table = vector_table(list(languages), **shape)
    ids = np.array([f"{row:05}" for row in range(len(table))], object)
    labels = (texts(table[name]) for name in ("language", "speaker"))
    clips = Clips(
        ids,
        *labels,
        matrix(table["embedding"]),
        np.full(len(ids), np.nan),
        np.zeros(len(ids), bool),
    )
    return Study(
        "generated", resolve_settings({"recipe": recipe, "correct_noise": False}), clips, None
    )


def sample_of(study):
    return speaker_sample(study, study.fit(study.clips))


@pytest.mark.parametrize("n_speakers", [5, 10, 25])
def test_plain_intervals_cover_85_to_95_in_the_fitted_space_on_real_speakers(n_speakers):
    population, rng, shares = Population.of(real_clips()), np.random.default_rng(0), []
    for _ in range(6):
        clips = population.draw(n_speakers, 50 // n_speakers, rng)
        space = fit(used_clips(clips, PLAIN), PLAIN)
        shares.append(coverage(clips, true_distances(space.transform(population.centres)), PLAIN))
    assert np.mean(shares, axis=0) == pytest.approx([0.9, 0.9], abs=0.05)


def test_an_interval_holds_its_estimate_and_narrows_with_speakers():
    widths = []
    for speakers in (4, 16, 128):
        sample = sample_of(study_of(clips=128, speakers=speakers))
        pairs = np.triu_indices(5, 1)
        low, high = (bound[pairs] for bound in sample.intervals())
        point = cosine_distances(sample.centroids, sample.centroids)[pairs]
        assert (low - 1e-9 <= point).all()
        assert (point <= high + 1e-9).all()
        widths.append(np.mean(high - low))
    assert widths[0] > 1.5 * widths[1] > 2 * widths[2] > 0


def test_inflation_is_what_refitting_without_the_speaker_gives():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 12))
    points = (points - points.mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(np.cov(points.T))).T
    without = np.linalg.inv(np.cov(points[1:].T) * 28 / 29)
    inflation = speaker_means(points, np.arange(30), 1 / 29, 0).inflation[0]
    assert inflation == pytest.approx(points[0] @ without @ points[0] / (points[0] @ points[0]))


def test_a_language_that_cannot_be_resampled_has_no_interval_and_a_reason():
    study = study_of()
    speakers = study.clips.speakers.copy()
    speakers[:10], speakers[30:60] = None, "the only one"
    sample = sample_of(replace(study, clips=replace(study.clips, speakers=speakers)))
    assert sample.obstacles == {0: "a has unknown speakers", 1: "b has fewer than 4 speakers"}
    low, _ = sample.intervals()
    assert np.isnan(low[:2]).all()
    assert np.isfinite(low[2:, 2:]).all()


def test_plain_lda_on_fewer_clips_than_dimensions_gives_no_intervals():
    sample = sample_of(study_of("paper", clips=12, dimensions=100))
    assert not sample.speakers
    assert "fitted too closely" in sample.obstacles[0]


@pytest.mark.parametrize(("recipe", "dimensions"), [("default", 16), ("paper", 16), ("paper", 200)])
def test_leaving_a_language_out_equals_a_refit(recipe, dimensions):
    study = study_of(recipe, clips=[20, 25, 30, 35, 40], dimensions=dimensions)
    clips = study.clips
    for code, distances in enumerate(refits_without_each(study)):
        space = study.fit(clips[clips.codes != code])
        assert distances == pytest.approx(
            space.distances(clips.centroids, clips.centroids), abs=1e-6
        )


def test_each_sample_has_its_own_clips_and_its_own_fit(monkeypatch):
    fitted, fit = [], Study.whiten
    monkeypatch.setattr(
        Study, "whiten", lambda self, clips: fitted.append(clips) or fit(self, clips)
    )
    pool = DisjointSamples.of(study_of(clips=[30, 30, 40, 30, 10]))
    pool.distances(10, 3)
    assert [np.bincount(clips.codes).tolist() for clips in fitted] == [[10] * 4] * 3
    assert len({clip for clips in fitted for clip in clips.ids}) == 120
    assert pool.languages == list("abcd")


def test_samples_of_a_small_study_lie_in_the_atlass_space_as_in_their_own_refit():
    clips = real_clips()
    is_own = np.isin(clips.languages, ["cat", "ekk", "fin", "spa"])
    study = Study("real", Settings(), clips[is_own], clips[~is_own])
    pool = DisjointSamples.of(study)
    first, second = pool.distances(20, 2)
    refit = refitted_distances(replace(study, clips=study.clips[pool.ranks // 20 == 0]))
    assert np.abs(first - refit).max() < 0.05 < np.abs(first - second).max()
