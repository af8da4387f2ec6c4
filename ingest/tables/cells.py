"""The one rule each for a column's name, a missing value and a number."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from isophone.base.errors import IsophoneError
from isophone.base.text import composed

# For each column that we understand, regular expressions for its other names, best first.
Aliases = Mapping[str, Sequence[str]]

# How people, R, Python and spreadsheets write "unknown". Case matters: `na` is Nauruan.
MISSING = frozenset(
    {"", "?", "-", "--", "---", "–", "—", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "NULL", "null"}
    | {"unknown", "Unknown", "UNKNOWN", "Null", "N.A.", "n.a.", "n.d.", ".", "??"}
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = re.compile(
    r"[-+]?\d{1,3}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*((?P=mark)\d{3}|(?!(?P=mark))[.,]\d+)"
)


def column_names(titles: Sequence[str], aliases: Aliases) -> list[str]:
    """`Start Time (s)` becomes `start_time_s`, and an alias the name it stands for."""
    names = [re.sub(r"\W+", "_", composed(title).lower()).strip("_") for title in titles]
    for name, others in aliases.items():
        matches = (each for other in (name, *others) for each in names if re.fullmatch(other, each))
        found = next(matches, name)
        names = [name if each == found else each for each in names]
    return [name or f"column_{position}" for position, name in enumerate(names, 1)]


@lru_cache(maxsize=4096)
def known(text: str | None) -> str | None:
    """A label, stripped and composed, or None. Python's `None` would merge many speakers."""
    text = composed(text or "")
    return None if text in MISSING or text == "None" else text


def is_missing_number(text: str) -> bool:
    """As a label, `nan` is Min Nan."""
    return text in MISSING or text in ("nan", "None")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(text)))


def parse_number(text: str, where: str, decimal_mark: str = ".") -> float:
    """A finite number with a decimal point or comma. `where` starts the error, as in 'line 3'.

    `1,234` and `1.234` could be thousands, so each is taken only if it has the `decimal_mark`.
    """
    plain = _plain(text)
    if _MAYBE_THOUSANDS.fullmatch(plain) and plain[-4] != decimal_mark:
        raise IsophoneError(
            f"{where}: {text!r} could be {plain[:-4]}{plain[-3:]} or {plain[:-4]}.{plain[-3:]}; "
            "write the table's numbers with decimal points and no thousands separators"
        )
    if not _NUMBER.fullmatch(plain) or math.isinf(number := float(plain.replace(",", "."))):
        raise IsophoneError(f"{where}: {text!r} is not a number; write one such as 12.5")
    return number


def _plain(text: str) -> str:
    """Without separators of thousands that can be nothing else."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    plain = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", plain)
    grouped = _THOUSANDS.fullmatch(plain)
    return plain.replace(grouped["mark"], "") if grouped else plain


def decimal_mark_of(cells: Iterable[str], delimiter: str) -> str:
    """By the numbers that leave no doubt. It is '' if neither mark can be trusted."""
    numbers = [cell for cell in cells if is_number(cell.rpartition(":")[2])]
    certain = [number for number in numbers if not _MAYBE_THOUSANDS.fullmatch(number)]
    tails = (re.search(r"([.,])[^.,]*$", one) for one in certain if not _plain(one).isdecimal())
    marks = {tail[1] for tail in tails if tail}
    if marks or delimiter != ";":
        return "," if marks == {","} else "."
    # Spreadsheets write semicolons where the comma is the decimal mark, and the point thousands.
    if any(len(number) > 2 for number in certain):
        return ""
    return "," if any("," in number for number in numbers) else "."
