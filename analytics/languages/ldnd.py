"""LDND between ASJP word lists (Wichmann, Holman, Bakker & Brown 2010, Physica A 389).

The mean distance between words for the same concept is divided by the mean distance between words
for different concepts, which cancels the likeness that similar sound systems give by chance.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

MAX_SYNONYMS = 2
# How many of the sounds before it each ASJPcode modifier makes into one.
FUSES = {"*": 1, '"': 1, "~": 2, "$": 3}
# Lists compared in one go, which bounds the matrix of word distances to a few megabytes.
BLOCK = 256


class Word(NamedTuple):
    concept: str
    form: str  # in ASJPcode
    is_loan: bool = False


class _Coded(NamedTuple):
    """Words with one character for each sound."""

    words: list[str]
    concepts: NDArray[np.intp]
    weights: NDArray[np.float64]  # the synonyms of a concept share a weight of 1


def ldnd(
    word_lists: Sequence[Iterable[Word]], pairs: NDArray[np.intp], keep_loans: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """LDND, and the number of shared concepts, for each row of `pairs` (n x 2 list indices).

    Synonyms must be in their order of listing. LDND is NaN where the lists share no concept. It
    can exceed 1, and a list with synonyms is not at 0 from itself.
    """
    coded = _code([_usable(words, keep_loans) for words in word_lists])
    rows_of = defaultdict(list)
    for row, (first, second) in enumerate(pairs.tolist()):
        if coded[first].words and coded[second].words:
            rows_of[first].append(row)

    distances, shared = np.full(len(pairs), np.nan), np.zeros(len(pairs), dtype=np.intp)
    for first, rows in rows_of.items():
        for start in range(0, len(rows), BLOCK):
            block = rows[start : start + BLOCK]
            others = [coded[second] for second in pairs[block, 1]]
            distances[block], shared[block] = _one_against_many(coded[first], others)
    return distances, shared


def sounds(form: str) -> list[str]:
    """`kw~at"a` is `kw~`, `a`, `t"`, `a`."""
    found: list[str] = []
    for symbol in form.replace(" ", ""):
        if width := FUSES.get(symbol):
            found[-width:] = ["".join(found[-width:]) + symbol]
        else:
            found.append(symbol)
    return found


def _usable(words: Iterable[Word], keep_loans: bool) -> dict[str, list[str]]:
    """The forms of each concept. As in ASJP's own program, a dropped loan is not replaced."""
    synonyms = defaultdict(list)
    for word in words:
        synonyms[word.concept].append(word)
    return {
        concept: [word.form for word in listed[:MAX_SYNONYMS] if keep_loans or not word.is_loan]
        for concept, listed in synonyms.items()
    }


def _code(word_lists: Sequence[dict[str, list[str]]]) -> list[_Coded]:
    letters: dict[str, str] = {}
    concepts: dict[str, int] = {}
    coded = []
    for forms_of in word_lists:
        words, numbers, weights = [], [], []
        for concept, forms in forms_of.items():
            for form in forms:
                words.append(_spell(form, letters))
                numbers.append(concepts.setdefault(concept, len(concepts)))
                weights.append(1 / len(forms))
        coded.append(_Coded(words, np.array(numbers, dtype=np.intp), np.array(weights)))
    return coded


def _spell(form: str, letters: dict[str, str]) -> str:
    """A plain sound is its own letter. Others get one past ASCII, which `letters` remembers."""
    if form.isascii() and form.isalnum():
        return form
    return "".join(
        sound
        if len(sound) == 1 and sound.isascii()
        else letters.setdefault(sound, chr(128 + len(letters)))
        for sound in sounds(form)
    )


def _one_against_many(
    one: _Coded, others: Sequence[_Coded]
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    words = [word for other in others for word in other.words]
    weights = np.concatenate([other.weights for other in others])
    starts = np.cumsum([0, *(len(other.words) for other in others[:-1])])
    same = one.concepts[:, None] == np.concatenate([other.concepts for other in others])
    apart = cdist(one.words, words, scorer=Levenshtein.normalized_distance, dtype=np.float64)

    def over_concept_pairs(of_word_pairs: NDArray[np.float64 | np.bool_]) -> NDArray[np.float64]:
        return np.add.reduceat((one.weights @ of_word_pairs) * weights, starts)

    n_shared = over_concept_pairs(same)
    with np.errstate(divide="ignore", invalid="ignore"):
        ldn = over_concept_pairs(apart * same) / n_shared
        by_chance = over_concept_pairs(apart * ~same) / over_concept_pairs(~same)
        return np.where(by_chance > 0, ldn / by_chance, np.nan), n_shared.round().astype(np.intp)
