"""The language, speaker and gender of a row, whichever corpus it is from."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from isophone.base.progress import notify_once
from isophone.base.text import composed
from isophone.ingest.corpora.files import is_generic, words_of
from isophone.ingest.languages.labels import GLOTTOCODE, resolve_label
from isophone.ingest.tables.cells import known

# Other names for the columns that we understand, best first.
LABEL_ALIASES = {
    "language": (
        # `source_lang` is what is spoken, even where `lang` is a translation's.
        *("source_lang", "lang", "language_code", "lang_code", "language_id", "locale", "lang_id"),
        *("iso_639_3", "iso639_3", "glottocode", "language_name"),
    ),
    "speaker": (
        *("speaker_id", "speakerid", "speaker_name", "client_id", "spk", "spk_id", "talker"),
        *("participant", "participant_id", "consultant"),
    ),
    "gender": ("sex", "speaker_gender"),
}
_GENDERS = {
    **dict.fromkeys(("f", "female", "female_feminine", "woman"), "female"),
    **dict.fromkeys(("m", "male", "male_masculine", "man"), "male"),
}
# Folders that people work in. Many of these words are also the codes of small languages.
WORKING_WORDS = {
    *("old", "new", "raw", "tmp", "temp", "mix", "bad", "bin", "src", "out", "all", "sub", "org"),
    *("doc", "log", "lib", "aac", "txt", "val", "aud", "vid", "seg", "mic", "set", "bkp", "dup"),
    *("backup", "backups", "copy", "misc", "other", "original", "originals", "trash", "folder"),
    *("unsorted", "archive", "converted", "compressed", "edited", "final", "todo"),
}


@lru_cache(maxsize=256)
def gender_of(text: str | None) -> str | None:
    word = known(text)
    if word is None or word == "do_not_wish_to_say":
        return None
    return _GENDERS.get(word.lower(), word.lower())


def language_column(path: Path, columns: Collection[str], labels: Sequence[str]) -> str | None:
    """`labels` are the first cells of a column `label`, which may as well hold words or people."""
    if "language" in columns:
        return "language"
    distinct = set(filter(None, map(known, labels)))
    if 2 * sum(resolve_label(label).is_known for label in distinct) <= len(distinct):
        return None
    notify_once(f"{path.name}: taking `label` for the language; if it is not, give --language")
    return "label"


def folder_label(name: str) -> str | None:
    """The language that a folder is named for. DoReCo's are such as `doreco_beja1238_core`."""
    if is_generic(" ".join(set(words_of(name)) - WORKING_WORDS)):
        return None
    codes = [word for word in re.split(r"[\W_]+", name) if GLOTTOCODE.fullmatch(word)]
    return codes[0] if len(codes) == 1 and resolve_label(codes[0]).is_known else composed(name)


def folder_language(file: Path, root: Path) -> str | None:
    """For a table that gives no language: the known one that a file's folder below it names."""
    return _language_of(file.parent.relative_to(root).parts) if file.is_relative_to(root) else None


@lru_cache(maxsize=256)
def _language_of(folders: tuple[str, ...]) -> str | None:
    label = next(filter(None, map(folder_label, folders)), None)
    return label if label and resolve_label(label).is_known else None
