"""The file stands alone: a real DuckDB 1.1, with no plugin, reads from it what the newest does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

OLDEST = Path(sys.prefix, "duckdb-1.1")
MACRO_CALLS = {
    "nearest_languages": [
        "'fin'",
        "'Finnish', k := 3, encoder := null",
    ],
    "explain_pair": ["'fin', 'ekk'"],
    "language_clusters": ["k := 3", "height := 0.9, tree := 'overall'"],
}
NEEDING_AUDIO = ["'clean'", "'clean', hours := 0.01, languages := ['ekk', 'Thai']"]
CLIENT = """
import hashlib, json, sys, duckdb
con = duckdb.connect(sys.argv[1], read_only=True, config={"autoinstall_known_extensions": False})
calls = json.loads(sys.argv[2])
tables = con.sql("select table_schema, table_name from information_schema.tables").fetchall()
macros = con.sql("select distinct function_name from duckdb_functions() where not internal")
relations = [f'"{schema}"."{name}"' for schema, name in tables]
relations += [f"{name}({call})" for (name,) in macros.fetchall() for call in calls[name]]
rows = {}
for name in relations:
    # Sorting reads every row. Fetching them all would take most of a minute.
    first = con.sql(f"from {name} order by all limit 100").fetchall()
    (count,) = con.sql(f"select count(*) from {name}").fetchall()[0]
    rows[name] = count, hashlib.sha256(repr(first).encode()).hexdigest()
print(json.dumps([duckdb.__version__, rows]))
"""


@pytest.fixture
def oldest():
    if not OLDEST.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{OLDEST} is missing; `make test` installs it")
    return {"PYTHONPATH": str(OLDEST)}


def read_everything(db, environment, calls):
    command = [sys.executable, "-c", CLIENT, db, json.dumps(calls)]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


@pytest.mark.parametrize("built", ["atlas_db", "study", "placed_db"])
def test_every_table_view_and_macro_gives_the_same_rows(oldest, request, built):
    db = request.getfixturevalue(built)
    calls = MACRO_CALLS | {"nearest_clips": NEEDING_AUDIO if built == "placed_db" else []}
    version, rows = read_everything(db, oldest, calls)
    newest, expected = read_everything(db, {}, calls)
    assert version.startswith("1.1.") and newest != version
    assert rows == expected
    called = [f"{name}({call})" for name, own in calls.items() for call in own]
    assert all(rows[name][0] for name in ['"main"."language_distances"', *called])
