"""What a build is about: its settings, checked against the warehouse, and its languages' facts."""

import json
from collections.abc import Mapping
from operator import itemgetter

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce

from isophone.ingest import atlas
from isophone.ingest.errors import IsophoneError
from isophone.ingest.languages import resolve_labels
from isophone.ingest.progress import listed
from isophone.ingest.tables import column_names, composed
from isophone.language_facts import SCHEMA, Reference
from isophone.lexicon import language_facts, lexical_distances
from isophone.marts.groups import named_by
from isophone.marts.tables import from_rows, rows_of, settings_of
from isophone.settings import Settings, resolve_settings

REFERENCES = """(
    from raw.clips left join raw.speakers using (corpus, speaker) where role = 'reference'
)"""
CHOICES = {
    "encoder": "select encoder from raw.encoders",
    "vector": "select unnest(vector_names) from raw.encoders",
    "unit": "select unnest(['language', 'speaker', 'gender', 'corpus']) "
    f"union select unnest(map_keys(attributes)) from {REFERENCES}",
}
UNIT_VALUES = f"""
    select distinct
        case $unit
            when 'language' then language when 'speaker' then person
            when 'gender' then gender when 'corpus' then corpus
            else attributes[$unit]
        end as value,
        language
    from {REFERENCES} where value != ''
"""


def settings_table(con: Connection, given: Relation) -> pa.Table:
    given_settings = json.loads(rows_of(given)[0]["given"])
    settings = study_settings(con, given_settings)
    values, keys = _find_languages(con, _completed(given_settings))
    derived = {
        "settings": settings.model_dump_json(),
        "default_encoder": settings.encoder,
        "languages": sorted(set(keys.values())),
        "unit_values": sorted(set(values.values())),
    }
    return from_rows(
        "settings varchar, recipe varchar, default_encoder varchar, vector varchar, unit varchar, "
        "languages varchar[], unit_values varchar[], min_clips integer",
        [{**settings.model_dump(), **derived}],
    )


def study_settings(con: Connection, given: dict[str, object]) -> Settings:
    """Complete the settings, with every name in them spelt as the warehouse has it."""
    settings = _completed(given)
    for name, choices in _missing_choices(con, settings).items():
        raise IsophoneError(
            f"This warehouse has no {name} {getattr(settings, name)!r}. "
            f"Choose from: {listed(choices, 30)}."
        )
    values, keys = _find_languages(con, settings)
    if absent := [label for label in settings.languages if label not in values | keys]:
        raise IsophoneError(
            f"This warehouse has no clips of {listed(absent)}. `isophone status` lists them all."
        )
    return settings.model_copy(update={"languages": sorted({*values.values(), *keys.values()})})


def surviving_settings(con: Connection, given: dict[str, object]) -> dict[str, object]:
    """The given settings, less whatever they name that the warehouse no longer has."""
    missing = _missing_choices(con, _completed(given))
    kept = {name: value for name, value in given.items() if name not in missing}
    settings = _completed(kept)
    values, keys = _find_languages(con, settings)
    units = map_reduce(
        (
            (value, language)
            for value, language in con.execute(UNIT_VALUES, {"unit": settings.unit}).fetchall()
            if not values | keys or value in values.values() or language in keys.values()
        ),
        itemgetter(0),
        itemgetter(1),
    )
    facts = _facts(con, units, settings).to_pylist()
    groups = {
        name: [term for term in terms if named_by(term, facts, settings.unit)]
        for name, terms in settings.groups.items()
    }
    narrowed = {
        "languages": [label for label in settings.languages if label in values | keys],
        "groups": {name: terms for name, terms in groups.items() if terms},
    }
    return {name: narrowed.get(name, value) for name, value in kept.items()}


def _completed(given: dict[str, object]) -> Settings:
    settings = resolve_settings(given)
    return settings.model_copy(update={"unit": column_names([settings.unit], {})[0]})


def _missing_choices(con: Connection, settings: Settings) -> dict[str, list[str]]:
    """The settings that name something absent, each with what it could name."""
    choices = {name: _column(con, query) for name, query in CHOICES.items()}
    return {n: known for n, known in choices.items() if getattr(settings, n) not in (None, *known)}


def _find_languages(con: Connection, settings: Settings) -> tuple[dict[str, str], dict[str, str]]:
    """The entries of `languages` that are values of the unit, and those that are languages."""
    present = _column(con, f"select distinct language from {REFERENCES}")
    units = _unit_values(con, settings.unit)
    values = {label: composed(label) for label in settings.languages if composed(label) in units}
    others = resolve_labels(label for label in settings.languages if label not in values)
    return values, {label: found.key for label, found in others.items() if found.key in present}


def _unit_values(con: Connection, unit: str) -> set[str]:
    if unit == "language":
        return set()
    return {value for value, _ in con.execute(UNIT_VALUES, {"unit": unit}).fetchall()}


def _column(con: Connection, query: str) -> list[str]:
    return sorted({value for (value,) in con.execute(query).fetchall()})


def facts_table(con: Connection, clips: Relation, settings: Relation) -> pa.Table:
    units = clips.filter("is_in_study").aggregate("language, list(distinct spoken_language)")
    return _facts(con, dict(units.fetchall()), settings_of(settings))


def _facts(con: Connection, units: Mapping[str, list[str]], settings: Settings) -> pa.Table:
    """`units` has the languages that are spoken in each unit."""
    if settings.unit == "language":
        return language_facts(con, sorted(units), settings.word_list)
    reference = Reference(con, _unit_values(con, settings.unit))
    rows = [reference.unit_facts(name, units[name], settings.word_list) for name in sorted(units)]
    return pa.Table.from_pylist(rows, SCHEMA)


def lexical_table(con: Connection, facts: Relation, settings: Relation) -> pa.Table:
    doculects = [row["asjp_doculect"] for row in rows_of(facts)]
    return lexical_distances(con, doculects, settings_of(settings).keep_loans)


def atlas_credits_table(encoders: Relation) -> pa.Table:
    """An encoder's atlas shapes its space and its placements, even when it is not ingested."""
    return from_rows(
        "encoder varchar, licence varchar, citation varchar",
        (
            {"encoder": row["encoder"], "licence": atlas.LICENCE, "citation": atlas.CITATION}
            for row in rows_of(encoders)
            if atlas.find_atlas(row["fingerprint"])
        ),
    )
