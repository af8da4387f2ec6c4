"""A quick, seeded version of benchmarks/null_and_bias.py, and what users are told about noise."""

import re

import numpy as np
import pyarrow as pa
import pytest
from generated import ingest_vectors
from null_and_bias import TEN, UNEVEN, Setting
from queries import column, rows, value
from report_examples import words_of
from simulated_studies import made_up, sister_centres

from isophone import Warehouse
from isophone.warehouse.status import findings

LANGUAGES = ["fin", "ekk", "spa", "ita", "deu", "nld", "rus", "pol", "tur"]


def setting(is_built_in, n_studies):
    return Setting(is_built_in, lambda: [np.random.default_rng([7, n]) for n in range(n_studies)])


@pytest.mark.parametrize("sizes", [UNEVEN, None], ids=["made up", "real"])
@pytest.mark.parametrize("is_built_in", [True, False], ids=["built in", "fitted"])
def test_uneven_samples_of_one_language_make_no_group(is_built_in, sizes):
    assert not any(setting(is_built_in, 1).null(sizes))


def test_sisters_are_as_close_however_little_was_recorded():
    # Eight studies leave a standard error of about 0.01.
    assert abs(np.mean(setting(False, 8).sister_bias((TEN, [10] * 10)))) < 0.03


def test_real_close_pairs_stay_where_they_are_when_cut_to_ten_clips():
    assert abs(np.mean(setting(True, 4).shift_when_cut())) < 0.03


@pytest.mark.parametrize("is_built_in", [True, False], ids=["built in", "fitted"])
def test_intervals_hold_nine_in_ten_for_real_speakers(is_built_in):
    every, closest = np.mean(setting(is_built_in, 3).real_coverage(25, 2), axis=0)
    assert every == pytest.approx(0.9, abs=0.04)
    assert closest == pytest.approx(0.9, abs=0.07)  # there are only 192 of them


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
    assert not rows(db, "from tree_nodes where encoder = 'noise'")
    text = " ".join(findings(db).split())
    assert "(noise, default recipe). They cannot be told apart" in text
    page = built.report(tmp_path / "report.html", encoder="noise").read_text(encoding="utf-8")
    assert "These 4 languages cannot be told apart" in words_of(page, "findings")
    assert "most alike" not in words_of(page, "findings")


def test_every_headline_comes_with_its_uncertainty(built):
    lines = findings(built.path).split("Notes:")[0].splitlines()
    correlations = [line for line in lines if line.startswith("Sound ")]
    pairs = [line for line in lines if re.match(r"  \d", line)]
    assert len(correlations) == 2
    assert all(", p = " in line and ", n = " in line for line in correlations)
    assert sum(" to " in line for line in pairs) == len(pairs) == 3


def test_one_or_two_speakers_get_intervals_and_the_centre_gets_no_distance(built):
    own = "from language_distances where encoder = 'languages' and lda_cosine_low is null"
    assert set(column(built.path, f"select 'tur' in (language_a, language_b) {own}")) == {True}
    assert value(built.path, f"select count(*) {own} and note like '%centre%'") == 16
    finding = "select language from quality_findings where finding = 'no direction'"
    assert column(built.path, finding) == ["tur"]
    assert not rows(built.path, "from nearest_languages('tur', encoder := 'languages')")


def test_trees_and_correlations_use_the_corrected_distance(built):
    (lowest, closest, last, overall) = column(
        built.path,
        """
        select unnest([
            (select min(height) from tree_nodes
                where encoder = $1 and tree = 'overall' and n_leaves > 1),
            (select min(lda_cosine) from language_distances where encoder = $1),
            (select arg_max(emb_geo, n_dimensions) from dimension_correlations where encoder = $1),
            (select emb_geo from distance_correlations
                where encoder = $1 and language_group = 'Overall')
        ])
        """,
        "unnamed",
    )
    assert lowest == pytest.approx(closest, abs=1e-6)
    assert last == pytest.approx(overall, abs=1e-4)
