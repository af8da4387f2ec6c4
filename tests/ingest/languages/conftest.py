import csv

import pytest

from isophone.ingest.reference_data import ingest_asjp, ingest_glottolog
from isophone.ingest.store.connection import reading, writing
from isophone.ingest.store.reference_data import store_languages
from isophone.warehouse.facts import language_facts


@pytest.fixture
def db(tmp_path):
    """A warehouse with the built-in facts only."""
    path = tmp_path / "study.duckdb"
    with writing(path) as con:
        store_languages(con, [])
    return path


@pytest.fixture(scope="session")
def official_db(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("official") / "official.duckdb"
    ingest_glottolog(path, data / "glottolog")
    ingest_asjp(path, data / "asjp" / "asjp-v20.zip")
    return path


@pytest.fixture(params=["db", "official_db"])
def either_db(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def read_rows(data):
    def read(name):
        with (data / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture(scope="session")
def facts():
    def by_key(db, keys, word_list="standard"):
        with reading(db) as con:
            return language_facts(con, keys, word_list=word_list)

    return by_key
