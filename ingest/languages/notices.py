"""Resolving a corpus's language labels, and telling the user what became of them."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
from more_itertools import map_reduce

from isophone.base.progress import listed, notify
from isophone.ingest.languages.labels import (
    Language,
    corpus_languages,
    meanings,
    nearest_language,
    resolve_labels,
)

MOST_SUGGESTED = 5


def resolve_and_report(labels: Iterable[str]) -> dict[str, Language]:
    languages = resolve_labels(sorted(labels))
    for label, language in languages.items():
        _announce_other_meanings(label, language)
    if unknown := [label for label in languages if not meanings(label)]:
        notify(
            f"Unknown language label, kept with no family, coordinates or word list: "
            f"{listed(unknown)}. `isophone ingest overrides FILE` can supply them."
            + "".join(map(suggestion, unknown[:MOST_SUGGESTED]))
        )
    for key, names in map_reduce(languages, lambda label: languages[label].key).items():
        if len(names) > 1:
            notify(f"The labels {listed(names)} all mean {key}, and count as one language.")
    return languages


def report_rare_codes(languages: Mapping[str, Language]) -> None:
    """Most words of three letters, such as `car` or `res`, are the code of some small language."""
    rare = [
        f"{label} ({language.name})"
        for label, language in languages.items()
        if len(label) == 3 and language.is_known and language.key not in corpus_languages()
    ]
    if rare:
        notify(f"Folders read as language codes: {listed(rare)}. Rename any that is not one.")


def suggestion(label: str) -> str:
    """A sentence to add to a message, if the label is unknown and nearly a language's name."""
    near = label and not meanings(label) and nearest_language(label)
    return f" If {label} means {near.name}, write {near.key}." if near else ""


def _announce_other_meanings(label: str, language: Language) -> None:
    # Capitals hide whether `MON` was meant as a code or as the name `Mon`.
    found = meanings(label.title() if label.isupper() else label)
    choices = listed([f"{each.key} ({each.name})" for each in found])
    if len(found) > 1 and not language.is_known:
        notify(
            f"The label {label} is ambiguous, so it is kept with no family, coordinates or word "
            f"list. Write the code that you mean: {choices}."
        )
    elif len(found) > 1:
        notify(f"The label {label} is read as the code of {language.name}. It could be: {choices}.")


def label_table(languages: Mapping[str, Language]) -> pa.Table:
    return pa.table(
        {
            "label": pa.array(list(languages), pa.string()),
            "language": pa.array([language.key for language in languages.values()], pa.string()),
        }
    )
