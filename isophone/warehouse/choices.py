"""Checking the names in a build's settings against what the warehouse holds."""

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
from isophone.warehouse.atlas import BOTH
from isophone.warehouse.facts import study_facts
from isophone.warehouse.groups import group_members, named_by
from isophone.warehouse.project import macros, raw_clips
from isophone.warehouse.settings import Settings, noun_for, resolve_settings
from isophone.warehouse.tables import Row, from_rows

CHOICES = {
    "encoder": "select encoder from raw.encoders",
    "vector": f"select unnest(vector_names || if(len(vector_names) > 1, ['{BOTH}'], [])) "
    "from raw.encoders",
    "unit": "select unnest(['language', 'speaker', 'gender', 'corpus']) union "
    "select unnest(map_keys(attributes)) from raw.clips where role = 'reference'",
}
MOST_COMPARED = 2000


class Chosen(NamedTuple):
    """What each entry of the setting `languages` stands for. One with no clips is in neither."""

    unit_values: dict[str, str]
    keys: dict[str, str]

    def __contains__(self, entry: object) -> bool:
        return entry in self.unit_values or entry in self.keys


def settings_table(con: Connection, given: Mapping[str, Any]) -> pa.Table:
    """The settings completed, with every name in them spelt as the warehouse has it."""
    settings = _completed(given)
    for name, known in _missing(settings, con).items():
        raise IsophoneError(
            f"This warehouse has no {name} {getattr(settings, name)!r}. "
            f"Choose from: {listed(known, 30)}."
        )
    chosen = _chosen(settings, con)
    if absent := [entry for entry in settings.languages if entry not in chosen]:
        raise IsophoneError(
            f"This warehouse has no clips of {listed(absent)}. `isophone status` lists them all."
        )
    values, keys = (sorted(set(found.values())) for found in chosen)
    settings = settings.model_copy(update={"languages": sorted({*values, *keys})})
    derived = {
        "settings": settings.model_dump_json(),
        "isophone_version": version("isophone"),
        "noun": noun_for(settings.unit),
        "nouns": plural(noun_for(settings.unit)),
    }
    return from_rows(
        "settings varchar, recipe varchar, unit varchar, languages varchar[], "
        "unit_values varchar[], min_clips integer, correct_noise boolean, "
        "noun varchar, nouns varchar, isophone_version varchar",
        [settings.model_dump() | derived | {"languages": keys, "unit_values": values}],
    )


def check_settings(con: Connection, given: Mapping[str, Any]) -> None:
    """Refuse bad settings before a build replaces any mart."""
    studied, settings = _labelled(con, given).filter("is_in_study"), _completed(given)
    check_size(len(studied.select("language").distinct()), settings)
    if settings.groups:
        group_members(settings, unit_facts(con, given))


def check_size(count: int, settings: Settings) -> None:
    """Time and memory grow with the square of the number of languages."""
    if count > MOST_COMPARED:
        raise IsophoneError(
            f"This study has {counted(count, noun_for(settings.unit))}, and a build compares at "
            f"most {MOST_COMPARED:,}. Choose some with --languages, or compare a larger --unit."
        )


def surviving_settings(con: Connection, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings, less whatever they name that the warehouse no longer has."""
    missing = _missing(_completed(given), con)
    kept = {name: value for name, value in given.items() if name not in missing}
    settings = _completed(kept)
    if settings.languages:
        chosen = _chosen(settings, con)
        kept["languages"] = [entry for entry in settings.languages if entry in chosen]
    if settings.groups:
        facts = unit_facts(con, kept)
        groups = {
            name: [term for term in terms if named_by(term, facts, settings.unit)]
            for name, terms in settings.groups.items()
        }
        kept["groups"] = {name: terms for name, terms in groups.items() if terms}
    return kept


def _completed(given: Mapping[str, Any]) -> Settings:
    settings = resolve_settings(given)
    return settings.model_copy(update={"unit": column_names([settings.unit], {})[0]})


def _missing(settings: Settings, con: Connection) -> dict[str, list[str]]:
    """The settings that name something absent, each with what it could name."""
    named = settings.model_dump(include=set(CHOICES), exclude_defaults=True)
    known = {name: _values(con, CHOICES[name]) for name in named}
    return {name: sorted(known[name]) for name, value in named.items() if value not in known[name]}


def _chosen(settings: Settings, con: Connection) -> Chosen:
    """An entry that is a value of the unit is never read as a language code."""
    if not settings.languages:
        return Chosen({}, {})
    query = (
        f"select distinct {macros().unit_value('clips', '$1')} from {raw_clips()} as clips "
        "where role = 'reference'"
    )
    present = _values(con, query, "language")
    values = {}
    if settings.unit != "language":
        known = _values(con, query, settings.unit)
        values = {
            entry: composed(entry) for entry in settings.languages if composed(entry) in known
        }
    others = resolve_labels(entry for entry in settings.languages if entry not in values)
    return Chosen(values, {entry: one.key for entry, one in others.items() if one.key in present})


def _values(con: Connection, query: str, *parameters: str) -> set[str]:
    return {value for (value,) in con.execute(query, parameters).fetchall()}


def _labelled(con: Connection, given: Mapping[str, Any]) -> Relation:
    con.register("given_settings", settings_table(con, given))
    return con.sql(macros().labelled_clips(raw_clips(), "raw.corpora", "given_settings"))


def unit_facts(con: Connection, given: Mapping[str, Any]) -> list[Row]:
    settings = _completed(given)
    return study_facts(con, _labelled(con, given), settings.unit, settings.word_list)
