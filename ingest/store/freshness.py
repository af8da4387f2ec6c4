"""Whether the marts are the whole result of one build of today's raw data, and how to redo it."""

import csv
import io
import json
import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import has_relation, scalar

LOG = "main_intermediate.build_log"
# In the log, the revision of a model that a removal has emptied and no build has yet refilled.
EMPTIED = -1


class Freshness(Enum):
    """Each value is what to tell the user. `freshness_message` adds the remedy."""

    FRESH = "The marts are up to date."
    ABSENT = "The marts have not been built."
    STALE = "The marts are stale: the data has changed since they were built."
    OUTDATED = "The marts were built by another version of isophone."
    MIXED = (
        "The last build failed or was left incomplete, so the marts may mix old and new results."
    )


def freshness(con: Connection) -> Freshness:
    if not has_relation(con, "build_log", "main_intermediate"):
        return Freshness.ABSENT
    builds = con.execute(f"select distinct revision, settings, has_failed from {LOG}").fetchall()
    if len(builds) != 1 or builds[0][0] in (None, EMPTIED) or builds[0][2]:
        return Freshness.MIXED
    if built_by(con) != version("isophone"):
        return Freshness.OUTDATED
    revision = scalar(con, "select value::bigint from raw.meta where key = 'revision'")
    return Freshness.FRESH if builds[0][0] == revision else Freshness.STALE


def built_by(con: Connection) -> str | None:
    """The version of isophone that made the marts. The first version kept no record of that."""
    settings = con.sql("from main_intermediate.int_settings").to_arrow_table().to_pylist()
    return next((row.get("isophone_version") for row in settings), None)


def last_settings(con: Connection) -> dict[str, Any]:
    """The settings that the last build was given."""
    if not has_relation(con, "build_log", "main_intermediate"):
        return {}
    given = scalar(con, f"select settings from {LOG} where relation = 'int_settings'")
    return json.loads(given or "{}")


def freshness_message(con: Connection) -> str:
    state = freshness(con)
    return state.value if state is Freshness.FRESH else f"{state.value} Run `{build_command(con)}`."


def build_command(con: Connection, settings: Mapping[str, Any] | None = None) -> str:
    """The command line that builds this warehouse with these settings, by default its last."""
    words = ["isophone", "build"]
    db = warehouse_path(con)
    if db.resolve() != Path(os.environ.get("ISOPHONE_DB") or "isophone.duckdb").resolve():
        words += ["--db", str(db)]
    for name, value in (last_settings(con) if settings is None else settings).items():
        words += _options(name, value)
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _options(setting: str, value: Any) -> list[str]:
    if value in (None, [], {}) or (setting, value) == ("recipe", "default"):
        return []
    if setting == "groups":
        groups = (("--group", f"{name}={_comma_separated(terms)}") for name, terms in value.items())
        return [word for option in groups for word in option]
    if setting == "languages":
        return ["--languages", _comma_separated(value)]
    if setting in ("recipe", "unit"):
        return [f"--{setting}", str(value)]
    return ["--set", f"{setting}={value}"]


def _comma_separated(items: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    return line.getvalue()


def warehouse_path(con: Connection) -> Path:
    query = "select path from duckdb_databases() where database_name = current_database()"
    return Path(scalar(con, query))
