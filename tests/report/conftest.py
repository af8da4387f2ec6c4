import os
import shutil

import duckdb
import pytest
from generated import ingest_vectors, vector_table
from report_examples import AWKWARD, MANY_LANGUAGES, PLACED, PRIVATE_FOLDER

from isophone import Warehouse
from isophone.report.page import write_report

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def real_db(atlas_db, tmp_path_factory):
    """The 54 real languages, with two of them renamed and two sets placed."""
    db = tmp_path_factory.mktemp("real") / "real.duckdb"
    shutil.copy(atlas_db, db)
    with duckdb.connect(db) as con:
        con.execute("update languages set name = ? where language = 'hun'", [AWKWARD[0]])
        con.execute("update languages set name = ? where language = 'tur'", [AWKWARD[1]])
        con.execute(
            "update sources set version = ? || version where kind = 'encoder'", [PRIVATE_FOLDER]
        )
        con.execute(
            "insert into rejected_clips by name select ? as path, 'silent' as reason",
            [f"{PRIVATE_FOLDER}Rivke.wav"],
        )
        con.execute(PLACED)
    return db


@pytest.fixture(scope="session")
def real_page(real_db, once):
    return once("real.html", lambda out: write_report(real_db, out))


@pytest.fixture(scope="session")
def generated_db(once):
    """Imported vectors, with an encoder for each size of study."""

    def make(db):
        warehouse = Warehouse(db)
        for encoder, table in {
            "many": vector_table(MANY_LANGUAGES, clips=10, dimensions=12, speakers=5),
            "one": vector_table(["fin"]),
            "two": vector_table(["fin", "ekk"]),
            "o'three": vector_table(AWKWARD, speakers=0),
            "pacific": vector_table(
                ["haw", "smo", "fij", "jpn", "kor", "vie", "tha", "my dialect"]
            ),
        }.items():
            ingest_vectors(warehouse, table, encoder)
        warehouse.build(encoder="pacific", n_permutations=19, n_resamples=10, fid_sample_size=10)

    return once("report.duckdb", make)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
