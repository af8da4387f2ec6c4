"""The one way to name a language: by its key, any code or name, or its family.

The model `int_language_names` stores these spellings, for the same rules in macros/lookups.sql.
"""

from collections.abc import Iterable, Iterator

from more_itertools import map_reduce
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, plural
from isophone.base.text import composed
from isophone.ingest.languages.labels import codes_of, fold_name, names_of, resolve_label
from isophone.warehouse.settings import noun_for
from isophone.warehouse.tables import Row

# If a text could mean several things, the first of these kinds wins.
KEY, NAME, FAMILY, CODE, OTHER_NAME, VARIETY_OF = range(6)


def spellings_of(facts: Row, is_language: bool = True) -> Iterator[tuple[int, str]]:
    """For a row with the columns of `languages`. A village's key is no language code."""
    key, base = facts["language"], facts.get("base_language")
    yield from ((KEY, key), (NAME, facts["name"]))
    if is_language:
        yield from ((CODE, code) for code in {*codes_of(key), facts.get("glottocode")} if code)
        yield from ((OTHER_NAME, name) for name in names_of(key))
    if base and base != key:
        yield from ((VARIETY_OF, label) for label in (*codes_of(base), *names_of(base)))
    # A creole's subfamily is its own, and it is no member of the family that Glottolog files it in.
    groups = [facts.get("subfamily"), None if facts.get("is_contact") else facts.get("family")]
    yield from ((FAMILY, group) for group in set(groups) if group)


class Names:
    """Of some languages, villages or placed sets, which `nouns` says in an error."""

    def __init__(self, rows: Iterable[Row], nouns: str, are_languages: bool = True) -> None:
        self._rows, self._nouns = {row["language"]: row for row in rows}, nouns
        self._are_languages = are_languages
        self._meanings = map_reduce(
            (
                (kind, text, key)
                for key, row in self._rows.items()
                for kind, text in spellings_of(row, are_languages)
            ),
            lambda meaning: fold_name(meaning[1]),
        )

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def matches(self, text: str, with_varieties: bool = False) -> set[str]:
        """The keys that a text stands for, which are several for a family."""
        return self._best(text, range(VARIETY_OF + 1)) | (
            self._best(text, [VARIETY_OF]) if with_varieties else set()
        )

    def many(self, texts: Iterable[str]) -> set[str]:
        return {key for text in texts for key in self.matches(text) or self._refuse(text)}

    def one(self, text: str) -> str:
        keys = self._best(text, (KEY, NAME, CODE, OTHER_NAME, VARIETY_OF)) or self._refuse(text)
        if len(keys) > 1:
            raise IsophoneError(f"{text!r} could be {listed(sorted(keys))}. Give one of those.")
        return min(keys)

    def nearest(self, text: str) -> str:
        """A sentence that suggests what a miss may have meant."""
        found = process.extractOne(
            fold_name(text), list(self._meanings), scorer=JaroWinkler.similarity
        )
        if not found:
            return ""
        kind, spelling, key = min(self._meanings[found[0]])
        name = self._rows[key]["name"]
        meant = f"the family {spelling}" if kind == FAMILY else name + f" ({key})" * (name != key)
        return f" The nearest name is {meant}."

    def _best(self, text: str, kinds: Iterable[int]) -> set[str]:
        """`ga` is Irish and `Ga` is Ga, so an exact spelling comes before one that is folded."""
        text = composed(text)
        found = self._meanings.get(fold_name(text))
        if not found and self._are_languages:  # such as a tag with a script and a region
            found = self._meanings.get(fold_name(resolve_label(text).key))
        ranked = map_reduce(
            (one for one in found or () if one[0] in kinds), lambda one: (one[1] != text, one[0])
        )
        return {key for _, _, key in ranked[min(ranked)]} if ranked else set()

    def _refuse(self, text: str) -> set[str]:
        raise IsophoneError(f"There is no {text!r} among the {self._nouns}.{self.nearest(text)}")


def names_in(rows: Iterable[Row], unit: str) -> Names:
    """Of a study's languages, or of the values of its unit."""
    return Names(rows, f"{plural(noun_for(unit))} of this study", unit == "language")
