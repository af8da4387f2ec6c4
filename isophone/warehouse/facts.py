"""The name, ancestry, place and word list of each language, village or placed set.

The user's overrides come first, then the manifest, an ingested release and the built-in tables.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.ingest.languages.classification import (
    Languoid,
    built_in_tree,
    contact_languages,
    lineage,
    official_tree,
)
from isophone.ingest.languages.coordinates import place_of
from isophone.ingest.languages.labels import Language, resolve_label
from isophone.ingest.languages.overrides import NO_WORD_LIST
from isophone.ingest.languages.word_lists import Rule, word_lists
from isophone.warehouse.tables import Row, rows_of

COLUMNS = (
    "language varchar, name varchar, glottocode varchar, family varchar, subfamily varchar, "
    "is_genealogical boolean, is_isolate boolean, is_contact boolean, "
    "latitude double, longitude double, has_given_place boolean, has_borrowed_place boolean, "
    "macroarea varchar, classification varchar[], base_language varchar, "
    "asjp_doculect varchar, no_word_list_reason varchar"
)
INDO_EUROPEAN, CLASSICAL_INDO_EUROPEAN, ARTIFICIAL = "indo1319", "clas1257", "arti1236"
NOT_BY_DESCENT = {
    ARTIFICIAL,
    "book1242",  # Bookkeeping
    "mixe1287",  # Mixed Language
    "pidg1258",  # Pidgin
    "sign1238",  # Sign Language
    "spee1234",  # Speech Register
    "unat1236",  # Unattested
    "uncl1493",  # Unclassifiable
}
# Earlier versions stored these columns under their short names.
COORDINATES = """
    coalesce(attributes['latitude'], attributes['lat'], '') as latitude,
    coalesce(attributes['longitude'], attributes['lon'], attributes['long'], attributes['lng'], '')
        as longitude
"""
NO_LANGUAGE = Language("", "", False, None, "")


class Place(NamedTuple):
    latitude: float
    longitude: float


def recorded_places(clips: Relation) -> dict[str, Place]:
    """By the clips' manifests. A label that was recorded in several places lies in the middle."""
    return {name: _middle(own) for name, own in _recorded_at(clips).items()}


def _recorded_at(clips: Relation) -> dict[str, set[tuple[float, float]]]:
    places = []
    for row in rows_of(clips.select(f"language, {COORDINATES}").distinct()):
        with suppress(IsophoneError):  # an ingest names each place that cannot be read
            places += [(row["language"], place)] if (place := place_of(row, "")) else []
    return map_reduce(places, lambda one: one[0], lambda one: one[1], set)


def _middle(places: set[tuple[float, float]]) -> Place:
    """Of points on a sphere, so that the date line makes no difference."""
    up, around = np.radians(sorted(places)).T
    level = np.mean(np.cos(up) * np.exp(1j * around))
    middle = np.degrees([np.arctan2(np.sin(up).mean(), abs(level)), np.angle(level)])
    return Place(*middle.round(9).tolist())


def study_facts(con: Connection, clips: Relation, unit: str, word_list: Rule) -> list[Row]:
    """For the study's units, from rows of the macro `labelled_clips`."""
    studied = clips.filter("is_in_study")
    spoken = studied.aggregate("language, list(distinct spoken_language)").order("language")
    named = clips.filter("role = 'reference' and language is not null").select("language")
    units = [name for (name,) in named.distinct().fetchall()] if unit != "language" else []
    keys = {name: own[0] if len(own) == 1 else None for name, own in spoken.fetchall()}
    facts, recorded = Facts(con, word_list, units), _recorded_at(studied)
    # Women and men, or any groups that are spread over the same places, lie nowhere in particular.
    holders = Counter(place for own in recorded.values() for place in own)
    places = {
        name: _middle(own)
        for name, own in recorded.items()
        if unit == "language"
        or len(own) == 1
        or (keys[name] and "gender" not in unit and all(holders[place] == 1 for place in own))
    }
    rows = [facts.of(name, key, places.get(name)) for name, key in keys.items()]
    # Among villages that have places of their own, the language's would be a wrong one.
    located = {r["spoken"] for r in rows if r["has_given_place"] and not r["has_borrowed_place"]}
    nowhere = {"latitude": None, "longitude": None, "has_given_place": False}
    return [r | nowhere if r["has_borrowed_place"] and r["spoken"] in located else r for r in rows]


def language_facts(
    con: Connection,
    keys: Iterable[str],
    places: Mapping[str, Place] = {},
    word_list: Rule = "standard",
) -> dict[str, Row]:
    facts = Facts(con, word_list)
    return {key: facts.of(key, key, places.get(key)) for key in keys}


class Facts:
    """`units` are the villages, or other values of a unit, if that is not the language."""

    def __init__(self, con: Connection, word_list: Rule, units: Collection[str] = ()) -> None:
        self._rule, self._units, self._tree = word_list, set(units), official_tree(con)
        codes = con.execute("select iso_639_3, max(glottocode) from raw.glottolog group by all")
        self._glottocodes = dict(codes.fetchall())
        overrides = rows_of(con.sql("from raw.language_overrides order by language desc"))
        by_label = {row["label"]: row for row in overrides}
        # Format 1 kept no label with an override, only the key that the label was read as.
        by_key = {row["language"]: row for row in overrides if row["label"] is None}
        self._own = {
            name: row
            for name in (units if overrides else ())
            if (row := by_label.get(name) or by_key.get(name.lower()))
            or (row := by_key.get(resolve_label(name).key))
        }
        # An override that names a village is for that village, and for no language of the study.
        taken = {row["language"] for row in self._own.values()}
        self._inherited = {r["language"]: r for r in overrides if r["language"] not in taken}
        self._lists = word_lists(con, self._tree or built_in_tree())

    def of(self, key: str, spoken_key: str | None, recorded: Place | None) -> Row:
        """A unit inherits from its one language, unless it has a glottocode of its own."""
        is_unit, own = key in self._units, self._own.get(key, {})
        inherits = spoken_key and not own.get("glottocode")
        spoken = resolve_label(spoken_key or "") if inherits else NO_LANGUAGE
        inherited = self._inherited.get(spoken.key, {})
        given = own.get("glottocode") or inherited.get("glottocode") or ""
        glottocode = given or self._glottocodes.get(spoken.key) or spoken.glottocode
        # The language whose family, place and word list apply.
        described = spoken if given in ("", spoken.glottocode) else resolve_label(given)
        if not described.is_known and given in self._tree:
            described = replace(described, name=self._tree[given].name, is_known=True)
        # An override outranks the manifest, unless it is for the whole language of a village.
        places = (recorded, _place(inherited)) if is_unit else (_place(inherited), recorded)
        place = next(filter(None, (_place(own), *places)), None)
        name = (own.get("name") or _spelt_out(key, spoken)) if is_unit else inherited.get("name")
        path = lineage(self._tree if glottocode in self._tree else built_in_tree(), glottocode)
        return {
            "language": key,
            "spoken": spoken.key,
            # A label of the user's keeps its name, and a known language keeps its encoder label.
            "name": name or (described if spoken.is_known else spoken).name,
            "base_language": (spoken if spoken.is_known else described).base_language or key,
            "glottocode": glottocode,
            "has_given_place": place is not None,
            "has_borrowed_place": is_unit
            and not (_place(own) or recorded or own.get("glottocode")),
            **_ancestry(path),
            **_homeland(path),
            **(place._asdict() if place else {}),
            **self._word_list(
                replace(described, glottocode=glottocode),
                own.get("asjp_doculect") or inherited.get("asjp_doculect"),
            ),
        }

    def _word_list(self, language: Language, given: str | None) -> Row:
        doculect, reason = None, None
        if given in self._lists.doculects:
            doculect = given
        elif given == NO_WORD_LIST:
            reason = "the overrides withhold it"
        elif given:
            reason = f"the overrides name {given}, which this ASJP release lacks"
        elif not language.is_known:
            reason = "the label is not a known language; an override can name its word list"
        elif not (doculect := self._lists.choose(language, self._rule)):
            reason = self._lists.why_none(language)
        return {"asjp_doculect": doculect, "no_word_list_reason": reason}


def _spelt_out(key: str, spoken: Language) -> str:
    """The value `fin/female` of a unit of several columns is called Finnish/female."""
    parts = key.split("/")
    return "/".join(spoken.name if part == spoken.key != key else part for part in parts)


def _place(override: Row) -> Place | None:
    is_given = override.get("latitude") is not None
    return Place(override["latitude"], override["longitude"]) if is_given else None


def _ancestry(path: list[Languoid]) -> Row:
    """An isolate is a family of one, so two isolates differ in family and its dialects do not."""
    if not path or path[0].level == "dialect":  # a few built-in dialects lack their language
        return dict.fromkeys(
            ("family", "subfamily", "is_genealogical", "is_isolate", "is_contact", "classification")
        )
    top, trunk = path[0], (INDO_EUROPEAN, CLASSICAL_INDO_EUROPEAN)
    branch = next((one for one in path if one.glottocode not in trunk), top).name
    is_contact = any(one.glottocode in contact_languages() for one in path)
    is_genealogical = top.glottocode not in NOT_BY_DESCENT
    return {
        "family": top.name,
        # Glottolog files a creole under the language that gave it its words.
        "subfamily": f"{branch}-based" if is_contact and is_genealogical else branch,
        "is_genealogical": is_genealogical,
        "is_contact": is_contact,
        "is_isolate": top.level == "language",
        "classification": [one.glottocode for one in path],
    }


def _homeland(path: list[Languoid]) -> Row:
    """A dialect with no place of its own has its language's. Glottolog puts Esperanto in northern
    France, which is no homeland."""
    nearest = [one for one in reversed(path) if one is path[-1] or one.level != "family"]
    located = (n for n in nearest if n.latitude is not None and path[0].glottocode != ARTIFICIAL)
    home = next(located, None)
    return {
        "latitude": home and home.latitude,
        "longitude": home and home.longitude,
        "macroarea": next((one.macroarea for one in nearest if one.macroarea), None),
    }
