"""One small warehouse through builds, a failure, the user's own models and a removal.

A build takes many seconds, so the steps share theirs.
"""

import shutil
import subprocess
import sys

import duckdb
import pytest
from generated import ingest_vectors, vector_table
from queries import clip_counts, column, notebook, rows, run_dbt, run_interrupted, value
from typer.testing import CliRunner

from isophone import IsophoneError, Warehouse
from isophone.cli import app
from isophone.ingest.store.drafts import draft_of
from isophone.ingest.store.freshness import Freshness
from isophone.warehouse.build import build
from isophone.warehouse.project import project_folder


@pytest.fixture(scope="module")
def two_languages(once, tmp_path_factory):
    """Built by plain `dbt build`, unit tests and all."""

    def make(db):
        ingest_vectors(Warehouse(db), vector_table(["fi", "my village", "sv"], [30, 30, 4], 64))
        scratch = tmp_path_factory.mktemp("dbt")
        assert "unit_test" in run_dbt(project_folder(), scratch, "build", ISOPHONE_DB=str(db))

    return once("two.duckdb", make)


@pytest.fixture
def built(two_languages, tmp_path):
    folder = tmp_path / "K'iche' study"
    folder.mkdir()
    (folder / "a b.duckdb").write_bytes(two_languages.read_bytes())
    return Warehouse(folder / "a b.duckdb")


def test_two_languages_have_no_lda_cosine_and_status_says_why(built):
    found = rows(
        built.path,
        "select lda_cosine, raw_cosine > 0, fid > 0, geographic_km from language_distances",
    )
    assert found == [(None, True, True, None)] * 2
    assert column(built.path, "select neighbor from nearest_languages('fin')") == ["my village"]
    status = " ".join(str(built.status()).split())
    assert "it is always 2" in status
    assert "fewer than 10 clips and under 20 s of speech: swe (4)" in status
    assert built.status().freshness is Freshness.FRESH


def test_plain_dbt_before_any_ingest_leaves_a_usable_warehouse(warehouse, db, tmp_path):
    run_dbt(project_folder(), tmp_path, "build", "--select", "+stg_clips", ISOPHONE_DB=str(db))
    assert ingest_vectors(warehouse, vector_table(["fi"])).n_clips == 30


def test_an_ingest_makes_the_marts_stale_and_a_killed_build_changes_no_byte(built, capsys):
    ingest_vectors(built, vector_table(["de"]), "another")
    assert built.status().freshness is Freshness.STALE
    built.sql("from languages")
    assert "stale" in capsys.readouterr().err
    before = built.path.read_bytes()
    killed = run_interrupted(
        "kill", "isophone.warehouse.selection.find_strays", 1, "build", "--db", built.path
    )
    assert killed.returncode == -9
    assert built.path.read_bytes() == before
    build(built.path, select=["int_settings"])
    assert not list(built.path.parent.glob("*.duckdb.*"))


def test_a_failed_build_is_explained_and_releases_the_file(built, monkeypatch):
    def fail(*_):
        raise IsophoneError("no room\nfor the fit")

    monkeypatch.setattr("isophone.warehouse.selection.find_strays", fail)
    folder = built.path.parent
    built = Warehouse(folder.rename(folder.with_name("Trip #2")) / built.path.name)
    with pytest.raises(
        IsophoneError,
        match=r"build failed: int_clip_selection: no room\n +for the fit\n.*--set seed=3`",
    ):
        build(built.path, {"seed": 3}, ["int_clip_selection"])
    with notebook(built.path):
        pass
    assert built.status().freshness is Freshness.FRESH
    assert value(built.path, "select version from sources where name = 'seed'") == "0"


def test_during_a_build_others_read_the_last_one_and_cannot_write(built):
    def outcome(read_only):
        code = f"import duckdb, sys; duckdb.connect(sys.argv[1], {read_only}).sql('from trees')"
        return subprocess.run([sys.executable, "-c", code, built.path], capture_output=True)

    with draft_of(built.path):
        assert outcome(True).returncode == 0
        assert b"lock" in outcome(False).stderr


def test_a_draft_does_not_replace_a_warehouse_that_has_changed(built):
    newer = Warehouse(shutil.copy(built.path, built.path.with_name("newer.duckdb")))
    ingest_vectors(newer, vector_table(["de"]), "another")
    with pytest.raises(IsophoneError, match="changed meanwhile"), draft_of(built.path):
        newer.path.replace(built.path)
    assert "deu" in clip_counts(built.path)


def test_a_build_writes_through_a_link_and_keeps_the_permissions(built):
    built.path.chmod(0o640)
    (link := built.path.with_name("link.duckdb")).symlink_to(built.path)
    build(link, {"seed": 5}, ["+sources"])
    assert link.is_symlink() and built.path.stat().st_mode & 0o777 == 0o640
    assert value(built.path, "select version from sources where name = 'seed'") == "5"


def test_a_model_replaces_whatever_an_earlier_build_left(built):
    with duckdb.connect(built.path) as con:
        con.execute("""
            drop table language_distances; create view language_distances as select 1 as stale;
            create table main_intermediate.int_fid__dbt_tmp as select 1 as left_by_a_killed_dbt;
        """)
    build(built.path, select=["language_distances", "int_fid"])
    assert value(built.path, "select count(fid) from language_distances") == 2


@pytest.mark.parametrize("name", ["packages.yml", "dependencies.yml"])
def test_dbt_deps_keeps_the_models_and_init_dbt_mends_a_project(built, tmp_path, name):
    project = tmp_path / "project"
    init = ["init-dbt", str(project), "--db", str(built.path)]
    assert CliRunner().invoke(app, init).exit_code == 0
    # As `dbt deps` left a project of an earlier version.
    for folder in ("vendor", "dbt_packages"):
        shutil.rmtree(project / folder)
    (project / "packages.yml").unlink()
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "dbt_project.yml").write_text("name: other\n")
    (project / name).write_text("packages:  # mine\n- local: ../other\n")
    assert CliRunner().invoke(app, init).exit_code == 0
    deps = [sys.executable, "-m", "dbt.cli.main", "deps"]
    subprocess.run(deps, cwd=project, check=True, capture_output=True)
    assert (project / "dbt_packages/isophone/models/languages/languages.sql").exists()
    assert CliRunner().invoke(app, init).exit_code == 0
    expected = "packages:  # mine\n- local: vendor/isophone\n- local: ../other\n"
    assert (project / name).read_text() == expected


def test_own_models_build_and_survive_a_removal_that_leaves_no_bytes(built, tmp_path):
    db, project = str(built.path), tmp_path / "project"
    assert CliRunner().invoke(app, ["init-dbt", str(project), "--db", db]).exit_code == 0
    (project / "models" / "mine.sql").write_text(
        "select language, ldnd(asjp_doculect, 'ESTONIAN') as ldnd from {{ ref('languages') }}"
    )
    run_dbt(project, tmp_path, "build", "--select", "my_study")
    mine = rows(db, "from mine order by language")
    assert mine[0] == ("fin", pytest.approx(0.5, abs=0.15))
    assert built.status().freshness is Freshness.FRESH

    speaker = "my village-voice-3"
    clip_ids = column(db, "select clip_id from clips where speaker = ?", speaker)
    # Uncompressed, so that a search of the bytes can find them.
    with duckdb.connect(db) as con:
        con.execute("set force_compression = 'uncompressed'")
        con.execute(
            "create table left_behind as from raw.clips; checkpoint; drop table left_behind"
        )
    secrets = [text.encode() for text in (speaker, *clip_ids)]
    assert all(secret in built.path.read_bytes() for secret in secrets)

    command = ["remove", "--speaker", speaker, "--db", db]
    refused = CliRunner().invoke(app, command, input="n\n")
    assert (refused.exit_code, "5 recordings" in refused.output) == (1, True)
    assert value(db, "select count(*) from raw.embeddings") == 64
    assert CliRunner().invoke(app, command, input="y\n").exit_code == 0

    assert not any(secret in built.path.read_bytes() for secret in secrets)
    assert value(db, "select count(*) from raw.embeddings") == 59
    assert value(db, "select n_speakers from languages where language = 'my village'") == 5
    assert rows(db, "from mine order by language") == mine
    assert built.status().freshness is Freshness.FRESH
    assert not list(built.path.parent.glob("*.duckdb.*"))
    assert built.path.read_bytes()[12:20] == (64).to_bytes(8, "little"), "DuckDB 1.x must open it"
