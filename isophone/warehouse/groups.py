"""Sets of languages that are analysed on their own: families, and the user's groups."""

from collections.abc import Collection

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.languages import resolve_labels
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row

OVERALL = "Overall"
BY_KINSHIP = {"Overall-related": True, "Overall-nonrelated": False}


def families_among(languages: Collection[str], facts: list[Row]) -> dict[str, set[str]]:
    """The members of each family and subfamily, from `int_language_facts`."""
    families: dict[str, set[str]] = {}
    for row in facts:
        if row["language"] in languages and row["is_genealogical"] and not row["is_isolate"]:
            for family in filter(None, (row["family"], row["subfamily"])):
                families.setdefault(family, set()).add(row["language"])
    return families


def group_members(settings: Settings, facts: list[Row]) -> dict[str, set[str]]:
    """The members of each of the user's groups."""
    if taken := sorted(settings.groups.keys() & {OVERALL, *BY_KINSHIP}):
        raise IsophoneError(f"The group name {taken[0]!r} is taken. Choose another.")
    groups = settings.groups.items()
    return {name: _members(name, terms, facts, settings.unit) for name, terms in groups}


def _members(group: str, terms: list[str], facts: list[Row], unit: str) -> set[str]:
    """Each term names a language, family or subfamily, and takes it out if it starts with '-'."""
    members: set[str] = set()
    for term in terms:
        if not (named := named_by(term, facts, unit)):
            raise IsophoneError(
                f"The group {group!r} names {term.removeprefix('-').strip()!r}, which is no "
                f"{unit}, family or subfamily of this study. The `languages` table has their names."
            )
        members = members - named if term.startswith("-") else members | named
    return members


def named_by(term: str, facts: list[Row], unit: str) -> set[str]:
    name = composed(term.removeprefix("-"))
    keys = {name, resolve_labels([name])[name].key} if unit == "language" else {name}
    family = {row["language"] for row in facts if name in (row["family"], row["subfamily"])}
    return family or {row["language"] for row in facts if row["language"] in keys}
