"""Glottolog and ASJP releases that state no version, licence or citation."""

import shutil

import pytest

from isophone import Warehouse
from isophone.exports import FORMATS
from isophone.ingest.store.connection import holding, writing
from isophone.report.methods import methods
from isophone.report.study import Study

UNNAMED = "update sources set version = null, {} where kind = 'reference'"


@pytest.mark.parametrize(
    "lost", ["licence = null", "citation = null", "licence = null, citation = null"]
)
def test_exports_credit_what_is_known(edited, tmp_path, lost):
    warehouse = Warehouse(edited(UNNAMED.format(lost)))
    for form in FORMATS.keys() - {
        "figures",
        "parquet",
        "csv",
        "atlas",
        "tiers",
        "manifest",
        "tables",
    }:
        for file in warehouse.export(form, tmp_path / form):
            assert "None" not in file.read_text(encoding="utf-8")


def test_the_report_says_that_the_version_is_unknown(atlas_db, db):
    with holding(shutil.copy(atlas_db, db)) as con:
        con.execute(UNNAMED.format("licence = null, citation = null"))
        text = " ".join(methods(Study(con, None), []).paragraphs)
    assert "Glottolog's (version unknown)" in text
    assert "ASJP (version unknown)" in text


def test_status_says_that_the_version_is_unknown(warehouse, db):
    with writing(db) as con:
        con.execute("insert into raw.releases values ('asjp', null, null, null, true)")
    assert "Reference asjp: official release (version unknown)" in str(warehouse.status())
