"""A quick, seeded version of benchmarks/null_and_bias.py, and what users are told about noise."""

import null_and_bias as benchmark
import numpy as np
import pyarrow as pa
import pytest
from common_voice_atlas import real_clips
from generated import ingest_vectors
from null_and_bias import DEFAULT, LARGE, PLAIN, SISTERS, TEN, UNEVEN
from queries import column, rows, value
from report_examples import words_of
from simulated_studies import (
    Population,
    made_up,
    shuffled_speakers,
    sister_centres,
    true_distances,
)

from isophone import Warehouse
from isophone.warehouse.distances.samples import refitted_distances
from isophone.warehouse.placement.wording import summary_of
from isophone.warehouse.status import findings
from isophone.warehouse.trees.leaving_out import refits_without_each

LANGUAGES = ["fin", "ekk", "spa", "ita", "deu", "nld", "rus", "pol", "tur"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def real():
    return real_clips()


def test_uneven_samples_of_one_language_make_no_group(rng, real):
    clips = benchmark.structureless(UNEVEN, rng)
    assert benchmark.highest_support(clips, PLAIN) > 0.8
    assert benchmark.highest_support(clips, DEFAULT) == 0
    assert benchmark.highest_support(shuffled_speakers(real, 30, rng), DEFAULT) == 0


@pytest.mark.parametrize("case", ["one with 10 clips", "both with 10 clips", "two speakers each"])
def test_sisters_are_as_close_however_little_was_recorded(rng, case):
    # Twelve pairs in a study leave a standard error of about 0.01 after eight studies.
    small = [
        [10] * 10 if len(sizes) > 5 else [min(n, 20) for n in sizes] for sizes in SISTERS[case]
    ]
    biases, first = [], np.arange(0, 24, 2)
    for _ in range(8):
        centres = sister_centres(24, rng)
        found = benchmark.distances(made_up(centres, small * 12, rng), DEFAULT)
        biases.append((found - true_distances(centres))[first, first + 1])
    assert abs(np.mean(biases)) < 0.03


def test_real_close_pairs_stay_where_they_are_when_cut_to_ten_clips(rng, real):
    whole = benchmark.distances(real, DEFAULT)
    shifts = [benchmark.shift_when_cut(real, whole, DEFAULT, rng) for _ in range(10)]
    assert abs(np.mean(shifts)) < 0.03


def test_intervals_hold_nine_in_ten_of_made_up_distances(rng):
    shares = []
    for _ in range(5):
        centres = sister_centres(24, rng)
        clips = made_up(centres, [LARGE] * 24, rng)
        shares.append(benchmark.coverage(clips, true_distances(centres), DEFAULT))
    every, sisters = np.mean(shares, axis=0)
    assert every == pytest.approx(0.9, abs=0.03)
    assert sisters == pytest.approx(0.9, abs=0.08)  # there are only 60 of them


def test_intervals_hold_nine_in_ten_for_real_speakers(rng, real):
    population = Population.of(real)
    truth = benchmark.population_truth(population, 2, rng)
    shares = [benchmark.coverage(population.draw(25, 2, rng), truth, DEFAULT) for _ in range(5)]
    assert np.mean(shares, axis=0) == pytest.approx([0.9, 0.9], abs=0.05)


def test_wrong_clips_do_less_harm_than_with_a_fixed_share_dropped(real):
    new, old = (
        benchmark.harm_of_wrong_clips(real, settings, np.random.default_rng(0))
        for settings in (DEFAULT, PLAIN)
    )
    assert (new < old).all()
    assert new[2] < 0.05


def test_nothing_matches_references_that_do_not_differ(rng, real):
    (verdict,) = set(benchmark.verdicts_among_noise(real, rng))
    assert "references do not differ" in summary_of(verdict, [], 60)


def test_leaving_a_language_out_is_nearly_a_refit(real):
    study = benchmark.study_of(real[real.codes < 20], DEFAULT)
    rest = benchmark.Study("rest", DEFAULT, study.clips[study.clips.codes > 0], None)
    quick, refit = next(refits_without_each(study))[1:, 1:], refitted_distances(rest)
    assert abs(quick - refit).mean() < abs(refitted_distances(study)[1:, 1:] - refit).mean() / 2


def as_table(clips, has_speakers=True):
    return pa.table(
        {
            "language": [LANGUAGES[code] for code in clips.codes],
            "speaker": list(clips.speakers) if has_speakers else [""] * len(clips),
            "embedding": list(clips.vectors),
        }
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    rng, warehouse = np.random.default_rng(0), Warehouse(tmp_path_factory.mktemp("n") / "n.duckdb")
    centres = 2 * sister_centres(10, rng, 64)[:9]
    centres[8] = centres[:8].mean(axis=0)
    sizes = [[20], [10, 10], *[[2] * 10] * 7]
    for encoder, table in {
        "noise": as_table(made_up(np.zeros((4, 64)), [TEN * 2] * 4, rng)),
        "languages": as_table(made_up(centres, sizes, rng)),
        "unnamed": as_table(made_up(centres[:4], [[1] * 20] * 4, rng), has_speakers=False),
    }.items():
        ingest_vectors(warehouse, table, encoder)
    warehouse.build(n_permutations=99)
    return warehouse


def test_a_study_of_noise_says_so_and_leads_with_nothing_else(built, tmp_path):
    db = built.path
    assert dict(rows(db, "select encoder, languages_differ from spaces")) == {
        "noise": False,
        "languages": True,
        "unnamed": True,
    }
    assert value(db, "select count(support) from tree_nodes where encoder = 'noise'") == 0
    text = " ".join(findings(db).split())
    assert "(noise, default recipe). Built distances" in text
    assert "(noise): These languages cannot be told apart" in text
    page = built.report(tmp_path / "report.html", encoder="noise").read_text(encoding="utf-8")
    assert "These 4 languages cannot be told apart" in words_of(page, "findings")
    assert "most alike" not in words_of(page, "findings")


def test_every_headline_comes_with_its_uncertainty(built):
    lines = findings(built.path).split("Notes:")[0].splitlines()
    correlations = [line for line in lines if line.startswith("Correlation")]
    pairs = [line for line in lines if line.startswith("  ")]
    assert len(correlations) >= 3
    assert all("(p = " in line and ", n = " in line for line in correlations)
    assert sum(" to " in line for line in pairs) == sum("no interval" in p for p in pairs) == 5


def test_one_or_two_speakers_get_intervals_and_the_centre_gets_a_warning(built):
    own = "from language_distances where encoder = 'languages'"
    assert value(built.path, f"select count(*) {own} and lda_cosine_low is null") == 0
    doubted = column(built.path, f"select distinct language_a {own} and note like '%centre%'")
    assert len(doubted) == 9  # each has one such pair
    finding = "select language from quality_findings where finding = 'no direction'"
    assert column(built.path, finding) == ["tur"]


def test_trees_and_correlations_use_the_corrected_distance(built):
    (lowest, closest, last, overall) = column(
        built.path,
        """
        select unnest([
            (select min(height) from tree_nodes
                where encoder = $1 and tree = 'overall' and n_leaves > 1),
            (select min(corrected) from main_intermediate.int_estimates where encoder = $1),
            (select arg_max(emb_geo, n_dimensions) from dimension_correlations where encoder = $1),
            (select emb_geo from distance_correlations
                where encoder = $1 and language_group = 'Overall')
        ])
        """,
        "unnamed",
    )
    assert lowest == pytest.approx(closest, abs=1e-6)
    assert last == pytest.approx(overall, abs=1e-4)
