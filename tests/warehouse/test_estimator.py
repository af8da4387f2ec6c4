"""The SQL of macros/distances.sql, against plain NumPy and repeated sampling."""

from itertools import permutations

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.spatial.distance import cosine
from simulated_studies import made_up, sister_centres, true_distances

from isophone.analytics.distances.resampling import resampled
from isophone.analytics.spaces.noise import measure_noise
from isophone.ingest.atlases.built_in import calibration
from isophone.warehouse.clips import lists
from isophone.warehouse.project import macros
from isophone.warehouse.samples import samples_of
from isophone.warehouse.spaces import COLUMNS
from isophone.warehouse.tables import from_rows

WIDTH, VOICE, CLIP = 200, 0.3, 1.0  # the variances are those of one axis
SPACE = calibration()["method"] | {
    "encoder": "e",
    "centre": "atlas",
    "balance_languages": True,
    "axes_factor": 1,
    "clip_noise": CLIP * WIDTH,
    "voice_noise": VOICE * WIDTH,
    "voice_spread": 0,
    "axis_share": 1 / WIDTH,
    "language_share": 1 / WIDTH,
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def estimated(points, languages, speakers, preparation="whole", **space):
    con, sql = duckdb.connect(), macros()
    columns = {"language": languages, "speaker": speakers, "coordinates": list(points)}
    con.register("given", pa.table(columns))
    con.execute(
        "create view clips as select 'e' as encoder, 10 as duration_s, "
        f"'{preparation}' as preparation, * from given"
    )
    con.register("spaces", from_rows(f"encoder varchar, {COLUMNS}", [SPACE | space]))
    for table, query in {
        "speakers": sql.speaker_means("clips"),
        "means": sql.sample_means("speakers", "spaces"),
        "products": sql.sample_products("speakers", "means", "spaces"),
        "samples": sql.sample_lengths("means", "products", "spaces"),
        "pairs": sql.pair_distances("products", "samples"),
    }.items():
        con.execute(f"create table {table} as {query}")
    return con


def study(centres, sizes, rng, **space):
    clips = made_up(centres, sizes, rng, (VOICE, CLIP))
    return estimated(clips.vectors, clips.codes, clips.speaker_codes, **space)


def square(con, column="distance"):
    n = len(con.table("samples"))
    pairs, matrix = con.table("pairs").fetchnumpy(), np.full((n, n), np.nan)
    matrix[pairs["language_a"], pairs["language_b"]] = pairs[column]
    np.fill_diagonal(matrix, 0)
    return matrix


def by_hand(a, b):
    squares = [np.mean([x @ y for x, y in permutations(own, 2)]) for own in (a, b)]
    return 1 - a.mean(axis=0) @ b.mean(axis=0) / np.sqrt(np.prod(squares))


def test_a_distance_is_of_products_between_different_speakers_and_has_their_jackknife(rng):
    a, b = (own + 0.4 * rng.normal(size=(40, WIDTH)) for own in sister_centres(2, rng, WIDTH))
    con = estimated(np.vstack([a, b]), [0] * 40 + [1] * 40, range(80), borrowed_speakers=1e-9)
    assert square(con)[0, 1] == pytest.approx(by_hand(a, b), abs=1e-8)
    without = [by_hand(np.delete(a, n, axis=0), b) for n in range(40)]
    assert square(con, "variance_a")[0, 1] == pytest.approx(39 * np.var(without), rel=0.02)


def test_a_speaker_counts_once_however_many_clips_they_made(rng):
    a, b = (own + 0.4 * rng.normal(size=(3, WIDTH)) for own in sister_centres(2, rng, WIDTH))
    rows = [0, 0, 0, 0, 1, 2, 3, 4, 5, 5]
    con = estimated(np.vstack([a, b])[rows], np.array(rows) // 3, rows)
    assert square(con)[0, 1] == pytest.approx(by_hand(a, b), abs=1e-8)


@pytest.mark.parametrize("speakers", [[10], [10, 10], [2] * 5, [30, 5, 1, 1]], ids=str)
def test_intervals_hold_nine_in_ten_and_none_ends_at_its_estimate(rng, speakers):
    centres = sister_centres(60, rng, WIDTH)
    con, pairs = study(centres, [speakers] * 60, rng), np.triu_indices(60, 1)
    found, low, high = (square(con, f"distance{end}")[pairs] for end in ("", "_low", "_high"))
    truth = np.array([cosine(centres[a], centres[b]) for a, b in zip(*pairs, strict=True)])
    assert 0.88 < np.mean((low <= truth) & (truth <= high)) < 0.98
    assert ((low < found) & (found < high)).all()
    assert (found - truth)[truth < 0.7].mean() == pytest.approx(0, abs=0.02)


def test_unknown_speakers_lie_between_one_and_many_and_widen_the_interval(rng):
    clips = made_up(sister_centres(2, rng, WIDTH), [[1] * 30] * 2, rng, (VOICE, CLIP))
    many, unknown, one = (
        estimated(clips.vectors, clips.codes, speakers, voice_spread=VOICE * WIDTH / 2)
        for speakers in (range(60), pa.nulls(60, pa.int64()), clips.codes)
    )
    assert square(one)[0, 1] < square(unknown)[0, 1] < square(many)[0, 1]
    assert square(unknown, "variance_a")[0, 1] > square(many, "variance_a")[0, 1]


@pytest.mark.parametrize("n_people", [1, 3])
def test_people_who_speak_every_language_bring_none_of_them_together(rng, n_people):
    centres, languages = sister_centres(8, rng, WIDTH), np.repeat(np.arange(8), 60)
    speakers = np.tile(np.arange(60) % n_people, 8)
    points = centres[languages] + VOICE**0.5 * rng.normal(size=(n_people, WIDTH))[speakers]
    con = estimated(points + rng.normal(size=points.shape), languages, speakers)
    truth = [[cosine(a, b) for b in centres] for a in centres]
    assert np.mean(square(con) - truth) == pytest.approx(0, abs=0.03)


def test_the_noise_of_a_studys_own_centre_is_taken_out(rng):
    errors = []
    for _ in range(20):
        centres = sister_centres(4, rng, WIDTH)
        clips = made_up(centres, [[1] * 3] * 2 + [[1] * 40] * 2, rng, (VOICE, CLIP))
        points = clips.vectors - clips.centroids.mean(axis=0)
        con = estimated(points, clips.codes, clips.speaker_codes, centre="study")
        errors.append(square(con) - true_distances(centres))
    assert abs(np.mean(errors, axis=0)).max() < 0.03


def test_a_language_at_the_centre_has_no_distance_and_moves_no_other(rng):
    centres = np.vstack([sister_centres(4, rng, WIDTH), np.zeros(WIDTH)])
    clips = made_up(centres, [[2] * 10] * 5, rng, (VOICE, CLIP))
    with_it, without = (
        square(estimated(own.vectors, own.codes, own.speaker_codes))
        for own in (clips, clips[clips.codes < 4])
    )
    assert np.isnan(with_it[4, :4]).all()
    assert with_it[:4, :4] == pytest.approx(without)


def test_samples_of_one_language_do_not_differ_and_sisters_do(rng):
    def differ(centres):
        con = study(centres, [[3] * 30, [2] * 3] * (len(centres) // 2), rng)
        return con.sql("select distinct languages_differ from samples").fetchall()

    assert all(differ(sister_centres(2, rng, WIDTH)[[0] * n]) == [(False,)] for n in (2, 4, 30))
    assert differ(sister_centres(2, rng, WIDTH)) == [(True,)]


def test_resamples_spread_as_repeated_studies_do(rng):
    centres, sizes = sister_centres(8, rng, WIDTH), [[5] * 10, [10]] * 4
    studies, pairs = [study(centres, sizes, rng) for _ in range(25)], np.triu_indices(8, 1)
    observed = np.std([square(con)[pairs] for con in studies], axis=0, ddof=1)
    samples = samples_of(studies[0].table("speakers"), studies[0].table("samples"))
    claimed = np.std([r[pairs] for r in resampled(square(studies[0]), samples, 400, 0)], axis=0)
    assert claimed.mean() / observed.mean() == pytest.approx(1, abs=0.2)


def test_the_usual_noise_is_measured_from_uneven_speakers(rng):
    clips = made_up(sister_centres(30, rng, WIDTH), [[9, 3, 2, 1, 1]] * 30, rng, (VOICE, CLIP))
    noise = measure_noise(clips.vectors, clips.codes, clips.speaker_codes, clips.seconds, 0)
    found = (noise.clip_noise, noise.voice_noise, noise.axis_share)
    assert found == pytest.approx((CLIP * WIDTH, VOICE * WIDTH, 1 / WIDTH), rel=0.1)


def test_two_word_lists_may_owe_their_likeness_to_their_style(rng):
    clips = made_up(rng.normal(size=(2, WIDTH)), [[2] * 20] * 2, rng, (VOICE, CLIP))
    arguments = clips.vectors + 0.55 * rng.normal(size=WIDTH), clips.codes, clips.speaker_codes
    sentences, words = (estimated(*arguments, preparation=kind) for kind in ("whole", "joined"))
    assert square(words) == pytest.approx(square(sentences))
    assert square(sentences, "distance_high")[0, 1] < 0.95 < square(words, "distance_high")[0, 1]


def test_the_means_of_more_speakers_than_memory_holds_spill_to_disk(rng, tmp_path):
    points = rng.standard_normal((120_000, 128), np.float32)
    con = duckdb.connect(tmp_path / "many.duckdb", config={"memory_limit": "200MB", "threads": 2})
    con.register("given", pa.table({"n": range(len(points)), "coordinates": lists(points)}))
    con.execute(
        "create table clips as select 'e' as encoder, 'a' as language, n % 100000 as speaker, "
        "10 as duration_s, 'whole' as preparation, coordinates from given"
    )
    con.execute(f"create table speakers as {macros().speaker_means('clips')}")
    ((mean, noise),) = con.sql(
        "select coordinates, clip_noise from speakers where speaker = 7"
    ).fetchall()
    own = points[[7, 100_007]].astype(float)
    assert mean == pytest.approx(own.mean(axis=0))
    assert noise == pytest.approx(own.var(axis=0, ddof=1).sum() / 2)
