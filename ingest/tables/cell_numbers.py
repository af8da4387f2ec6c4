"""Numbers as tables hold them, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence

from isophone.base.errors import IsophoneError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS_AND_DECIMALS = re.compile(
    r"[-+]?\d{1,3}(?P<thousands>[.,])\d{3}((?P=thousands)\d{3})*(?!(?P=thousands))[.,]\d+"
)


def parse_number(text: str, where: str, decimal_mark: str = ".") -> float:
    """A finite number with a decimal point or comma. `where` starts the error, as in 'line 3'.

    `1,234` and `1.234` could be thousands, so each is taken only if it has the `decimal_mark`.
    """
    plain = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text).strip())
    plain = plain.replace("−", "-")
    if _MAYBE_THOUSANDS.fullmatch(plain) and decimal_mark not in plain:
        whole, fraction = re.split("[.,]", plain)
        raise IsophoneError(
            f"{where}: {text!r} could be {whole}{fraction} or {whole}.{fraction}; "
            "write the table's numbers with decimal points and no thousands separators"
        )
    if grouped := _THOUSANDS_AND_DECIMALS.fullmatch(plain):
        plain = plain.replace(grouped["thousands"], "")
    if not _NUMBER.fullmatch(plain) or math.isinf(number := float(plain.replace(",", "."))):
        raise IsophoneError(f"{where}: {text!r} is not a number; write one such as 12.5")
    return number


def decimal_mark_of(numbers: Sequence[str], delimiter: str) -> str:
    certain = [number for number in numbers if not _MAYBE_THOUSANDS.fullmatch(number)]
    marks = {found[1] for number in certain if (found := re.search(r"([.,])[^.,]*$", number))}
    if not marks and delimiter == ";":
        # Spreadsheets write semicolons where the comma is the decimal mark.
        return "," if any("," in number for number in numbers) else "."
    return "," if marks == {","} else "."
