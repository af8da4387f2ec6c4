"""The labels and times of a row, whichever corpus it is from."""

import math
from functools import lru_cache

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.tables.reading import parse_number

# Other names for the columns that we understand, best first.
LABEL_ALIASES = {
    "language": (
        *("lang", "language_code", "lang_code", "language_id", "locale", "lang_id"),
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
# How people, R and spreadsheets write "unknown". Taken for a name, it would merge many speakers
# into one, or make a language Nauruan. Case matters: `na` and `nan` are language codes.
_UNKNOWN = {"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "unknown", "Unknown"}


@lru_cache(maxsize=4096)
def known(text: str | None) -> str | None:
    """A language or speaker, stripped and composed, or None where it is said to be unknown."""
    text = composed(text or "")
    return None if text in _UNKNOWN else text


@lru_cache(maxsize=256)
def gender_of(text: str | None) -> str | None:
    word = known(text)
    if word is None or word == "do_not_wish_to_say":
        return None
    return _GENDERS.get(word.lower(), word.lower())


def span_of(
    where: str,
    start: str,
    end: str = "",
    duration: str = "",
    decimal_mark: str = ".",
    per_second: int = 1,
) -> tuple[float | None, float | None, str | None]:
    """The start and end in seconds, and what is wrong with them."""
    try:
        start_s = _seconds(start, where, decimal_mark, per_second)
        end_s = _seconds(end, where, decimal_mark, per_second)
        if (
            end_s is None
            and (length := _seconds(duration, where, decimal_mark, per_second)) is not None
        ):
            end_s = round((start_s or 0) + length, 6)
    except IsophoneError as error:
        return None, None, str(error)
    return start_s, end_s, span_problem(where, start_s, end_s)


def span_problem(where: str, start_s: float | None, end_s: float | None) -> str | None:
    if start_s is not None and not 0 <= start_s < math.inf:
        return f"{where}: the start, {start_s:g} s, is outside the recording"
    if end_s is not None and not (start_s or 0) < end_s < math.inf:
        return f"{where}: the end, {end_s:g} s, is not after the start, {start_s or 0:g} s"
    return None


def _seconds(text: str, where: str, decimal_mark: str, per_second: int) -> float | None:
    """A number, m:ss or h:mm:ss. R writes NA for an empty cell."""
    if not text or text == "NA":
        return None
    if decimal_mark == "." and per_second == 1 and text.replace(".", "", 1).isdecimal():
        return float(text)
    *larger, last = text.split(":")
    if not larger:
        return parse_number(text, where, decimal_mark) / per_second
    if len(larger) > 2 or not all(part.isdecimal() for part in [*larger, last[:1]]):
        raise IsophoneError(f"{where}: {text!r} is not a time; write seconds, m:ss or h:mm:ss")
    minutes = sum(float(part) * 60**power for power, part in enumerate(reversed(larger)))
    return round(minutes * 60 + parse_number(last.replace(",", "."), where), 6)
