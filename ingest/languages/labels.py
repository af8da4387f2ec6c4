"""From the labels that corpora, encoders and people use to the warehouse's language keys."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from more_itertools import map_reduce

from isophone.ingest.languages.classification import built_in_tree, lineage
from isophone.ingest.languages.shipped import shipped_rows

# Whisper's `<|he|>` and SpeechBrain's `iw: Hebrew`.
ENCODER_LABEL = re.compile(r"<\|([a-z]{2,3})\|>|([a-z]{2,3}): .+")
GLOTTOCODE = re.compile(r"[a-z0-9]{4}\d{4}")
PRIVATE_USE = re.compile(r"(.+?)-x((?:-[a-z0-9]+)+)")


@dataclass(frozen=True)
class Language:
    key: str  # the warehouse's `language`
    name: str
    is_known: bool
    glottocode: str | None
    base_language: str  # the key of the encoder label that covers it


def resolve_labels(labels: Iterable[str]) -> dict[str, Language]:
    return {label: resolve_label(label) for label in dict.fromkeys(labels)}


def resolve_encoder_labels(labels: Iterable[str]) -> dict[str, Language]:
    """As `resolve_labels`, but MMS's `zlm` is the Malay that corpora and other encoders call `ms`.

    On a recording, `zlm` is the vernacular and stays apart from the standard.
    """
    languages = resolve_labels(labels)
    malay = resolve_label("ms")
    if "zlm" in languages and malay not in languages.values():
        languages["zlm"] = malay
    return languages


def resolve_label(label: str) -> Language:
    """The language that a label stands for. A label that is unknown or ambiguous is its own key."""
    text = unicodedata.normalize("NFC", label.strip())
    found = meanings(text)
    return found[0] if len(found) == 1 else Language(text, text, False, None, text)


def meanings(label: str) -> list[Language]:
    """Every language that a label could stand for, as a code first and then as a name."""
    code = label.lower().replace("_", "-")
    if decorated := ENCODER_LABEL.fullmatch(code):
        code = decorated[1] or decorated[2]
    by_code = _by_tag(code) or _by_glottocode(code)
    if by_code and not label[0].isupper():
        return [by_code]
    name = fold_name(label)
    keys = _names().get(name, [])
    # Folders are often named `KO` or `De`. Those are codes, even if a rare language is so named.
    is_familiar = by_code and by_code.key in corpus_languages()
    if is_familiar and label.isupper():
        keys = []
    elif by_code and not is_familiar and label.istitle():
        keys = keys or _short_names().get(name, [])
        # `Li`, `Ana` and `Tom` are people, far more often than codes. `Vep` is nearly Veps.
        if not keys and len(label) < 4 and by_code.name[:-1] != label:
            return []
    named = [language for key in keys if (language := _by_code(key) or _by_glottocode(key))]
    return list(dict.fromkeys([by_code, *named] if by_code else named))


def fold_name(name: str) -> str:
    """Drop what people vary when they type a name: case, accents, and the kind of separator."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("’", "'").replace("ʼ", "'"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"[\s_-]+", " ", plain).strip()


def codes_of(key: str) -> list[str]:
    """Every code that means this language, alone or with one of its scripts or regions."""
    codes = [key, *_codes_by_key().get(key, ())]
    tags = (f"{code}-{subtag}" for code in codes for subtag in _subtags().get(key, "").split())
    return codes + [tag for tag in dict.fromkeys(tags) if _by_tag(tag) == _by_code(key)]


def names_of(key: str) -> list[str]:
    """Every name that this language is known by, folded."""
    return _names_by_key().get(key, [])


def nearest_language(label: str) -> Language | None:
    """The language whose code or name an unknown label nearly is."""
    from rapidfuzz import fuzz, process  # most labels are known

    if language := _by_code(label.lower()):
        return language
    name = process.extractOne(fold_name(label), list(_names()), scorer=fuzz.ratio, score_cutoff=85)
    return resolve_label(_names()[name[0]][0]) if name else None


@cache
def _codes_by_key() -> dict[str, list[str]]:
    return map_reduce(_aliases(), _aliases().__getitem__)


@cache
def _names_by_key() -> dict[str, list[str]]:
    pairs = ((name, _aliases().get(key, key)) for name, keys in _names().items() for key in keys)
    return map_reduce(pairs, lambda pair: pair[1], lambda pair: pair[0])


def _by_code(code: str) -> Language | None:
    return _languages().get(_aliases().get(code, code))


def _by_tag(tag: str) -> Language | None:
    """A code, alone or with subtags. Only scripts and regions of that language are dropped."""
    if whole := _by_code(tag):
        return whole
    if private := PRIVATE_USE.fullmatch(tag):
        base = _by_tag(private[1])
        suffix = private[2]
        return base and replace(
            base, key=f"{base.key}-x{suffix}", name=f"{base.name} ({suffix[1:]})"
        )
    code, *subtags = tag.split("-")
    if not (language := _by_code(code)):
        return None
    variety = None
    for subtag in subtags:
        if named := _by_code(f"{code}-{subtag}") or _by_code(f"{language.key}-{subtag}"):
            variety = named
        elif subtag not in _subtags()[language.key].split():
            return None
    return variety or language


def _by_glottocode(code: str) -> Language | None:
    if not GLOTTOCODE.fullmatch(code) or not (path := lineage(built_in_tree(), code)):
        return None
    if key := _glottocode_keys().get(code):
        return _by_code(key)
    if path[-1].level != "dialect" or len(path) == 1:
        return Language(code, path[-1].name, True, code, code)
    parent = resolve_label(path[-2].glottocode)
    return Language(code, path[-1].name, True, code, parent.base_language)


@cache
def _codes() -> list[list[str]]:
    return shipped_rows("codes.csv.gz")


@cache
def _languages() -> dict[str, Language]:
    shown = {key: name for name, key, is_shown in shipped_rows("names.csv") if is_shown == "true"}
    coded = [
        (code, shown.get(code, name), glottocode, code) for code, name, glottocode, _, _ in _codes()
    ]
    return {
        key: Language(key, name, True, glottocode or None, base)
        for key, name, glottocode, base in [*coded, *shipped_rows("varieties.csv")]
    }


@cache
def _aliases() -> dict[str, str]:
    chosen = {label: key for label, key, _ in shipped_rows("aliases.csv")}
    return {
        other: chosen.get(code, code)
        for code, _, _, other_codes, _ in _codes()
        for other in other_codes.split()
    } | chosen


@cache
def _subtags() -> dict[str, str]:
    """The scripts and regions of each language, with those of its macrolanguage."""
    subtags: dict[str, str] = {}
    for code, _, _, _, own in _codes():
        key = _aliases().get(code, code)
        subtags[key] = f"{subtags.get(key, 'latn')} {own}"
    return subtags


@cache
def _glottocode_keys() -> dict[str, str]:
    # Reversed, so that a variety with no glottocode of its own leaves it to its language.
    languages = reversed(_languages().values())
    return {language.glottocode: language.key for language in languages if language.glottocode}


@cache
def _names() -> dict[str, list[str]]:
    """The languages that bear each folded name."""
    chosen = [(name, key) for key, name, _, _ in shipped_rows("varieties.csv")]
    chosen += [(name, key) for name, key, _ in shipped_rows("names.csv")]
    bearers = {name: keys.split() for name, keys in shipped_rows("name_bearers.csv.gz")}
    return bearers | {fold_name(name): [key] for name, key in chosen}


@cache
def _short_names() -> dict[str, list[str]]:
    return {name: keys.split() for name, keys in shipped_rows("short_names.csv.gz")}


@cache
def corpus_languages() -> set[str]:
    """The languages of the large corpora and encoders, whose codes are widely known."""
    labels = (label for _, text in shipped_rows("corpus_labels.csv") for label in text.split())
    return {language.key for language in resolve_labels(labels).values()}
