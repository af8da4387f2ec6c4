"""Code pages on the way in, through --encoding, and on the way out, to a Windows console."""

import json
import os
import subprocess
import sys

import pytest
from corpus_files import rows, write
from typer.testing import CliRunner

from isophone import Warehouse
from isophone.cli import app
from isophone.ingest.store.connection import ensure_warehouse

NAME = "Přemysl Větvička"
VECTORS = f"language,speaker,D1,D2\nces,{NAME},1,2\n"
OVERRIDES = f"language,name\nces,{NAME}\n"
TEXTGRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n1\n'
    f'"IntervalTier"\n"words"\n0\n9\n1\n0\n9\n"{NAME}"\n'
)


def isophone(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def in_cp1250(folder, files):
    return write(folder, {name: text.encode("cp1250") for name, text in files.items()})


def test_every_reader_of_a_corpus_takes_the_encoding(tmp_path, capsys):
    files = {
        "ces/manifest.csv": f"path,text\na.wav,{NAME}\n",
        "pol/a.TextGrid": TEXTGRID,
        "slk/wav.scp": "a a.wav\n",
        "slk/text": f"a {NAME}\n",
    }
    write(in_cp1250(tmp_path, files), ["ces/a.wav", "pol/a.wav", "slk/a.wav"])
    assert [row.attributes["text"] for row in rows(tmp_path, encoding="cp1250")] == [NAME] * 3
    assert capsys.readouterr().err.count("is read as cp1250") == 1
    assert {row.attributes["text"] for row in rows(tmp_path)} == {"Pøemysl Vìtvièka"}


@pytest.mark.parametrize("command", [["ingest", "audio"], ["run"], ["place"]])
def test_commands_that_read_audio_pass_the_encoding_on(tmp_path, db, command):
    manifest = in_cp1250(tmp_path, {"m.csv": f"path,speaker\na.wav,{NAME}\n"}) / "m.csv"
    result = isophone(*command, manifest, "--db", db, "--encoding", "ascii")
    assert (result.exit_code, "is not text in" in result.stderr) == (1, True)


@pytest.mark.parametrize("through", ["command", "python"])
def test_vectors_and_overrides_take_the_encoding(tmp_path, db, through):
    in_cp1250(tmp_path, {"v.csv": VECTORS, "o.csv": OVERRIDES})
    if through == "command":
        options = ("--db", db, "--encoding", "windows-1250")
        isophone("ingest", "embeddings", tmp_path / "v.csv", "--encoder", "mine", *options)
        isophone("ingest", "overrides", tmp_path / "o.csv", *options)
    else:
        Warehouse(db).ingest_embeddings(tmp_path / "v.csv", "mine", encoding="windows-1250")
        Warehouse(db).ingest_overrides(tmp_path / "o.csv", encoding="windows-1250")
    stored = Warehouse(db).sql("select speaker, name from raw.recordings, raw.language_overrides")
    assert stored.to_pylist() == [{"speaker": NAME, "name": NAME}]


def test_sql_loses_no_letter_to_a_windows_code_page(db):
    ensure_warehouse(db)

    def printed(form):
        query = "select 'José Māori 𐌲' as name"
        command = [sys.executable, "-m", "isophone", "sql", query, "--db", db, "--format", form]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})

    assert printed("csv").decode("utf-8") == "name\nJosé Māori 𐌲\n"
    assert json.loads(printed("json")) == [{"name": "José Māori 𐌲"}]
    table = printed("table").decode("cp1252")
    assert r"| José M\u0101ori \U00010332 |" in table
    assert table.startswith("+---")
