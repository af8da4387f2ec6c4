"""The labels in a user's table of languages, which may also be villages."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

from more_itertools import map_reduce

from isophone.base.csv_text import FORMULA_STARTS
from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.base.text import composed
from isophone.ingest.languages.labels import fold_name, resolve_label

MOST_SHOWN = 8


def label_of(cell: str) -> str:
    """Without the apostrophe by which an export keeps a label from running as a formula."""
    text = composed(cell)
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def squeezed(label: str) -> str:
    """Its letters and digits alone."""
    return re.sub(r"\W+", "", fold_name(label))


def identities(
    labels: Iterable[str], own: Mapping[str, str], path: Path
) -> dict[str, tuple[str, str]]:
    """Each label as the warehouse spells it, and its language's key.

    `own` has the warehouse's labels, names and values of columns, each with its key.
    """
    found, unknown, spellings = {}, [], map_reduce(own, squeezed)
    for label in dict.fromkeys(labels):
        # NEXUS, PHYLIP and R respell a label, and an export writes the village 3 as `village 3`.
        bare = re.sub(r"^\D+[ _](?=[\d.]+$)", "", label)
        alike = (
            [label] if label in own else spellings.get(squeezed(label)) or spellings.get(bare, [])
        )
        readings = (resolve_label(one) for one in (label, label.replace(".", " ")))
        if len({own[one] for one in alike}) == 1:
            found[label] = alike[0], own[alike[0]]
        elif language := next((one for one in readings if one.is_known), None):
            found[label] = label, language.key
        else:
            unknown.append(label)
    if unknown:
        # Only the few that are shown get a guess, since each is a search of every label.
        unknown[:MOST_SHOWN] = (_with_guess(label, own) for label in unknown[:MOST_SHOWN])
        raise IsophoneError(
            f"{path} has labels that are no known language, and are not in the warehouse: "
            f"{listed(unknown, MOST_SHOWN)}. Write their codes, or ingest their recordings first."
        )
    for key, namesakes in map_reduce(found, lambda label: found[label][1]).items():
        if len(namesakes) > 1:
            raise IsophoneError(f"{path}: {' and '.join(namesakes)} both mean {key}. Keep one.")
    return found


def _with_guess(label: str, own: Iterable[str]) -> str:
    guesses = get_close_matches(label, own, 1, 0.8)
    return repr(label) + "".join(f" (did you mean {one!r}?)" for one in guesses)
