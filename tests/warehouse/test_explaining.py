"""Controls, explanations and prosody on the 54 real languages, and a study that is repeated."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from generated import ingest_vectors, vector_table
from queries import column, rows, value
from scipy import stats
from typer.testing import CliRunner

from isophone import IsophoneError, Warehouse
from isophone.cli import app


def test_a_controlled_correlation_is_statsmodels_on_the_marts(atlas_db):
    speech, phonemes, km = np.array(
        rows(
            atlas_db,
            "select lda_cosine, distance, geographic_km from language_distances "
            "join measure_distances using (language_a, language_b) "
            "where measure = 'phoible' and language_a < language_b and distance is not null",
        )
    ).T
    speech = np.exp(speech)  # as in the Mantel tests
    fit = sm.OLS(speech, sm.add_constant(np.column_stack([phonemes, km, np.sqrt(km)]))).fit()
    found = dict(
        rows(atlas_db, "select controls, r from controlled_correlations where measure = 'phoible'")
    )
    assert found["none"] == pytest.approx(stats.pearsonr(speech, phonemes)[0])
    assert found["geography"] == pytest.approx(
        fit.tvalues[1] / np.hypot(fit.tvalues[1], fit.df_resid**0.5)
    )
    assert len(found) == 7


def test_geography_and_training_outlast_every_control(atlas_db):
    query = "select measure from controlled_correlations "
    query += "where controls = 'all' and r > 0 and permutation_p < 0.02"
    assert {"geographic_km", "training"} <= set(column(atlas_db, query))
    assert value(atlas_db, "select sum(share) from explained_variance") == pytest.approx(1)


def test_a_pair_is_explained_against_all_pairs(atlas_db):
    found = {row[0]: row[1:] for row in rows(atlas_db, "from explain_pair('Finnish', 'ekk')")}
    assert found["lexical_ldnd"][0] == found["wals"][0] == "unusually alike"
    others = column(
        atlas_db, "select distance from measure_distances where measure = 'wals' and distance >= 0"
    )
    assert found["wals"][1] == pytest.approx(
        stats.percentileofscore(others, found["wals"][2], "mean") / 100
    )
    shared = "select shared from explain_pair('ita', 'por') where measure = 'phoible'"
    assert "/ʎ/" in value(atlas_db, shared)


def test_prosody_is_a_mean_of_speakers_with_students_interval(atlas_db):
    for language in ("fin", "abk", "cnh"):
        speakers = column(
            atlas_db,
            "select avg(syllables_per_s) from clips join clip_acoustics using (clip_id) "
            "where clips.language = ? and is_used and syllables_per_s > 0 group by speaker",
            language,
        )
        (found,) = rows(
            atlas_db,
            "select syllables_per_s, syllables_per_s_low, syllables_per_s_high "
            "from language_acoustics where language = ?",
            language,
        )
        interval = stats.ttest_1samp(speakers, 0).confidence_interval(0.9)
        assert found == pytest.approx((np.mean(speakers), *interval), abs=0.002)


def test_a_placed_set_is_explained_beside_its_neighbour(placed_db):
    found = dict(rows(placed_db, "select measure, distance from explain_pair('deu', 'deu')"))
    assert "recording" in found and found.get("glottolog_tree") is None


def test_a_study_is_repeated_and_says_what_differs(warehouse, tmp_path):
    table, file = vector_table(["fin", "ekk", "hun", "swe"]), tmp_path / "study.json"
    ingest_vectors(warehouse, table)
    warehouse.build(seed=3, shrinkage=0.2, n_permutations=19, languages=["fin", "ekk", "hun"])
    warehouse.export("study", file)
    version = value(warehouse.path, "select version from sources where name = 'isophone'")
    assert CliRunner().invoke(app, ["--version"]).stdout == f"isophone {version}\n"
    assert json.loads(file.read_text())["settings"]["max_clips"] == 1000

    colleague = Warehouse(tmp_path / "other.duckdb")
    ingest_vectors(colleague, table.take(np.arange(len(table))[::-1]))
    result = CliRunner().invoke(app, ["build", "--db", str(colleague.path), "--study", str(file)])
    assert "repeats" in result.stdout and "exactly" in result.stdout
    numbers = "from language_distances order by all"
    assert rows(colleague.path, numbers) == rows(warehouse.path, numbers)

    short = Warehouse(tmp_path / "short.duckdb")
    ingest_vectors(short, table.slice(1, 59))
    differences = " ".join(short.repeat(file))
    assert "clips of fin with generated differ" in differences
    assert (
        "clips of hun with generated are missing" in differences and "ekk with" not in differences
    )
    ingest_vectors(short, table)
    with pytest.raises(IsophoneError, match="stale"):
        short.export("study", file)
    with pytest.raises(IsophoneError, match="cannot be read as a study"):
        short.repeat(warehouse.path)
