"""Removing recordings or a measure from raw and from every mart."""

import json
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import listed, notify
from isophone.base.sql import quoted, scalar
from isophone.ingest.store.connection import holding, reading
from isophone.ingest.store.freshness import EMPTIED, LOG, Freshness, freshness, last_settings
from isophone.ingest.store.removal import Removal, describe_removal, remove
from isophone.warehouse.build import build
from isophone.warehouse.choices import surviving_settings

MODEL_SCHEMAS = ("main", "main_intermediate", "main_staging")


def still_to_remove(db: Path, removal: Removal) -> str | None:
    """What would go, or None if all that is left to do is the rebuild of an earlier removal."""
    if _awaits_rebuild(db):
        with holding(db) as con:
            if not removal.matches(con):
                return None
    return removal.measure or describe_removal(db, removal)


def remove_and_rebuild(db: Path, removal: Removal) -> None:
    if still_to_remove(db, removal):
        remove(db, removal, _empty_marts)
        notify("Removed. Exports, reports and backups made earlier still hold this data.")
    else:
        notify("Nothing matches, so nothing is removed. Finishing an earlier removal's rebuild.")
    if _awaits_rebuild(db):
        with reading(db) as con:
            settings = last_settings(con)
        build(db, settings)


def _awaits_rebuild(db: Path) -> bool:
    with reading(db) as con:
        is_built = freshness(con) is not Freshness.ABSENT
        return is_built and bool(scalar(con, f"select 1 from {LOG} where revision = {EMPTIED}"))


def _empty_marts(con: Connection) -> None:
    """Every mart may bear a trace of the recordings. The user's own tables are theirs to clean."""
    models = set()
    if freshness(con) is not Freshness.ABSENT:
        models = {name for (name,) in con.execute(f"select relation from {LOG}").fetchall()}
        _reset_log(con)
    relations = con.execute(
        "select table_schema, table_name, table_type = 'VIEW' from information_schema.tables "
        "where table_catalog = current_database() "
        "and table_schema != 'raw' and table_name != 'build_log'"
    ).fetchall()
    foreign = []
    for schema, table, is_view in relations:
        name = f"{quoted(schema)}.{quoted(table)}"
        # A killed build leaves tables such as clips__dbt_tmp.
        is_model = schema in MODEL_SCHEMAS and table.split("__dbt_")[0] in models
        if is_view:
            # The text of a staging view from an earlier version holds the settings.
            if is_model and schema == "main_staging":
                con.execute(f"drop view {name}")
        elif is_model:
            con.execute(f"delete from {name}")
        else:
            foreign.append(table)
    if foreign:
        notify(f"Your own tables are untouched, and may still hold this data: {listed(foreign)}.")


def _reset_log(con: Connection) -> None:
    """The settings are stored along with the removal, so a rebuild that is killed keeps them."""
    before = last_settings(con)
    after = surviving_settings(con, before)
    con.execute(f"update {LOG} set revision = {EMPTIED}, settings = ?", [json.dumps(after)])
    if changed := [name for name in before if after.get(name) != before[name]]:
        notify(
            f"The setting of {listed(changed)} named something that is gone. "
            "The rebuild does without that, and the table `sources` has the settings it used."
        )
