"""In the built-in space a distance belongs to its two languages, and doubt is settled upstream."""

import json
import shutil
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from common_voice_atlas import ENCODER, ingest_clips, real_clips, vectors_at
from queries import column, rows, value
from simulated_studies import as_clips

from isophone import IsophoneError, Warehouse
from isophone.ingest.store.connection import writing
from isophone.warehouse.build import build

PAIR = """
    select lda_cosine, lda_cosine_low, lda_cosine_high from language_distances
    where language_a = ? and language_b = ?
"""
QUICK = {"n_permutations": 99, "n_resamples": 50}
AXES = 256


def test_two_languages_alone_have_the_distance_that_they_have_among_54(atlas_db, warehouse, db):
    clips = real_clips()
    ingest_clips(warehouse, clips[np.isin(clips.languages, ["cat", "spa"])], ENCODER)
    warehouse.build(**QUICK)
    assert rows(db, PAIR, "cat", "spa") == [pytest.approx(*rows(atlas_db, PAIR, "spa", "cat"))]
    assert rows(db, "select name from spaces") == rows(atlas_db, "select name from spaces")


def test_an_analyst_gets_the_distance_from_the_speakers_coordinates(atlas_db):
    query = "select coordinates from speaker_coordinates where language = ?"
    a, b = (np.array(column(atlas_db, query, language)) for language in ("fin", "ekk"))
    squares = [np.mean([x @ y for x, y in permutations(own, 2)]) for own in (a, b)]
    expected = 1 - a.mean(axis=0) @ b.mean(axis=0) / np.sqrt(np.prod(squares))
    assert rows(atlas_db, PAIR, "fin", "ekk")[0][0] == pytest.approx(expected)


def test_placed_sets_have_the_distances_that_they_would_have_as_languages(atlas_db, db):
    shutil.copy(atlas_db, db)
    with writing(db) as con:
        con.execute("""
            update raw.clips set role = 'query' where language in ('cat', 'eus');
            insert into raw.corpora select * replace ('query' as role) from raw.corpora;
        """)
    build(db, select=["+placements", "+set_distances"])
    numbers = "select distance, distance_low, distance_high from"
    between = rows(db, f"{numbers} set_distances where language_a = 'cat'")
    assert between == [pytest.approx(*rows(atlas_db, PAIR, "cat", "eus"))]
    # The atlas has no other Romansh than this study has.
    placed = rows(db, f"{numbers} placements where language = 'cat' and neighbor = 'roh'")
    assert placed == [pytest.approx(*rows(atlas_db, PAIR, "cat", "roh"))]


def survey(warehouse, points, villages, speakers, seconds):
    """Villages of one language on a line, from coordinates in the built-in space."""
    clips = replace(
        as_clips(points, villages, 1000 + speakers), seconds=np.full(len(points), seconds)
    )
    ingest_clips(warehouse, vectors_at(clips, ENCODER), ENCODER)
    with writing(warehouse.path) as con:
        con.execute("""
            update raw.clips set language = 'nld', attributes = map {
                'village': language,
                'latitude': (52 + hash(language) % 100 / 200)::varchar,
                'longitude': (4 + language::integer / 20)::varchar
            };
            update raw.recordings set language = 'nld';
            insert into raw.languages values ('nld', 'Dutch', true, 'dutc1256', 'nld');
        """)
    warehouse.build(unit="village", **QUICK)


def test_seven_seconds_from_one_speaker_in_each_village_give_distances_and_maps(
    warehouse, db, tmp_path
):
    rng, n = np.random.default_rng(0), 40
    # All say the same words, so the villages share most of what a clip's noise would be.
    common, eastward = rng.normal(size=(2, AXES))
    points = common + np.outer(np.linspace(-0.3, 0.3, n), eastward) + rng.normal(0, 0.3, (n, AXES))
    survey(warehouse, points, np.arange(n), np.arange(n), 7.0)
    assert value(db, "select count(lda_cosine_high) from language_distances") == n * (n - 1)
    assert "from the centre of 40 villages" in value(db, "select name from spaces")
    found = warehouse.distance_matrix().values[np.triu_indices(n, 1)]
    centred = points - points.mean(axis=0)
    plain = 1 - np.corrcoef(centred)[np.triu_indices(n, 1)]
    assert np.corrcoef(found, plain)[0, 1] > 0.99
    assert value(db, "select mantel_p from mantel_tests where language_group = 'Overall'") == 0.01
    assert "dialect-colours" in {file.stem for file in warehouse.export("figures", tmp_path)}


def test_a_village_with_no_direction_is_in_no_ranking_tree_or_map(warehouse, db, tmp_path):
    rng, villages = np.random.default_rng(0), np.repeat(np.arange(7), 24)
    centres = rng.normal(0, 0.4, (7, AXES))
    centres[3] = np.delete(centres, 3, axis=0).mean(axis=0)
    points = (
        rng.normal(0, 0.5, AXES) + centres[villages] + rng.normal(0, 0.7, (len(villages), AXES))
    )
    survey(warehouse, points, villages, np.arange(len(villages)) // 4, 10.0)
    lost = value(db, "select language from quality_findings where finding = 'no direction'")
    assert lost == "000003"
    own = "select distinct lda_cosine, says_little from language_distances where language_a = ?"
    assert rows(db, own, lost) == [(None, True)]
    for table in ("tree_nodes", "closest_pairs", "neighbor_profiles", "network_languages"):
        assert lost not in str(rows(db, f"from {table}")) and rows(db, f"from {table}")
    files = {file.stem: file for file in warehouse.export("figures", tmp_path / "figures")}
    assert lost not in files["dialect-clusters"].read_text()
    assert lost not in warehouse.export("phylip", tmp_path)[0].read_text()
    features = json.loads(warehouse.export("geojson", tmp_path)[0].read_text())["features"]
    assert features
    warehouse.report(tmp_path / "report.html")


def test_villages_that_cannot_be_told_apart_give_no_tree_map_or_correlation(
    warehouse, db, tmp_path
):
    rng, villages = np.random.default_rng(0), np.repeat(np.arange(9), [60, 12, 12] * 3)
    points = rng.normal(0, 0.5, AXES) + rng.normal(0, 0.7, (len(villages), AXES))
    survey(warehouse, points, villages, np.arange(len(villages)) // 4, 10.0)
    assert value(db, "select languages_differ from spaces") is False
    for table in ("trees", "networks", "mantel_tests", "controlled_correlations", "closest_pairs"):
        assert not rows(db, f"from {table}")
    with pytest.raises(IsophoneError, match=r"no tree.*cannot be told apart"):
        warehouse.export("newick", tmp_path)
    assert not [file for file in warehouse.export("figures", tmp_path) if "dialect" in file.stem]
    assert "cannot be told apart" in Warehouse(db).report(tmp_path / "report.html").read_text()
