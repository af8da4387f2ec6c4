"""A study as a file: every setting of a build, and digests of what went into it."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection
from pydantic import BaseModel, ValidationError

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.base.sql import scalar
from isophone.ingest.store.connection import ensure_warehouse, reading
from isophone.warehouse.build import build
from isophone.warehouse.choices import surviving_settings
from isophone.warehouse.settings import resolve_settings

# For each kind of input, its table, and a name and a digest for each one. A digest covers many
# rows at once, so no speaker or clip can be read from it.
INPUTS = {
    "weights": ("main_intermediate.int_encoders", "encoder, any_value(fingerprint)"),
    "clips": (
        "main_intermediate.int_clips where is_in_study",
        "concat_ws(' with ', language, encoder), concat(count(*), ' clips, ', md5(string_agg("
        "clip_id, ',' order by clip_id)))",
    ),
    "speakers": (
        "main_intermediate.int_clips where is_in_study",
        "concat_ws(' with ', language, encoder), md5(string_agg("
        "concat_ws(':', clip_id, person, gender), ',' order by clip_id))",
    ),
    "facts": (
        "main_intermediate.int_language_facts",
        "language, "
        "md5(any_value(concat_ws(':', classification, latitude, longitude, asjp_doculect)))",
    ),
    "releases": (
        "sources where kind = 'reference'",
        "name, coalesce(any_value(version), 'unknown')",
    ),
    "measures": ("sources where kind = 'measure'", "name, any_value(version)"),
}


class StudyFile(BaseModel):
    isophone: str
    settings: dict[str, Any]
    inputs: dict[str, dict[str, str]]


def study_of(con: Connection, given: Mapping[str, Any]) -> StudyFile:
    """Of the marts, which were built with these settings."""
    inputs = {
        kind: dict(sorted(con.sql(f"from {table}").aggregate(columns).fetchall()))
        for kind, (table, columns) in INPUTS.items()
    }
    default = scalar(con, "select encoder from spaces where is_default")
    settings = resolve_settings(dict(given) | {"encoder": default})
    return StudyFile(isophone=version("isophone"), settings=settings.model_dump(), inputs=inputs)


def repeat_study(db: Path, file: Path) -> list[str]:
    """Build with the file's settings, and return a sentence for each thing that differs."""
    try:
        recorded = StudyFile.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, ValidationError) as error:
        raise IsophoneError(
            f"{file} cannot be read as a study. Give a file that `isophone export study` wrote."
        ) from error
    defaults = resolve_settings({"recipe": recorded.settings.get("recipe", "default")}).model_dump()
    given = {
        name: value
        for name, value in recorded.settings.items()
        if name == "recipe" or value != defaults.get(name, ...)
    }
    with reading(db):
        pass  # a missing warehouse is an error, and is not to be made
    ensure_warehouse(db)
    with reading(db) as con:
        usable = surviving_settings(con, given)
    build(db, usable)
    with reading(db) as con:
        return list(_differences(recorded, study_of(con, usable)))


def _differences(recorded: StudyFile, present: StudyFile) -> Iterator[str]:
    if recorded.isophone != present.isophone:
        yield f"It was built by isophone {recorded.isophone}, and this is {present.isophone}."
    for name, value in recorded.settings.items():
        if value != present.settings[name]:
            yield f"The setting {name} is {present.settings[name]} here, and not {value}."
    for kind, now in present.inputs.items():
        then = recorded.inputs.get(kind, {})
        changed = [name for name in then if name in now and then[name] != now[name]]
        changes = {
            "are missing": then.keys() - now,
            "are new": now.keys() - then,
            "differ": changed,
        }
        if kind == "speakers":
            # Other clips always have other speakers, which says nothing more.
            clips = recorded.inputs.get("clips", {}).items() & present.inputs["clips"].items()
            changes = {"differ": [name for name, _ in clips if name in changed]}
        for how, names in changes.items():
            if names:
                yield f"The {kind} of {listed(sorted(names))} {how}."
