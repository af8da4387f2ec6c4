"""Which stretch of its file a row means."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.files import header_or_none
from isophone.ingest.tables.cells import is_missing_number, parse_number
from isophone.ingest.tables.reading import Row, Table

ROLES = {
    **dict.fromkeys(("start", "begin", "beg", "from", "in", "xmin", "tmin"), "start"),
    **dict.fromkeys(("end", "stop", "to", "out", "until", "finish", "xmax", "tmax"), "end"),
    **dict.fromkeys(("duration", "dur", "length", "len"), "duration"),
    **{name: name for name in ("onset", "offset")},
}
# These count only as numbers and in pairs: `from` may be a speaker's village, and `in` a flag.
VAGUE = ("from", "to", "in", "out", "length", "len")
TIME_COLUMN = re.compile(
    rf"((seg|segment|utt|utterance|clip|time|t)_?)?(?P<role>{'|'.join(ROLES)})(_?time)?(_in)?"
    r"(_?(s|secs?|seconds|ss_msec|(hh_|h_)?mm_ss(_ms)?)|_?(?P<ms>ms|msec|milliseconds)"
    r"|_(?P<samples>samples?))?"
)
# Alone, `onset` may be a syllable's, and `duration` only describes the file.
PAIRS = (
    *(("start", "end"), ("onset", "offset"), ("start", "duration"), ("onset", "duration")),
    *(("offset", "duration"), ("offset", "end"), ("start", ""), ("", "end")),
)
TIME_WORD = re.compile(r"(^|_)(start|begin|end|stop|onset|offset|t[0-2]|times?|timestamps?)(_|$)")
FILES_CHECKED = 10
GENEROUS_S = 60  # a list may give all its files one end, however short they are

Span = tuple[float | None, float | None, str | None]  # a start, an end, and what is wrong with them


class TimeColumns(NamedTuple):
    """The names of the columns that give a span; '' for one that the table lacks."""

    start: str = ""
    end: str = ""
    duration: str = ""
    unit: str | None = None  # ms, samples, or None for seconds

    def span(self, table: Table, row: Row, file: str) -> Span:
        per_second = _rate_of(file) if self.unit == "samples" else 1000 if self.unit else 1
        start, end, duration = (row.cells.get(name, "") for name in self[:3])
        if not start and "offset" in self.start:  # NeMo gives a whole file's duration too
            duration = ""
        return span_of(f"line {row.line}", start, end, duration, table.decimal_mark, per_second)


def time_columns(table: Table, locate: Callable[[Row], str]) -> TimeColumns | None:
    """It refuses a table whose times would be misread, since that would embed the wrong sound."""
    times = _named(table)
    _check_unused(table, times or TimeColumns())
    if times:
        _check_unit(table, times, locate)
    return times


def _named(table: Table) -> TimeColumns | None:
    found: dict[str, re.Match[str]] = {}
    for match in filter(None, map(TIME_COLUMN.fullmatch, table.columns)):
        if match["role"] not in VAGUE or any(_values(table, match[0])):
            found.setdefault(ROLES[match["role"]], match)
    for roles in (roles for roles in PAIRS if found.keys() >= set(filter(None, roles))):
        if "" in roles and found["".join(roles)]["role"] in VAGUE:
            continue
        units = {_unit(found[role]) for role in roles if role}
        first, second = (found[role][0] if role else "" for role in roles)
        if len(units) > 1:
            raise IsophoneError(f"{table.path}: give {first} and {second} in the same unit")
        ends = ("", second) if roles[1] == "duration" else (second, "")
        return TimeColumns(first, *ends, units.pop())
    return None


def _unit(column: re.Match[str]) -> str | None:
    return next((unit for unit in ("ms", "samples") if column[unit]), None)


def _values(table: Table, column: str) -> list[float]:
    """The first rows' times in a column, or nothing if it does not hold times."""
    with suppress(IsophoneError):
        times = (_seconds(row.cells[column], "", table.decimal_mark, 1) for row in table.sample)
        return [time or 0 for time in times]
    return []


def _ordered_pairs(table: Table) -> Iterator[tuple[str, str]]:
    """Two columns of times, of which the first is the earlier in every row."""
    values = {name: own for name in table.columns if any(own := _values(table, name))}
    for (a, starts), (b, ends) in combinations(values.items(), 2):
        if all(start < end for start, end in zip(starts, ends, strict=True)):
            yield a, b


def like_times(table: Table) -> set[str]:
    """Neighbouring columns that may bound one segment of each file, whatever their names.

    Ratings and formants can look the same, so this is no ground for a refusal.
    """
    return {
        name
        for pair in set(_ordered_pairs(table)) & set(pairwise(table.columns))
        if any(not row.cells[pair[1]].isdecimal() for row in table.sample)
        for name in pair
    }


def _check_unused(table: Table, times: TimeColumns) -> None:
    """Times under other names show as a later one that follows a start, or parts a file."""
    if times.end or times.duration:
        return
    paths = [row.cells["path"] for row in table.sample]

    def parts_files(name: str) -> bool:
        cells = (row.cells[name] for row in table.sample)
        return len(set(paths)) < len(set(zip(paths, cells, strict=True))) == len(paths)

    for a, b in _ordered_pairs(table):
        if a == times.start if times.start else parts_files(a):
            raise IsophoneError(
                f"{table.path}: {table.titles[a]} and {table.titles[b]} look like the times of "
                "segments. Name them start and end, or take them out if they are not."
            )
    timed = (name for name in table.columns if name == times.start or TIME_WORD.search(name))
    if name := next(filter(parts_files, timed), None):
        raise IsophoneError(
            f"{table.path} lists a file at several times under {table.titles[name]}, with no end "
            "for each. Give the columns start and end, in seconds."
        )


def _check_unit(table: Table, times: TimeColumns, locate: Callable[[Row], str]) -> None:
    """One row past its file's end is a slip, and most rows are in another unit."""
    overshoots, ends = [], {row.cells.get(times.end or times.duration) for row in table.sample}
    slack_s = GENEROUS_S if len(ends) == 1 else 1
    for row in islice((row for row in table.sample if not row.problem), FILES_CHECKED):
        start_s, end_s, _ = times.span(table, row, file := locate(row))
        if (last := end_s or start_s) and (header := header_or_none(file)) and header.duration_s:
            is_far = last > 2 * header.duration_s + slack_s
            overshoots.append((is_far, row.line, last, header.duration_s))
    if sum(is_far for is_far, *_ in overshoots) > len(overshoots) / 2:
        _, line, last, length = max(overshoots)
        raise IsophoneError(
            f"{table.path}, line {line} reaches to {last:,.0f} s, in a file of {length:,.0f} s. If "
            "the times are milliseconds, name their columns start_ms and end_ms, and if they are "
            "samples, start_sample and end_sample."
        )


@lru_cache(maxsize=64)
def _rate_of(file: str) -> int:
    """A file that cannot be opened is rejected later, whatever its times."""
    return header.rate if (header := header_or_none(file)) else 16_000


def span_of(
    where: str,
    start: str,
    end: str = "",
    duration: str = "",
    decimal_mark: str = ".",
    per_second: int = 1,
) -> Span:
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
    """A number, m:ss or h:mm:ss."""
    if is_missing_number(text):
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
