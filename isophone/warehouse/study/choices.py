"""Checking the names in a build's settings against what the warehouse holds."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, plural
from isophone.base.text import composed
from isophone.ingest.languages import resolve_labels
from isophone.ingest.tables.reading import column_names
from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.settings import Settings, noun_for, resolve_settings
from isophone.warehouse.study.groups import group_members, named_by
from isophone.warehouse.tables import from_rows, rows_of, where

MOST_COMPARED = 2000


class Chosen(NamedTuple):
    """What each entry of the setting `languages` stands for. One with no clips is in neither."""

    unit_values: dict[str, str]
    keys: dict[str, str]

    def __contains__(self, entry: object) -> bool:
        return entry in self.unit_values or entry in self.keys


def settings_table(given: Relation, choices: Relation) -> pa.Table:
    """The settings completed, with every name in them spelt as the warehouse has it."""
    settings = _completed(json.loads(rows_of(given)[0]["given"]))
    for name, known in _missing(settings, choices).items():
        raise IsophoneError(
            f"This warehouse has no {name} {getattr(settings, name)!r}. "
            f"Choose from: {listed(known, 30)}."
        )
    chosen = _chosen(settings, choices)
    if absent := [entry for entry in settings.languages if entry not in chosen]:
        raise IsophoneError(
            f"This warehouse has no clips of {listed(absent)}. `isophone status` lists them all."
        )
    values, keys = (sorted(set(found.values())) for found in chosen)
    settings = settings.model_copy(update={"languages": sorted({*values, *keys})})
    derived = {
        "settings": settings.model_dump_json(),
        "default_encoder": settings.encoder,
        "isophone_version": version("isophone"),
        "noun": noun_for(settings.unit),
        "nouns": plural(noun_for(settings.unit)),
    }
    return from_rows(
        "settings varchar, recipe varchar, default_encoder varchar, vector varchar, unit varchar, "
        "languages varchar[], unit_values varchar[], min_clips integer, word_list varchar, "
        "keep_loans boolean, noun varchar, nouns varchar, isophone_version varchar",
        [settings.model_dump() | derived | {"languages": keys, "unit_values": values}],
    )


def check_settings(con: Connection, given: Mapping[str, Any]) -> None:
    """Refuse bad settings before a build replaces any mart."""
    models = TemporaryModels(con, given)
    models.ref("int_settings")
    settings = _completed(given)
    # Most warehouses are far from the limit, and are spared a pass over their clips.
    choices = _choices(models.ref("int_setting_choices"), setting="languages", unit=settings.unit)
    if len(choices) > MOST_COMPARED:
        studied = models.ref("int_clips").filter("is_in_study")
        check_size(len(studied.select("language").distinct()), settings)
    if settings.groups:
        group_members(settings, rows_of(models.ref("int_language_facts")))


def check_size(count: int, settings: Settings) -> None:
    """Time and memory grow with the square of the number of languages."""
    if count > MOST_COMPARED:
        raise IsophoneError(
            f"This study has {counted(count, noun_for(settings.unit))}, and a build compares at "
            f"most {MOST_COMPARED:,}. Choose some with --languages, or compare a larger --unit."
        )


def surviving_settings(con: Connection, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings, less whatever they name that the warehouse no longer has."""
    choices = TemporaryModels(con).ref("int_setting_choices")
    missing = _missing(_completed(given), choices)
    kept = {name: value for name, value in given.items() if name not in missing}
    settings = _completed(kept)
    if settings.languages:
        chosen = _chosen(settings, choices)
        kept["languages"] = [entry for entry in settings.languages if entry in chosen]
    if settings.groups:
        facts = rows_of(TemporaryModels(con, kept).ref("int_language_facts"))
        groups = {
            name: [term for term in terms if named_by(term, facts, settings.unit)]
            for name, terms in settings.groups.items()
        }
        kept["groups"] = {name: terms for name, terms in groups.items() if terms}
    return kept


def _completed(given: Mapping[str, Any]) -> Settings:
    settings = resolve_settings(given)
    return settings.model_copy(update={"unit": column_names([settings.unit], {})[0]})


def _missing(settings: Settings, choices: Relation) -> dict[str, list[str]]:
    """The settings that name something absent, each with what it could name."""
    named = settings.model_dump(include={"encoder", "vector", "unit"}, exclude_defaults=True)
    known = {name: _choices(choices, setting=name) for name in named}
    return {name: sorted(known[name]) for name, value in named.items() if value not in known[name]}


def _chosen(settings: Settings, choices: Relation) -> Chosen:
    """An entry that is a value of the unit is never read as a language code."""
    if not settings.languages:
        return Chosen({}, {})
    present = _choices(choices, setting="languages", unit="language")
    values = {}
    if settings.unit != "language":
        known = _choices(choices, setting="languages", unit=settings.unit)
        values = {
            entry: composed(entry) for entry in settings.languages if composed(entry) in known
        }
    others = resolve_labels(entry for entry in settings.languages if entry not in values)
    return Chosen(values, {entry: one.key for entry, one in others.items() if one.key in present})


def _choices(choices: Relation, **conditions: str) -> set[str]:
    return {row["choice"] for row in rows_of(where(choices, **conditions))}
