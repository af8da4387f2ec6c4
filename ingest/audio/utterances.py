"""Making utterances of 10 to 15 seconds from single words, or from a long recording."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from statistics import median

Stretch = tuple[float, float]

TARGET_S = 12.5
LONGEST_S = 15.0
# Half of a set's recordings must hold less sound than this for it to count as words. Real word
# lists have medians of 0.4 to 0.9 s, and sets of read sentences 2.1 s or more.
LONGEST_WORD_S = 1.4
FEWEST_WORDS = 10
WORD_MARGIN_S = 0.05
# In a word list the voice is heard for less than this share of the time around it.
WORD_LIST_SPEECH_SHARE = 0.6
# Connected speech keeps its pauses, up to this much on either side of each stretch.
PAUSE_MARGIN_S = 1.0


def utterance_slices(durations: Sequence[float]) -> Iterator[slice]:
    """Split pieces, in order, into runs of about equal length that stay under LONGEST_S."""
    start, remaining = 0, sum(durations)
    while start < len(durations):
        goal = remaining / max(round(remaining / TARGET_S), ceil(remaining / LONGEST_S), 1)
        end, length = start + 1, durations[start]
        while end < len(durations):
            if length + durations[end] / 2 > goal or length + durations[end] > LONGEST_S:
                break
            length += durations[end]
            end += 1
        yield slice(start, end)
        start, remaining = end, remaining - length


def trim_word(sound: Stretch, bounds: Stretch) -> Stretch:
    return max(sound[0] - WORD_MARGIN_S, bounds[0]), min(sound[1] + WORD_MARGIN_S, bounds[1])


def cut_at_pauses(
    speech: Sequence[Stretch], bounds: Stretch, as_words: bool
) -> list[list[Stretch]]:
    """The clips of a long recording, each a list of stretches. Long silences are left out."""
    margin_s = WORD_MARGIN_S if as_words else PAUSE_MARGIN_S
    middles = [(before[1] + after[0]) / 2 for before, after in pairwise(speech)]
    limits = pairwise([bounds[0], *middles, bounds[1]])
    pieces = [
        (max(start - margin_s, earliest), min(end + margin_s, latest))
        for (start, end), (earliest, latest) in zip(speech, limits, strict=True)
    ]
    runs = utterance_slices([end - start for start, end in pieces])
    return [_merge_touching(pieces[run]) for run in runs]


def is_word_list(speech: Sequence[Stretch]) -> bool:
    if len(speech) < FEWEST_WORDS:
        return False
    length = median(end - start for start, end in speech)
    period = median(after[0] - before[0] for before, after in pairwise(speech))
    return length < LONGEST_WORD_S and length < WORD_LIST_SPEECH_SHARE * period


def _merge_touching(pieces: Sequence[Stretch]) -> list[Stretch]:
    merged = [pieces[0]]
    for start, end in pieces[1:]:
        if start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged
