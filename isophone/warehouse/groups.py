"""Sets of languages that are analysed on their own: families, and the user's groups."""

from collections.abc import Collection

from isophone.base.errors import IsophoneError
from isophone.warehouse.names import Names, names_in
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row

OVERALL = "Overall"
BY_KINSHIP = {"Overall-related": True, "Overall-nonrelated": False}


def families_among(languages: Collection[str], facts: list[Row]) -> dict[str, set[str]]:
    """The members of each family and subfamily, from `int_language_facts`."""
    families: dict[str, set[str]] = {}
    for row in facts:
        if row["language"] in languages and row["is_genealogical"] and not row["is_isolate"]:
            for family in (row["subfamily"], *[row["family"]] * (not row["is_contact"])):
                families.setdefault(family, set()).add(row["language"])
    return families


def group_members(settings: Settings, facts: list[Row]) -> dict[str, set[str]]:
    """The members of each of the user's groups."""
    if taken := sorted(settings.groups.keys() & {OVERALL, *BY_KINSHIP}):
        raise IsophoneError(f"The group name {taken[0]!r} is taken. Choose another.")
    names = names_in(facts, settings.unit)
    return {name: _members(terms, names) for name, terms in settings.groups.items()}


def _members(terms: list[str], names: Names) -> set[str]:
    """Each term names a language, family or subfamily, and takes it out if it starts with '-'."""
    members: set[str] = set()
    for term in terms:
        named = names.many([term.removeprefix("-")])
        members = members - named if term.startswith("-") else members | named
    return members
