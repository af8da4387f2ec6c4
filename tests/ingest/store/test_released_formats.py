"""A warehouse that a released version wrote, and whose audio is gone, still works whole."""

import csv
import io
import json
import zipfile
from functools import partial

import duckdb
import pytest
from generated import ingest_vectors, vector_table
from queries import clip_counts, column, rows, value
from typer.testing import CliRunner

from isophone import IsophoneError, Warehouse
from isophone.cli import app
from isophone.exports import FORMATS
from isophone.ingest.store.connection import CONFIG, FORMAT_VERSION, holding

COLUMNS = """
    select table_name, column_name, data_type, is_nullable from information_schema.columns
    where table_schema = 'raw' order by table_name, ordinal_position
"""
FORMAT = "select value::integer from raw.meta where key = 'format_version'"


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def released(data, tmp_path, version):
    with zipfile.ZipFile(data / "released" / f"format-{version}.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / f"format-{version}.duckdb"


def printed_rows(db, query):
    result = CliRunner().invoke(app, ["sql", query, "--db", str(db), "--format", "csv"])
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_it_builds_the_same_results_and_takes_new_languages(released, version):
    warehouse = Warehouse(released)
    if version == 1:
        warehouse.build(recipe="paper", min_clips=10)
    else:
        differences = warehouse.repeat(released.with_name("study.json"))
        # The shipped PHOIBLE and WALS have gained languages that this study does not have.
        assert differences[0].startswith("It was built by isophone 0.2.0")
        assert differences[1:] == ["The measures of phoible, wals differ."]
    for query, expected in json.loads(released.with_name("expected.json").read_text()).values():
        assert printed_rows(released, query) == expected

    before = clip_counts(released)
    ingest_vectors(warehouse, vector_table(["tur"], clips=12), "another")
    assert clip_counts(released) == {**before, "tur": 12}


def test_looking_at_it_changes_no_byte(released):
    before = released.read_bytes()
    assert "whisper-tiny" in str(Warehouse(released).status())
    assert Warehouse(released).sql("select count(*) as n from raw.clips")["n"][0].as_py() > 50
    assert released.read_bytes() == before


def test_upgrading_keeps_every_value_and_gives_the_schema_of_a_new_file(
    released, version, warehouse, db
):
    tables = column(released, "select table_name from duckdb_tables() where schema_name = 'raw'")
    old_columns = {
        table: ", ".join(
            "[(s.source_id, s.start_s, s.end_s) for s in spans]" if name == "spans" else f'"{name}"'
            for owner, name, *_ in rows(released, COLUMNS)
            if owner == table
        )
        for table in set(tables) - {"meta"}
    }

    def contents():
        return {t: rows(released, f"select {c} from raw.{t}") for t, c in old_columns.items()}

    before = contents()
    assert value(released, FORMAT) == version
    with holding(released):
        pass
    assert value(released, FORMAT) == FORMAT_VERSION
    assert contents() == before
    ingest_vectors(warehouse, vector_table(["tur"]))
    assert rows(released, COLUMNS) == rows(db, COLUMNS)


@pytest.mark.parametrize("version", [1])
def test_an_upgrade_that_fails_leaves_the_old_format(released):
    with duckdb.connect(released, config=CONFIG) as con:
        con.execute("create table raw.speakers (in_the_way integer)")
    before = rows(released, COLUMNS)
    with pytest.raises(duckdb.CatalogException), holding(released):
        pass
    assert (value(released, FORMAT), rows(released, COLUMNS)) == (1, before)


def test_each_export_works_on_it_or_asks_for_a_build(released, version, tmp_path):
    warehouse = Warehouse(released)
    assert "another version of isophone. Run `isophone build" in str(warehouse.status())
    for form in FORMATS:
        layout = {"layout": "csv"} if form == "manifest" else {}
        export = partial(warehouse.export, form, tmp_path / form, include_private=True, **layout)
        if version == 1 or form == "study":
            with pytest.raises(IsophoneError, match="isophone build"):
                export()
        elif form == "manifest":
            with pytest.raises(IsophoneError, match="have moved"):
                export()
        else:
            assert all(file.stat().st_size for file in export())


def test_a_build_drops_the_models_that_are_retired(released):
    Warehouse(released).build(recipe="paper", min_clips=10)
    unlogged = """
        select table_name from information_schema.tables
        where table_schema in ('main_intermediate', 'main_staging')
        except select relation from main_intermediate.build_log
    """
    assert column(released, unlogged) == ["build_log"]
