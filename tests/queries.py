"""Looking into a warehouse as any DuckDB client would."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import duckdb
import pyarrow as pa

from isophone.ingest.store.connection import CONFIG, reading
from isophone.warehouse.build import build
from isophone.warehouse.choices import unit_facts
from isophone.warehouse.lexicon import SIDES
from isophone.warehouse.project import project_folder


def rows(db, query, *parameters):
    with duckdb.connect(db, read_only=True, config=CONFIG) as con:
        return con.execute(query, parameters).fetchall()


def column(db, query, *parameters):
    return [value for (value,) in rows(db, query, *parameters)]


def value(db, query, *parameters):
    (only,) = column(db, query, *parameters)
    return only


def embedded(db):
    """Every clip that has a vector, with its labels."""
    return rows(
        db,
        "select role, language, speaker, clip_id, vector from raw.clips "
        "inner join raw.embeddings using (clip_id) order by all",
    )


def clip_counts(db):
    return dict(rows(db, "select language, count(*) from raw.clips group by all"))


def run_interrupted(fault, function, call, *arguments):
    script = Path(__file__).with_name("interrupted.py")
    command = [sys.executable, script, fault, function, call, *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def run_dbt(folder, scratch, *arguments, **environment):
    paths = ["--target-path", str(scratch / "target"), "--log-path", str(scratch / "logs")]
    done = subprocess.run(
        [sys.executable, "-m", "dbt.cli.main", *arguments, *paths],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def notebook(db):
    """Another process that keeps the warehouse open."""
    code = "import duckdb, sys; con = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, db], **pipes) as process:
        process.stdout.readline()
        try:
            yield process
        finally:
            process.communicate(b"\n")
    assert process.returncode == 0


def model_files():
    files = (project_folder() / "models").rglob("*")
    return {file.stem: file for file in files if file.suffix in (".sql", ".py")}


def model_rows(db, name, columns="*", **settings):
    """From a build of only what one model needs, which takes half the time of a whole one."""
    build(db, settings, [f"+{name}"])
    schema = "main_intermediate" if name.startswith("int_") else "main"
    return rows(db, f"select {columns} from {schema}.{name} order by all")


def study_facts(db, **settings):
    """Each unit's row of `int_language_facts`, with no build."""
    with reading(db) as con:
        return {row["language"]: row for row in unit_facts(con, settings)}


def word_list_pairs(doculects):
    pairs = combinations(sorted(set(filter(None, doculects))), 2)
    return pa.Table.from_pylist([dict(zip(SIDES, pair, strict=True)) for pair in pairs])
