"""Where exports go, and when they are refused."""

import os
import shutil
import stat
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from isophone import IsophoneError
from isophone.base.atomic_files import replacing, replacing_files
from isophone.cli import app
from isophone.exports import export


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    old = tmp_path / "out.csv"
    old.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(old) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_a_folder_is_untouched_until_every_file_is_written(tmp_path):
    for name in ("a.csv", "notes.csv"):
        (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match="full"), replacing_files(tmp_path) as drafts:
        (drafts / "a.csv").write_text("new")
        raise OSError("The disk is full")
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["old", "old"]
    with replacing_files(tmp_path) as drafts:
        (drafts / "a.csv").write_text("new")
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["new", "old"]


@pytest.mark.parametrize("form", ["csv", "parquet", "matrix", "nexus", "newick", "geojson"])
def test_a_reader_of_the_old_file_never_sees_the_new_one(study, tmp_path, form):
    out = tmp_path / f"out.{form}"
    out.write_text("old")
    with out.open() as reader:
        export(study, form, out)
        assert reader.read() == "old"
    assert out.stat().st_size > 100


def test_permissions_are_ordinary_or_those_of_the_old_file(study, tmp_path):
    ordinary = tmp_path / "ordinary"
    ordinary.touch()
    (path,) = export(study, "matrix", tmp_path / "m.csv")
    assert mode(path) == mode(ordinary)
    path.chmod(0o600)
    link = tmp_path / "link.csv"
    link.symlink_to(path)
    export(study, "matrix", link, measure="fid")
    assert (link.is_symlink(), mode(path), path.read_text()[:3]) == (True, 0o600, "fid")


@pytest.mark.parametrize("name", ["test.duckdb", "test.duckdb.wal", "link", "another.db"])
def test_no_database_is_overwritten(study, db, tmp_path, name):
    shutil.copy(study, db)
    shutil.copy(study, tmp_path / "another.db")
    (tmp_path / "link").symlink_to(db)
    with pytest.raises(IsophoneError, match="destroy a database"):
        export(db, "newick", tmp_path / name)
    assert db.read_bytes() == (tmp_path / "another.db").read_bytes() == study.read_bytes()


def test_what_is_not_an_ordinary_file_is_not_replaced(study, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(IsophoneError, match="not an ordinary file"):
        export(study, "newick", tmp_path / "pipe")
    with pytest.raises(IsophoneError, match="Name a folder"):
        export(study, "cldf", tmp_path / "pipe")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("drop table main_intermediate.build_log", "have not been built"),
        ("update main_intermediate.build_log set has_failed = relation = 'trees'", "build failed"),
    ],
)
def test_marts_that_are_absent_or_half_built_are_refused(edited, tmp_path, sql, message):
    with pytest.raises(IsophoneError, match=message):
        export(edited(sql), "matrix", tmp_path)


@pytest.mark.parametrize("form", ["matrix", "nexus", "phylip", "geojson", "cldf"])
def test_no_languages_is_an_error_and_not_an_empty_file(edited, tmp_path, form):
    with pytest.raises(IsophoneError, match="languages"):
        export(edited("delete from language_samples"), form, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_stale_marts_are_written_with_a_notice(edited, tmp_path, capsys):
    db = edited("update raw.meta set value = '99' where key = 'revision'")
    assert export(db, "matrix", tmp_path)[0].is_file()
    assert "stale" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("excel --out x", "no format 'excel'. Choose from: csv, parquet"),
        ("matrix --out x --encoder big", "no encoder 'big'. Choose from: main, other."),
        ("matrix --out x --labels code", "Choose from: key, name, plain."),
        ("newick --out x --measure fid", "--measure does not apply to newick"),
        ("nexus --out x --measure fid --tree consensus", "The trees are of lda_cosine"),
        ("csv --out x --table distances", "language_distances"),
        ("csv --out x.xlsx", "Name a folder"),
        ("figures --out x.pdf", "Name a folder"),
        ("figures --out x --image-format gif", "svg, pdf, png"),
    ],
)
def test_a_mistake_gets_its_remedy_and_writes_nothing(
    study, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["export", *arguments.split(), "--db", str(study)])
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert message in result.stderr


def test_the_command_prints_the_files_that_it_wrote(study, tmp_path):
    result = CliRunner().invoke(app, ["export", "CLDF", "--out", str(tmp_path), "--db", str(study)])
    assert result.stdout.splitlines() == sorted(map(str, tmp_path.iterdir()))


def test_importing_the_package_loads_no_library():
    check = "import sys, isophone.exports; assert not {'duckdb', 'pycldf'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
