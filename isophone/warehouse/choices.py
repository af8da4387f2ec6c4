"""Checking the names in a build's settings against what the warehouse holds."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, plural
from isophone.base.text import composed
from isophone.ingest.tables.cells import column_names
from isophone.warehouse.atlas import BOTH
from isophone.warehouse.facts import language_facts, study_facts
from isophone.warehouse.groups import group_members
from isophone.warehouse.names import Names, names_in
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
JOINED = " Single words lose a column that differs within one speaker, folder or `site`."


def settings_table(con: Connection, given: Mapping[str, Any]) -> pa.Table:
    """The settings completed, with every name in them spelt as the warehouse has it."""
    settings = _completed(given)
    for name, known in _missing(settings, con).items():
        raise IsophoneError(
            f"This warehouse has no {name} {getattr(settings, name)!r}. "
            f"Choose from: {listed(known, 30)}.{JOINED * (name == 'unit')}"
        )
    values, keys = _chosen(settings, con)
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
        every = _names(settings, con)
        kept["languages"] = [e for e in settings.languages if any(n.matches(e) for n in every)]
    if settings.groups:
        names = names_in(unit_facts(con, kept), settings.unit)
        groups = {
            name: [term for term in terms if names.matches(term.removeprefix("-"))]
            for name, terms in settings.groups.items()
        }
        kept["groups"] = {name: terms for name, terms in groups.items() if terms}
    return kept


def _completed(given: Mapping[str, Any]) -> Settings:
    settings = resolve_settings(given)
    return settings.model_copy(
        update={"unit": ",".join(column_names(settings.unit.split(","), {}))}
    )


def _missing(settings: Settings, con: Connection) -> dict[str, list[str]]:
    """The settings that name something absent, each with what it could name."""
    named = settings.model_dump(include=set(CHOICES), exclude_defaults=True)
    known = {name: _values(con, CHOICES[name]) for name in named}
    wanted = {name: set(one.split(",") if name == "unit" else [one]) for name, one in named.items()}
    return {name: sorted(known[name]) for name in named if not wanted[name] <= known[name]}


def _names(settings: Settings, con: Connection) -> tuple[Names, Names]:
    """Of the values of a unit that is not the language, and of the languages."""
    query = (
        f"select distinct {macros().unit_value('clips', '$1')} as value "
        f"from {raw_clips()} as clips where role = 'reference' and value is not null"
    )
    values = _values(con, query, settings.unit) if settings.unit != "language" else ()
    facts = language_facts(con, _values(con, query, "language"))
    return (
        names_in(({"language": value, "name": value} for value in values), settings.unit),
        Names(facts.values(), "languages that have clips"),
    )


def _chosen(settings: Settings, con: Connection) -> tuple[list[str], list[str]]:
    """The values and the keys that `languages` names. A value is never read as a language code."""
    if not settings.languages:
        return [], []
    units, languages = _names(settings, con)
    if settings.unit == "language":
        return [], sorted(languages.many(settings.languages))
    spoken = [e for e in settings.languages if languages.matches(e) and composed(e) not in units]
    values = units.many(entry for entry in settings.languages if entry not in spoken)
    return sorted(values), sorted(languages.many(spoken))


def _values(con: Connection, query: str, *parameters: str) -> set[str]:
    return {value for (value,) in con.execute(query, parameters).fetchall()}


def _labelled(con: Connection, given: Mapping[str, Any]) -> Relation:
    con.register("given_settings", settings_table(con, given))
    return con.sql(macros().labelled_clips(raw_clips(), "raw.corpora", "given_settings"))


def unit_facts(con: Connection, given: Mapping[str, Any]) -> list[Row]:
    settings = _completed(given)
    return study_facts(con, _labelled(con, given), settings.unit, settings.word_list)
