"""One warehouse whose encoders each hold an awkward study, since a build is slow."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, value
from scipy.stats import ks_2samp, pearsonr, spearmanr

from isophone import Warehouse
from isophone.ingest.store.connection import ensure_warehouse

GERMANIC = ["afr", "dan", "deu", "eng", "fry", "nld", "swe"]
LANGUAGES = [*GERMANIC, "fin", "hun", "ita", "spa"]
GROUPS = {"Mainland": ["Germanic", "-en", "-afr"], "Mixed": ["Italic", "Finnish", "hun"]}
MARTS = """
    clip_coordinates language_coordinates components dimension_correlations distance_correlations
    mantel_tests regression_terms regression_residuals neighbor_profiles closest_pairs trees
    tree_nodes tree_agreement leave_one_out networks network_languages network_splits
    network_vertices network_edges sample_size_stability quality_findings
""".split()  # noqa: SIM905
SMALL = {
    "too-few-clips": {"languages": ["fin", "hun"], "clips": 4},
    "one": {"languages": ["fin"]},
    "two": {"languages": ["fin", "hun"]},
    "three": {"languages": ["fin", "hun", "ita"]},
    "four": {"languages": ["fin", "hun", "ita", "spa"], "clips": 10},
    "wide": {"languages": GERMANIC, "clips": 12, "dimensions": 128},
    "line": {"languages": GERMANIC, "dimensions": 1},
    "unlabelled": {"languages": ["my-1", "my-2", "my-3", "my-4", "my-5"], "speakers": 0},
}


def flawed_clips():
    """Two dozen speakers a language, with one flaw each in four of the languages."""
    # With this seed, no language is by chance about equally far from all the others.
    clips = vector_table(LANGUAGES, clips=120, speakers=24, seed=34).to_pylist()
    middle = np.mean([clip["embedding"] for clip in clips], axis=0)
    rng = np.random.default_rng(0)
    for row, clip in enumerate(clips):
        language, vector = clip["language"], np.array(clip["embedding"])
        if language == "dan" and row % 3:
            clip["speaker"] = "talkative"
        elif language == "deu":
            clip["speaker"] = f"one of three: {row % 3}"
        elif language == "eng" and row % 2:
            vector[:4] += 6
        elif language == "fry":
            vector = middle + rng.normal(size=len(middle))
        vector[-1] += 3 * (clip["gender"] == "female")
        clip["embedding"] = vector.tolist()
    return clips


def ingest_flawed(warehouse, clips):
    ingest_vectors(warehouse, pa.Table.from_pylist(clips), "flawed")
    other = warehouse.path.with_name("elsewhere.parquet")
    pq.write_table(vector_table(["tur"], clips=60, speakers=12, seed=9), other)
    warehouse.ingest_embeddings(other, "flawed")


@pytest.fixture(scope="module")
def built(once):
    def make(db):
        warehouse = Warehouse(db)
        ingest_flawed(warehouse, flawed_clips())
        ingest_vectors(warehouse, vector_table(LANGUAGES, clips=40, speakers=8), "second")
        for seed, (encoder, shape) in enumerate(SMALL.items(), 1):
            ingest_vectors(warehouse, vector_table(**shape, seed=seed), encoder)
        warehouse.build(groups=GROUPS)

    return once("awkward.duckdb", make)


def filled(db, encoder):
    query = " union ".join(f"select '{mart}' from {mart} where encoder = $1" for mart in MARTS)
    return set(column(db, query, encoder))


def said_to_be_empty(db, encoder):
    query = "select relation from build_notes where encoder is not distinct from ? and note ^@ ?"
    return set(column(db, query, encoder, "Empty: ")) & set(MARTS)


@pytest.mark.parametrize("encoder", ["flawed", "second"])
def test_every_mart_holds_each_encoder(built, encoder):
    assert filled(built, encoder) >= set(MARTS) - {"quality_findings"}


@pytest.mark.parametrize("encoder", SMALL)
def test_exactly_the_empty_marts_have_a_reason(built, encoder):
    assert said_to_be_empty(built, encoder) == set(MARTS) - filled(built, encoder)


def test_a_small_study_gets_what_it_can_support(built):
    assert filled(built, "too-few-clips") == set()
    assert "clip_coordinates" in filled(built, "one")
    assert {"trees", "closest_pairs"}.isdisjoint(filled(built, "two") | filled(built, "line"))
    assert {"trees", "networks", "mantel_tests"} & filled(built, "three") == {"trees"}
    assert {"networks", "regression_terms"} & filled(built, "unlabelled") == {"networks"}
    assert "it takes four languages" in " ".join(str(Warehouse(built).status()).split())


def test_a_warehouse_with_no_clips_builds(db):
    ensure_warehouse(db)
    Warehouse(db).build()
    assert said_to_be_empty(db, None) == set(MARTS)


def test_without_speakers_the_intervals_and_support_are_borrowed(built):
    where = "where encoder = 'unlabelled'"
    assert value(built, f"select count(lda_cosine_low) from language_distances {where}") == 20
    assert value(built, f"select count(support) from tree_nodes {where} and tree = 'overall'") == 3
    notes = " ".join(column(built, f"select note from build_notes {where}"))
    assert "unknown speakers (5)" in notes
    assert "No tests by gender" in notes
    assert not rows(built, f"from quality_findings {where} and finding = 'unknown speakers'")


def test_three_speakers_are_enough_for_intervals_and_support(built):
    query = "select count(*) from language_distances where encoder = 'flawed'"
    assert value(built, f"{query} and lda_cosine_low < lda_cosine_high") == 12 * 11
    query = "select support from tree_nodes where encoder = 'flawed' and tree = 'overall'"
    supports = column(built, f"{query} and n_leaves between 2 and 11")
    assert len(supports) == 10
    assert None not in supports


def test_each_planted_flaw_is_found_and_no_other(built):
    assert rows(
        built, "select language, finding from quality_findings where encoder = 'flawed'"
    ) == [
        ("dan", "dominant speaker"),
        ("deu", "few speakers"),
        ("eng", "two clusters"),
        ("fry", "unstable position"),
        ("tur", "different corpus"),
    ]


def test_gender_tests_match_scipy_and_lda_hides_gender(built):
    query = """
        select {} from clip_coordinates as c join clips using (encoder, clip_id)
        where encoder = 'flawed' and c.gender = ? group by {}
    """
    clips, speakers = (
        ks_2samp(*(column(built, query.format("avg(pc2)", unit), g) for g in ("female", "male")))
        for unit in ("clip_id", "speaker")
    )
    select = "from components where encoder = 'flawed' and method ="
    assert rows(
        built,
        f"select ks_statistic, clip_p, speaker_ks, speaker_p {select} 'pca' and component = 2",
    ) == [pytest.approx((*clips, *speakers))]
    largest = [value(built, f"select max(ks_statistic) {select} ?", m) for m in ("pca", "lda")]
    assert largest[0] > 2 * largest[1]


def test_encoders_are_compared_on_the_languages_they_share(built):
    query = """
        select lda_cosine from language_distances
        where encoder = ? and language_a < language_b and 'tur' not in (language_a, language_b)
        order by language_a, language_b
    """
    a, b = (column(built, query, encoder) for encoder in ("flawed", "second"))
    assert rows(
        built,
        "select pearson_r, spearman_r, n_languages from encoder_agreement "
        "where encoder_a = 'flawed' and encoder_b = 'second'",
    ) == [pytest.approx((pearsonr(a, b)[0], spearmanr(a, b)[0], 11))]


def test_own_groups_join_table_1_and_the_mantel_tests(built):
    for table in ("distance_correlations", "mantel_tests"):
        query = f"select language_group, n_languages from {table} where encoder = 'flawed'"
        sizes = dict(rows(built, query))
        assert (sizes["Mainland"], sizes["Mixed"], sizes["Germanic w/o Afrikaans"]) == (5, 4, 6)
    expected = value(
        built,
        "select corr(exp(lda_cosine), sqrt(geographic_km)) from language_distances "
        "where encoder = 'flawed' and list_has_all(?, [language_a, language_b])",
        ["ita", "spa", "fin", "hun"],
    )
    query = "select emb_geo from distance_correlations where encoder = ? and language_group = ?"
    assert value(built, query, "flawed", "Mixed") == pytest.approx(expected)


def test_ingest_order_and_speakers_names_change_no_number(built, db):
    clips = [{**clip, "speaker": clip["speaker"][::-1]} for clip in reversed(flawed_clips())]
    ingest_flawed(Warehouse(db), clips)
    Warehouse(db).build(groups=GROUPS)
    for mart in [*MARTS, "language_distances"]:
        query = f"from {mart} where encoder = 'flawed' order by all"
        for first, second in zip(rows(built, query), rows(db, query), strict=True):
            for a, b in zip(first, second, strict=True):
                assert a == b or a == pytest.approx(b, rel=1e-8, abs=1e-9), mart
