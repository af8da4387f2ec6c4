"""A removal, plain dbt and every command that we advise keep the settings of the last build."""

import re
import shlex

import pyarrow as pa
import pytest
from generated import ingest_vectors, vector_table
from queries import column, rows, run_dbt, run_interrupted
from typer.testing import CliRunner

from isophone import IsophoneError, Warehouse
from isophone.cli import app
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness, build_command, last_settings
from isophone.warehouse.build import build
from isophone.warehouse.choices import surviving_settings
from isophone.warehouse.project import project_folder
from isophone.warehouse.settings import resolve_settings

SETTINGS_ONLY = ["+int_settings"]


def stored(db):
    with reading(db) as con:
        return last_settings(con)


def test_a_killed_removal_keeps_the_settings_and_a_second_one_finishes(warehouse, db):
    ingest_vectors(warehouse, vector_table(["fi", "sv"], clips=24, speakers=2))
    gone, *kept = ["fi-voice-0", "fi-voice-1", "sv-voice-0"]
    settings = {"unit": "speaker", "seed": 7}
    named = {"languages": [gone, *kept], "groups": {"ours": [gone, *kept], "alone": [gone]}}
    build(db, settings | named, SETTINGS_ONLY)
    assert gone.encode() in db.read_bytes()

    command = ["remove", "--speaker", gone, "--yes", "--db", str(db)]
    assert (
        run_interrupted("kill", "isophone.warehouse.build.check_settings", 1, *command).returncode
        == -9
    )
    assert gone.encode() not in db.read_bytes()
    assert warehouse.status().freshness is Freshness.MIXED
    expected = {"recipe": "default", **settings, "languages": kept, "groups": {"ours": kept}}
    assert stored(db) == expected

    assert CliRunner().invoke(app, command).exit_code == 0
    assert warehouse.status().freshness is Freshness.FRESH
    assert column(db, "select language from languages") == kept
    assert stored(db) == expected
    with pytest.raises(IsophoneError, match="Nothing in the warehouse matches"):
        warehouse.remove(speaker=gone)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"languages": ["Finnish", "sv"], "seed": 7}, {"languages": ["Finnish"], "seed": 7}),
        ({"languages": ["sv"]}, {"languages": []}),
        ({"encoder": "gone", "vector": "gone", "recipe": "paper"}, {"recipe": "paper"}),
        ({"unit": "village", "languages": ["Bor", "fi"]}, {"languages": ["fi"]}),
        (
            {"groups": {"a": ["Uralic", "-sv", "de"], "b": ["Turkic"]}},
            {"groups": {"a": ["Uralic", "de"]}},
        ),
        (
            {"languages": ["fi"], "groups": {"a": ["fi", "de"]}},
            {"languages": ["fi"], "groups": {"a": ["fi"]}},
        ),
    ],
)
def test_settings_lose_only_what_the_warehouse_has_lost(warehouse, db, given, kept):
    ingest_vectors(warehouse, vector_table(["fi", "de"]))
    with reading(db) as con:
        assert surviving_settings(con, given) == kept


def test_plain_dbt_keeps_the_settings_and_isophone_build_does_not(warehouse, db, tmp_path):
    ingest_vectors(warehouse, vector_table(["fi"]))
    used = "select recipe, settings ->> 'seed' from main_intermediate.int_settings"
    build(db, {"recipe": "paper", "seed": 7}, SETTINGS_ONLY)
    select = ["--select", *SETTINGS_ONLY, "stg_clips"]
    run_dbt(project_folder(), tmp_path, "build", *select, ISOPHONE_DB=str(db))
    assert rows(db, used) == [("paper", "7")]
    log = "select distinct settings from main_intermediate.build_log where settings is not null"
    assert column(db, log) == ['{"recipe": "paper", "seed": 7}']
    build(db, select=SETTINGS_ONLY)
    assert rows(db, used) == [("default", "0")]


def test_the_advised_command_repeats_the_build(tmp_path, monkeypatch):
    warehouse = Warehouse(tmp_path / "K'iche' $study" / "a b.duckdb")
    warehouse.path.parent.mkdir()
    villages = ["Bor, Upper", 'o\'er "the" hill']
    table = vector_table(["fi", "sv"]).append_column("Home village", pa.array(villages * 30))
    ingest_vectors(warehouse, table)
    settings = {
        "recipe": "paper",
        "unit": "Home village",
        "languages": villages,
        "groups": {"the north": [*villages, f"-{villages[0]}"]},
        "use_atlas": True,
        "outlier_share": 0,
    }
    build(warehouse.path, settings, SETTINGS_ONLY)
    (tmp_path / "facts.csv").write_text("language,name\nfi,Suomi\n")
    db = ["--db", str(warehouse.path)]
    advice = [
        CliRunner().invoke(app, [*command, *db]).output
        for command in (
            ["status"],
            ["sql", "select 1"],
            ["report"],
            ["export", "matrix", "--out", str(tmp_path / "matrix.csv")],
            ["ingest", "overrides", str(tmp_path / "facts.csv")],
        )
    ]
    (command,) = {re.search("Run `(isophone build.*)`", text)[1] for text in advice}

    builds = []
    monkeypatch.setattr(Warehouse, "build", lambda self, **given: builds.append((self.path, given)))
    monkeypatch.setattr("isophone.cli.studying.print_findings", lambda _: None)
    assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
    ((path, given),) = builds
    assert (path, resolve_settings(given)) == (warehouse.path, resolve_settings(settings))

    monkeypatch.setenv("ISOPHONE_DB", str(warehouse.path))
    with reading(warehouse.path) as con:
        assert build_command(con, {"recipe": "default"}) == "isophone build"
