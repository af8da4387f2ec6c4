"""A language's family, place and word list, from the best source that has them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.languages.classification import Languoid, built_in_tree, lineage, official_tree
from isophone.ingest.languages.labels import Language, resolve_label
from isophone.ingest.languages.overrides import NO_WORD_LIST, Override, stored_overrides
from isophone.ingest.languages.word_lists import Rule, word_lists

SCHEMA = pa.schema(
    {
        "language": pa.string(),
        "name": pa.string(),
        "glottocode": pa.string(),
        "family": pa.string(),
        "subfamily": pa.string(),
        "is_genealogical": pa.bool_(),
        "is_isolate": pa.bool_(),
        "latitude": pa.float64(),
        "longitude": pa.float64(),
        "macroarea": pa.string(),
        "classification": pa.list_(pa.string()),
        "base_language": pa.string(),
        "asjp_doculect": pa.string(),
        "no_word_list_reason": pa.string(),
    }
)
INDO_EUROPEAN = "indo1319"
CLASSICAL_INDO_EUROPEAN = "clas1257"
ARTIFICIAL = "arti1236"
# Glottolog's top-level groups that are not families.
NOT_GENEALOGICAL = {
    ARTIFICIAL,
    "book1242",  # Bookkeeping
    "mixe1287",  # Mixed Language
    "pidg1258",  # Pidgin
    "sign1238",  # Sign Language
    "spee1234",  # Speech Register
    "unat1236",  # Unattested
    "uncl1493",  # Unclassifiable
}


class Reference:
    """The overrides and releases in a warehouse, over the built-in tables."""

    def __init__(self, con: Connection, unit_values: Collection[str] = ()) -> None:
        """An override that names one of `unit_values` is for that unit, and for no language."""
        stored = stored_overrides(con)
        self._unit_overrides = {row.label: row for row in stored if row.label in unit_values}
        self._overrides = {row.language: row for row in stored if row.label not in unit_values}
        # Format 1 kept no labels, only the key that each label was read as.
        if unlabelled := {row.language: row for row in stored if row.label is None}:
            for value in unit_values:
                if row := unlabelled.get(resolve_label(value).key):
                    self._unit_overrides[value] = row
                    self._overrides.pop(row.language, None)
        self._official = official_tree(con)
        self._official_glottocodes = dict(
            con.execute(
                "select iso_639_3, glottocode from raw.glottolog where iso_639_3 is not null"
            ).fetchall()
        )
        self._word_lists = word_lists(con, self._official or built_in_tree())

    def facts(self, key: str, rule: Rule) -> dict[str, object]:
        own = resolve_label(key)
        return self._facts(key, own, self._overrides.get(own.key, Override(own.key)), rule)

    def unit_facts(self, value: str, spoken: Sequence[str], rule: Rule) -> dict[str, object]:
        """A dialect or village has the facts of its one language, unless it has its own."""
        override = self._unit_overrides.get(value, Override(value))
        name = override.name or value
        if override.glottocode or len(spoken) > 1:
            own = Language(value, value, False, None, value)
        else:
            own = resolve_label(spoken[0])
            inherited = self._overrides.get(own.key, override)
            pairs = zip(override, inherited, strict=True)
            override = Override(*(theirs if its is None else its for its, theirs in pairs))
        return self._facts(value, own, override, rule, len(spoken) == 1) | {"name": name}

    def _facts(
        self, key: str, own: Language, override: Override, rule: Rule, key_is_code: bool = True
    ) -> dict[str, object]:
        source = self._described_as(own, override.glottocode, key_is_code)
        path = lineage(self._official, source.glottocode) or lineage(
            built_in_tree(), source.glottocode
        )
        # A label of the user's keeps its name; a known language keeps its encoder label.
        named, covered = (source, own) if own.is_known else (own, source)
        return {
            "language": key,
            "name": override.name or named.name,
            "glottocode": source.glottocode,
            "base_language": covered.base_language,
            **_ancestry(path),
            **_place(path, override),
            **self._word_list(source, override.asjp_doculect, rule),
        }

    def _described_as(
        self, language: Language, glottocode: str | None, key_is_code: bool
    ) -> Language:
        """The language whose facts apply: the one of the overriding glottocode, if there is one."""
        if glottocode is None:
            official = self._official_glottocodes.get(language.key) if key_is_code else None
            return replace(language, glottocode=official or language.glottocode)
        other = language if glottocode == language.glottocode else resolve_label(glottocode)
        if not other.is_known and glottocode in self._official:
            other = replace(other, name=self._official[glottocode].name, is_known=True)
        return replace(other, glottocode=glottocode)

    def _word_list(self, language: Language, chosen: str | None, rule: Rule) -> dict[str, str]:
        if chosen in self._word_lists.doculects:
            return {"asjp_doculect": chosen}
        if chosen == NO_WORD_LIST:
            reason = "the overrides withhold it"
        elif chosen:
            reason = f"the overrides name {chosen}, which this ASJP release lacks"
        elif not language.is_known:
            reason = "the label is not a known language; an override can name its word list"
        elif doculect := self._word_lists.choose(language, rule):
            return {"asjp_doculect": doculect}
        else:
            reason = self._word_lists.why_none(language)
        return {"no_word_list_reason": reason}


def _ancestry(path: list[Languoid]) -> dict[str, object]:
    """An isolate is a family of one, so two isolates differ in family and its dialects do not."""
    # A few built-in dialects lack their language.
    if not path or path[0].level == "dialect":
        return {}
    family = path[0]
    branches = [one for one in path[1:] if one.glottocode != CLASSICAL_INDO_EUROPEAN]
    return {
        "family": family.name,
        "subfamily": (
            branches[0] if family.glottocode == INDO_EUROPEAN and branches else family
        ).name,
        "is_genealogical": family.glottocode not in NOT_GENEALOGICAL,
        "is_isolate": family.level == "language",
        "classification": [one.glottocode for one in path],
    }


def _place(path: list[Languoid], override: Override) -> dict[str, object]:
    """A dialect with no place of its own has its language's."""
    nearest = [*path[-1:], *(one for one in reversed(path) if one.level != "family")]
    # Glottolog puts Esperanto in northern France, which is no homeland.
    is_placeless = bool(path) and path[0].glottocode == ARTIFICIAL
    points: list[Override | Languoid] = [override] if is_placeless else [override, *nearest]
    point = next((one for one in points if one.latitude is not None), override)
    return {
        "latitude": point.latitude,
        "longitude": point.longitude,
        "macroarea": next((one.macroarea for one in nearest if one.macroarea), None),
    }
