"""The default build of the 54 real languages."""

import shutil
from itertools import combinations

import duckdb
import numpy as np
import pytest
from queries import column, rows, value
from scipy.spatial.distance import cosine
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import haversine_distances

from isophone import IsophoneError, Warehouse
from isophone.warehouse.build import build

VECTORS = (
    "select list(vector order by clip_id) from clips join raw.embeddings using (encoder, clip_id)"
)


def pair(db, measure, a, b):
    query = f"select {measure} from language_distances where language_a = ? and language_b = ?"
    return value(db, query, a, b)


def test_every_ordered_pair_is_there_once_and_symmetric(atlas_db):
    assert value(atlas_db, "select count(*) from language_distances") == 54 * 53
    swapped = (
        "select * replace (language_b as language_a, language_a as language_b, "
        "name_b as name_a, name_a as name_b)"
    )
    assert not rows(atlas_db, f"{swapped} from language_distances except from language_distances")


def test_finnish_is_nearest_to_estonian_by_key_or_name(atlas_db):
    nearest = column(atlas_db, "select neighbor from nearest_languages('fin', k := 3)")
    assert (len(nearest), nearest[0]) == (3, "ekk")
    assert column(atlas_db, "select neighbor from nearest_languages('finnish')")[:3] == nearest
    by_subquery = "nearest_languages('fin', k := 3, encoder := (select encoder from spaces))"
    assert column(atlas_db, f"select neighbor from {by_subquery}") == nearest
    with pytest.raises(IsophoneError, match=r"no fim among the languages.*Finnish"):
        Warehouse(atlas_db).sql("from nearest_languages('fim')")


def test_few_clips_are_dropped_and_they_fit_their_language_badly(atlas_db):
    found = rows(
        atlas_db,
        "select language, is_used, vector from clips join raw.embeddings using (encoder, clip_id) "
        "where role = 'reference'",
    )
    languages, used, vectors = map(np.array, zip(*found, strict=True))
    scores = silhouette_samples(vectors, languages, metric="cosine")
    assert 0 < (~used).mean() < 0.05
    assert np.median(scores[~used]) < np.quantile(scores, 0.1)


def test_a_share_of_outliers_is_the_lowest_by_silhouette(atlas_db, db):
    shutil.copy(atlas_db, db)
    build(db, {"outlier_share": 0.1}, ["+clips"])
    found = rows(
        db, "select language, is_used, vector from clips join raw.embeddings using (clip_id)"
    )
    languages, used, vectors = map(np.array, zip(*found, strict=True))
    scores = silhouette_samples(vectors, languages, metric="cosine")
    for own in (languages == language for language in set(languages)):
        assert (~used[own]).sum() == own.sum() // 10
        assert scores[own & ~used].max() < scores[own & used].min()


def test_raw_cosine_is_between_the_means_of_the_used_clips(atlas_db):
    a, b = (value(atlas_db, f"{VECTORS} where is_used and language = ?", k) for k in ("fin", "tha"))
    expected = cosine(np.mean(a, axis=0), np.mean(b, axis=0))
    assert pair(atlas_db, "raw_cosine", "tha", "fin") == pytest.approx(expected)


def test_kilometres_match_scikit_learn(atlas_db):
    points = rows(atlas_db, "select latitude, longitude from languages order by language")
    expected = 6371.0088 * haversine_distances(np.radians(points))
    query = "select geographic_km from language_distances where language_a < language_b"
    found = column(atlas_db, f"{query} order by language_a, language_b")
    np.testing.assert_allclose(found, [expected[i] for i in combinations(range(54), 2)], rtol=1e-8)


def test_fid_has_one_sample_size_and_a_floor_under_most_pairs(atlas_db):
    ((sizes, share),) = rows(
        atlas_db,
        "select list(distinct fid_sample_size), avg((fid > fid_floor)::int) "
        "from language_distances",
    )
    assert sizes == [25]
    assert 0.9 < share < 1


def test_the_udfs_answer_in_sql(atlas_db):
    ((ldnd, fid),) = zip(
        *Warehouse(atlas_db)
        .sql("select ldnd('DUTCH', 'ENGLISH'), frechet_distance([[0], [2]], [[3], [5]])")
        .to_pydict()
        .values(),
        strict=True,
    )
    assert ldnd == pytest.approx(pair(atlas_db, "lexical_ldnd", "nld", "eng"))
    assert (ldnd, fid) == pytest.approx((0.6113, 9), abs=1e-4)


def test_confusions_add_up_and_show_a_catch_all_label(atlas_db):
    totals = column(atlas_db, "select sum(rate) from language_confusions group by role, language")
    assert totals == pytest.approx([1] * len(totals))
    query = (
        "from language_confusions where role = 'reference' and language = 'fin' and is_own_label"
    )
    accuracy = "select accuracy_before_filter from language_samples where language = 'fin'"
    assert value(atlas_db, f"select rate {query}") == pytest.approx(value(atlas_db, accuracy))
    base_rate = "select max(base_rate) from language_confusions where predicted_language = ?"
    assert value(atlas_db, base_rate, "lat") > 5 * value(atlas_db, base_rate, "fin")


def test_accuracy_is_undefined_for_a_language_the_encoder_never_learnt(atlas_db):
    query = "select is_trained, accuracy_before_filter from language_samples where language = 'gle'"
    assert rows(atlas_db, query) == [(False, None)]


def test_sources_credit_the_data_and_record_the_settings(atlas_db):
    sources = {
        name: rest for name, *rest in rows(atlas_db, "select name, version, citation from sources")
    }
    assert "Common Voice" in sources["common_voice"][1]
    assert sources["max_clips"][0] == "1000"
    assert {"glottolog", "asjp", "whisper-base"} < set(sources)


def test_a_renamed_file_stands_alone_in_a_plain_client(atlas_db, tmp_path):
    with duckdb.connect(shutil.copy(atlas_db, tmp_path / "other name.duckdb")) as con:
        relations = con.sql("select table_schema, table_name from information_schema.tables")
        for schema, name in relations.fetchall():
            con.sql(f"from {schema}.{name} limit 1").fetchall()
        assert len(con.sql("from nearest_languages('fin')").fetchall()) == 5
