import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from queries import word_list_pairs

from isophone.base.sql import scalar
from isophone.ingest.languages import resolve_labels
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.languages.shipped import DATA, shipped_rows
from isophone.ingest.store.connection import reading, writing
from isophone.warehouse.lexicon import lexical_distances
from isophone.warehouse.udfs import register_udfs

TOLERANCE = 1e-4


def keys_of(labels):
    return [resolve_label(label).key for label in labels]


def distances(db, doculects, keep_loans):
    with reading(db) as con:
        rows = lexical_distances(con, word_list_pairs(doculects), keep_loans).to_pylist()
    return {frozenset((row["doculect_a"], row["doculect_b"])): row["ldnd"] for row in rows}


def test_the_papers_languages_get_their_group_place_and_lists(either_db, facts, read_rows):
    paper = read_rows("paper/languages.csv")
    keys = keys_of(row["iso"] for row in paper)
    standard, first = facts(either_db, keys), facts(either_db, keys, "first")
    for key, row in zip(keys, paper, strict=True):
        found = standard[key]
        assert found["family"] == row["glottolog_family"]
        assert ("Isolate" if found["is_isolate"] else found["subfamily"]) == row["glottolog_group"]
        assert (first[key]["asjp_doculect"] or "") == row["first_listed_doculect"]
        # The paper's Romansh is Sursilvan, which has a key of its own here.
        assert (found["asjp_doculect"] or "") == row["asjp_doculect"] or key == "roh"


def test_official_coordinates_are_glottologs(official_db, facts, read_rows):
    paper = [row for row in read_rows("paper/languages.csv") if row["iso"] != "epo"]
    found = facts(official_db, keys_of(row["iso"] for row in paper)).values()
    assert [(one["latitude"], one["longitude"]) for one in found] == [
        (float(row["latitude"]), float(row["longitude"])) for row in paper
    ]


def test_classification_runs_from_the_family_down(either_db, facts):
    path = facts(either_db, ["srp"])["srp"]["classification"]
    assert path[:3] == ["indo1319", "clas1257", "balt1263"]
    assert path[-2:] == ["sout1528", "serb1264"]


def test_isolates_and_artificial_languages(either_db, facts):
    basque, burushaski, esperanto = facts(either_db, ["eus", "bsk", "epo"]).values()
    assert (basque["is_isolate"], basque["is_genealogical"]) == (True, True)
    assert basque["family"] != burushaski["family"]
    assert (esperanto["is_genealogical"], esperanto["latitude"]) == (False, None)


def test_macrolanguages_reach_glottolog_and_varieties_stay_apart(either_db, facts):
    labels = ["zh-CN", "zh-HK", "ar", "fa", "et", "sw", "rm-sursilv", "rm-vallader", "my_village"]
    *known, own = facts(either_db, keys_of(labels)).values()
    assert {one["language"]: (one["glottocode"], one["asjp_doculect"]) for one in known} == {
        "cmn": ("mand1415", "MANDARIN"),
        "yue-hk": ("xian1255", "CANTONESE"),
        "arb": ("stan1318", "STANDARD_ARABIC"),
        "pes": ("west2369", "PERSIAN"),
        "ekk": ("esto1258", "ESTONIAN"),
        "swh": ("swah1253", "SWAHILI"),
        "roh-sursilv": ("surs1244", "ROMANSH_SURSILVAN"),
        "roh-vallader": ("lowe1386", "ROMANSH_VALLADER"),
    }
    assert all(one["latitude"] is not None for one in known)
    filled = {column for column, value in own.items() if value not in (None, False)}
    assert filled == {"language", "spoken", "name", "base_language", "no_word_list_reason"}


def test_no_word_list_gives_no_number_but_a_reason(either_db, facts):
    found = facts(either_db, ["lav", "lit", "ltg", "snd", "eng-site2", "indo1319"])
    doculects = [one["asjp_doculect"] for one in found.values()]
    assert doculects == ["LATVIAN", "LITHUANIAN", None, None, None, None]
    assert "no list of 28 or more concepts" in found["ltg"]["no_word_list_reason"]
    assert found["lav"]["no_word_list_reason"] is None
    with reading(either_db) as con:
        pairs = lexical_distances(con, word_list_pairs([*doculects, "NO_SUCH_LIST"]))
        (row,) = pairs.drop_null().to_pylist()
        assert "20" in scalar(con, "select version from raw.releases where name = 'asjp'")
    assert (row["doculect_a"], row["doculect_b"]) == ("LATVIAN", "LITHUANIAN")
    assert 28 <= row["n_concepts"] <= 40


def test_a_language_outside_the_shipped_table_gets_its_list_from_the_release(
    db, official_db, facts
):
    assert "isophone ingest asjp" in facts(db, ["tbh"])["tbh"]["no_word_list_reason"]
    assert facts(official_db, ["tbh"])["tbh"]["asjp_doculect"] == "THURAWAL"


@pytest.mark.parametrize(
    ("function", "column"), [("ldnd_with_loans", "ldnd"), ("ldnd", "ldnd_holman_loans_dropped")]
)
def test_ldnd_matches_the_authors_programs(official_db, read_rows, function, column):
    oracle = pa.Table.from_pylist([row for row in read_rows("oracles/ldnd.csv") if row[column]])
    with reading(official_db) as con:
        register_udfs(con)
        con.register("oracle", oracle)
        query = f"select {function}(doculect_a, doculect_b), {column}::double from oracle"
        ours, theirs = zip(*con.execute(query).fetchall(), strict=True)
    assert len(ours) >= 297
    assert ours == pytest.approx(theirs, abs=TOLERANCE)


@pytest.mark.parametrize("loans", ["kept", "dropped"])
def test_the_shipped_table_matches_holmans_program(db, read_rows, loans):
    lists = {row["iso"]: row["asjp_doculect"] for row in read_rows("paper/languages.csv")}
    ours = distances(db, list(lists.values()), keep_loans=loans == "kept")
    pairs = read_rows("oracles/paper_pairs.csv")
    assert [ours[frozenset((lists[row["iso_a"]], lists[row["iso_b"]]))] for row in pairs] == (
        pytest.approx([float(row[f"ldnd_holman_loans_{loans}"]) for row in pairs], abs=TOLERANCE)
    )


@pytest.mark.parametrize(("rule", "keep_loans"), [("standard", False), ("first", True)])
def test_the_shipped_table_is_what_the_release_gives(db, official_db, facts, rule, keep_loans):
    labels = [label for _, row in shipped_rows("corpus_labels.csv") for label in row.split()]
    keys = sorted({language.key for language in resolve_labels([*labels, "roh"]).values()})
    shipped, official = (
        [one["asjp_doculect"] for one in facts(each, keys, rule).values()]
        for each in (db, official_db)
    )
    assert shipped == official
    assert distances(db, shipped[::3], keep_loans) == pytest.approx(
        distances(official_db, shipped[::3], keep_loans), abs=1.1e-5
    )


@pytest.mark.parametrize("label", ["iso", "cv_locale"])
def test_geography_against_vocabulary_is_the_papers_table_1(official_db, facts, read_rows, label):
    paper = [row for row in read_rows("paper/languages.csv") if row["in_first_102"] == "true"]
    found = list(facts(official_db, keys_of(row[label] for row in paper), "first").values())
    key, family, subfamily, doculect, latitude, longitude = (
        np.array([one[name] for one in found])
        for name in ("language", "family", "subfamily", "asjp_doculect", "latitude", "longitude")
    )
    a, b = np.triu_indices(len(found), 1)
    y, x = np.radians(latitude), np.radians(longitude)
    cosine = np.sin(y[a]) * np.sin(y[b]) + np.cos(y[a]) * np.cos(y[b]) * np.cos(x[a] - x[b])
    km = 6371.0088 * np.arccos(cosine.clip(-1, 1))
    ldnd_of = distances(official_db, doculect.tolist(), keep_loans=True)
    ldnd = np.array(
        [
            ldnd_of.get(frozenset(pair), np.nan)
            for pair in zip(doculect[a], doculect[b], strict=True)
        ]
    )

    def within(members):
        return members[a] & members[b]

    special = {
        "Overall": within(key != ""),
        "Overall-related": family[a] == family[b],
        "Overall-nonrelated": family[a] != family[b],
        "Germanic w/o Afrikaans": within((subfamily == "Germanic") & (key != "afr")),
    }
    gaps = []
    for row in read_rows("oracles/table1_geo_lex.csv"):
        group = row["group"]
        used = special.get(group, within((family == group) | (subfamily == group)))
        used &= (km > 0.001) & ~np.isnan(ldnd)
        gaps.append(np.corrcoef(np.sqrt(km[used]), np.exp(ldnd[used]))[0, 1] - float(row["paper"]))
    assert (len(found), len(gaps)) == (102, 12)
    assert np.abs(gaps).mean() <= 0.025


def test_the_udf_is_symmetric_and_null_for_unknown_lists(either_db):
    with reading(either_db) as con:
        register_udfs(con)
        con.execute("set threads = 4")
        rows = con.execute(
            "select distinct ldnd(a, b) = ldnd(b, a), ldnd(a, b) "
            "from (values ('DUTCH', 'ENGLISH'), ('DUTCH', 'x''; --'), (null, 'DUTCH')) t(a, b), "
            "range(1000) order by 1"
        ).fetchall()
    assert rows == [(True, pytest.approx(0.6113, abs=TOLERANCE)), (None, None)]


@pytest.mark.parametrize(("function", "keep_loans"), [("ldnd", False), ("ldnd_with_loans", True)])
def test_the_udf_gives_what_the_model_gives(either_db, function, keep_loans):
    names = sorted(set(pq.read_table(DATA / "ldnd.parquet")["doculect_a"].to_pylist()))[:30]
    with reading(either_db) as con:
        register_udfs(con)
        con.register("modelled", lexical_distances(con, word_list_pairs(names), keep_loans))
        is_equal = f"{function}(doculect_b, doculect_a) is not distinct from ldnd"
        found = con.execute(f"select count(ldnd) > 300, bool_and({is_equal}) from modelled")
        assert found.fetchall() == [(True, True)]


def test_the_udf_works_inside_a_writing_transaction_and_lets_the_file_go(db):
    with writing(db) as con:
        register_udfs(con)
        con.execute("create table near as select ldnd('DUTCH', 'ENGLISH') as ldnd")
    with reading(db) as con:  # fails while any writable connection is left open
        assert scalar(con, "from near") == pytest.approx(0.6113, abs=TOLERANCE)


def test_registering_the_udfs_loads_nothing():
    script = (
        "import sys, duckdb; from isophone.warehouse.udfs import register_udfs;"
        "register_udfs(duckdb.connect());"
        "assert not {'rapidfuzz', 'pyarrow', 'isophone.ingest.languages'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
