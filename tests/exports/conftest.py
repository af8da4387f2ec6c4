import shutil

import pyarrow as pa
import pytest
from generated import ingest_vectors, vector_table

from isophone import Warehouse
from isophone.ingest.store.connection import holding, writing

OVERRIDES = """\
language,name,latitude,longitude
nan,Min Nan,,
quc,K'iche',,
mri,Māori,-38.0,176.0
haw,"Hawaiian (Ni'ihau); [a, b]",21.9,-160.1
"""
# The last has no coordinates and no word list, and a spreadsheet would run its label.
LANGUAGES = ["nan", "quc", "mri", "haw", "fin", "ekk", "hun", "=1+1"]
# As if recordings had been placed, and another had failed with a message that quotes its path.
EDITS = """
    update raw.recordings set role = 'query', stated_duration_s = 5 where language = 'gla';
    update raw.clips set role = 'query', duration_s = 5 where language = 'gla';
    insert into raw.corpora select * replace ('query' as role) from raw.corpora;
    insert into raw.encoder_labels
    values ('main', 1, 'fi', 'fin', null), ('main', 2, 'hu', 'hun', null);
    insert into raw.predictions
    select encoder, clip_id, [0.75, 0.25] from raw.embeddings where encoder = 'main';
    insert into raw.recordings (role, corpus, origin, path, language, problem) values (
        'reference', 'main', '/private-folder', '/private-folder/private-take.wav', 'fin',
        'cannot be decoded: /private-folder/private-take.wav'
    );
"""


@pytest.fixture(scope="session")
def study(once):
    """A small built warehouse with awkward names. All that is private in it says "private-"."""

    def make(db):
        folder = db.parent / "private-folder"
        folder.mkdir(exist_ok=True)
        warehouse = Warehouse(folder / "study.duckdb")
        for encoder, languages in (("main", [*LANGUAGES, "gla"]), ("other", LANGUAGES[:2])):
            ingest_vectors(warehouse, _recorded(languages), encoder)
        (folder / "overrides.csv").write_text(OVERRIDES, encoding="utf-8")
        warehouse.ingest_overrides(folder / "overrides.csv")
        with writing(warehouse.path) as con:
            con.execute(EDITS)
        warehouse.build(n_permutations=19, n_resamples=10)
        warehouse.path.rename(db)

    return once("exports.duckdb", make)


def _recorded(languages):
    rows = vector_table(languages, clips=24).to_pylist()
    for number, row in enumerate(rows):
        # One dominant speaker, so that the quality findings have something to say about them.
        voice = "fin-voice-0" if row["language"] == "fin" and number % 24 > 3 else row["speaker"]
        row |= {"speaker": f"private-{voice}", "home": f"private-address-{number}"}
    return pa.Table.from_pylist(rows)


@pytest.fixture
def edited(study, db):
    """A copy of the study after some SQL."""

    def edit(sql):
        shutil.copy(study, db)
        with holding(db) as con:
            con.execute(sql)
        return db

    return edit


@pytest.fixture(scope="session")
def stored(study):
    """One measure of the study as {(a, b): distance}, straight from the mart."""
    rows = Warehouse(study).sql("from language_distances where encoder = 'main'").to_pylist()

    def distances(measure="lda_cosine"):
        return {(row["language_a"], row["language_b"]): row[measure] for row in rows}

    return distances
