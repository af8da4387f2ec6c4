"""The labels in a user's table of languages, which may also be villages."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

from more_itertools import map_reduce

from isophone.base.csv_text import FORMULA_STARTS
from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.base.text import composed
from isophone.ingest.languages.labels import resolve_label

MOST_SHOWN = 8


def label_of(cell: str) -> str:
    """Without the apostrophe by which an export keeps a label from running as a formula."""
    text = composed(cell)
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def keys_of(labels: Iterable[str], own: Mapping[str, str], path: Path) -> dict[str, str]:
    """Each label's language. `own` has the warehouse's labels, names and values of columns."""
    keys, unknown = {}, []
    for label in dict.fromkeys(labels):
        language = resolve_label(label)
        keys[label] = own.get(label, language.key)
        if label not in own and not language.is_known:
            unknown.append(label)
    if unknown:
        # Only the few that are shown get a guess, since each is a search of every label.
        unknown[:MOST_SHOWN] = (_with_guess(label, own) for label in unknown[:MOST_SHOWN])
        raise IsophoneError(
            f"{path} has labels that are no known language, and are not in the warehouse: "
            f"{listed(unknown, MOST_SHOWN)}. Write their codes, or ingest their recordings first."
        )
    for key, namesakes in map_reduce(keys, keys.__getitem__).items():
        if len(namesakes) > 1:
            raise IsophoneError(f"{path}: {' and '.join(namesakes)} both mean {key}. Keep one.")
    return keys


def _with_guess(label: str, own: Iterable[str]) -> str:
    guesses = get_close_matches(label, own, 1, 0.8)
    return repr(label) + "".join(f" (did you mean {one!r}?)" for one in guesses)
