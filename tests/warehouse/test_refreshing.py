"""A build keeps the means of the languages that have not changed, and gives the same marts."""

import shutil

import duckdb
from common_voice_atlas import ingest_clips
from queries import column, rows
from refresh_cost import different_marts, generated

from isophone import Warehouse
from isophone.ingest.store.connection import CONFIG

QUICK = {"n_permutations": 19, "n_resamples": 10}


def test_a_refresh_gives_the_marts_of_a_full_build(warehouse, db, tmp_path):
    clips = [generated(key, 15, seed) for seed, key in enumerate(["deu", "ekk", "fin", "hun"])]
    fewer = clips[2][clips[2].ids < "fin-00012"]
    ingest_clips(warehouse, clips[0] + clips[1] + fewer)
    anew = Warehouse(shutil.copy(db, tmp_path / "anew.duckdb"))
    warehouse.build(**QUICK)
    with duckdb.connect(db, config=CONFIG) as con:
        con.execute("update speaker_coordinates set is_word_list = null")
    for each in (warehouse, anew):
        ingest_clips(each, clips[2] + clips[3])
    warehouse.build(**QUICK)
    kept = "select distinct language from speaker_coordinates where is_word_list is null order by 1"
    assert column(db, kept) == ["deu", "ekk"]

    with duckdb.connect(db, config=CONFIG) as con:
        con.execute("update speaker_coordinates set is_word_list = false")
    for each in (warehouse, anew):
        each.build(languages=["ekk", "fin", "hun"], **QUICK)
    assert different_marts(db, anew.path) == []
    counts = "select language, sum(n_clips) from speaker_coordinates group by all order by all"
    assert rows(db, counts) == [("ekk", 15), ("fin", 15), ("hun", 15)]
