"""A CSV, TSV or xlsx table with a row for each recording."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.corpora.files import AUDIO_SUFFIXES, Locator, corpus_name, is_audio
from isophone.ingest.corpora.labels import LABEL_ALIASES, gender_of, known, span_of
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.unlisted import with_unlisted
from isophone.ingest.languages import coordinates
from isophone.ingest.tables.reading import (
    TABLE_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Row,
    Table,
    column_names,
    read_table,
)
from isophone.ingest.tables.text_files import MalformedFileError

ALIASES = {
    **LABEL_ALIASES,
    "path": (
        *("file_path", "filepath", "audio_path", "audio_filepath", "audio_file", "wav_path"),
        *("file_name", "filename", "file", "audio", "wav"),
    ),
}
TIME_COLUMN = re.compile(
    r"(?P<role>start|begin|end|onset|offset|duration|xmin|xmax|tmin|tmax)(_?time)?(_in)?"
    r"(_(s|secs?|seconds|ss_msec|(hh_|h_)?mm_ss(_ms)?)|_(?P<ms>ms|msec|milliseconds))?"
)
PLACE = coordinates.ALIASES.keys()
MOST_NOTICES = 5
_ROLES = {"begin": "start", "xmin": "start", "tmin": "start", "xmax": "end", "tmax": "end"}


class TimeColumns(NamedTuple):
    """The names of the columns that give a span; '' for one that the table lacks."""

    start: str
    end: str
    duration: str
    per_second: int


def read(request: Request) -> Corpus | None:
    found = _manifest_in(request) if request.path.is_dir() else [request.path]
    if not found or found[0].suffix.lower() not in TABLE_SUFFIXES:
        return None
    recordings = with_unlisted(request, _recordings(_open(found[0]), request.at(found[0])))
    aliases = request.aliases(_manifest_in)
    return Corpus(corpus_name(request.path), "manifest", recordings, aliases=aliases)


def _open(path: Path) -> Table:
    locate = Locator(path.parent)

    def lists_recording(cells: Mapping[str, str]) -> bool:
        file = cells.get("path", "")
        is_file = os.path.isfile(locate(file)) if file else False  # noqa: PTH113
        return is_file or file.lower().endswith(AUDIO_SUFFIXES)

    return read_table(path, ["path"], ALIASES, TIME_COLUMN.pattern, lists_recording)


def _manifest_in(request: Request) -> list[Path]:
    """The folder's table that is called a manifest or, failing that, that labels its files."""
    suffixes = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
    tables = request.named(lambda name: name.lower().endswith(suffixes))
    found = [table for table in tables if table.stem.lower() == "manifest"]
    # Many tables are one for each recording, such as formant tracks.
    if not found and len(tables) <= 10:
        found = list(filter(_labels_files, tables))
    if request.split:
        found = [table for table in found if request.in_split([table.stem])] or found
    if len(found) > 1:
        names = ", ".join(table.name for table in found)
        raise IsophoneError(
            f"{request.path} has several manifests ({names}); give the one you mean"
        )
    return found


def _labels_files(path: Path) -> bool:
    """Whether the table gives a language or speaker for audio files that exist."""
    try:
        table = _open(path)
        locate = Locator(path.parent)
        files = [locate(row.cells["path"]) for row in islice(table.rows, 100)]
    except MalformedFileError:
        raise  # skipping it could silently lose every label
    except IsophoneError:
        return False
    has_labels = "language" in table.columns or "speaker" in table.columns
    return has_labels and any(is_audio(file) and os.path.isfile(file) for file in files)  # noqa: PTH113


def _time_columns(path: Path, columns: Sequence[str]) -> TimeColumns | None:
    found: dict[str, re.Match[str]] = {}
    for match in filter(None, map(TIME_COLUMN.fullmatch, columns)):
        found.setdefault(_ROLES.get(match["role"], match["role"]), match)
    # Alone, `onset` may be a syllable's, and `duration` only describes the file.
    pairs = (("start", "end"), ("onset", "offset"), ("start", "duration"), ("onset", "duration"))
    for roles in (*pairs, ("offset", "duration"), ("start", ""), ("", "end")):
        chosen = [found.get(role) for role in roles if role]
        if not all(chosen):
            continue
        units = {1000 if match["ms"] else 1 for match in chosen if match}
        first, second = (found[role][0] if role else "" for role in roles)
        if len(units) > 1:
            raise IsophoneError(f"{path}: give {first} and {second} in the same unit")
        if roles[1] == "duration":
            return TimeColumns(first, "", second, units.pop())
        return TimeColumns(first, second, "", units.pop())
    return None


def _with_checked_places(table: Table, path: Path) -> Iterator[Row]:
    """A place that cannot be read costs no recording, so it is only reported."""
    names = column_names(table.columns, coordinates.ALIASES)
    columns = {new: old for new, old in zip(names, table.columns, strict=True) if new in PLACE}
    seen, n_faults = set(), 0
    for row in table.rows:
        place = tuple(row.cells[column] for column in columns.values())
        if len(place) == len(PLACE) and place not in seen and n_faults < MOST_NOTICES:
            seen.add(place)
            try:
                coordinates.place_of(dict(zip(columns, place, strict=True)), f"line {row.line}")
            except IsophoneError as error:
                notify(f"{path.name}, {str(error).rstrip('.')}. Until then its place is unknown.")
                n_faults += 1
        yield row


def _recordings(table: Table, request: Request) -> Iterator[Recording]:
    locate = Locator(request.path.parent)
    times = _time_columns(request.path, table.columns)
    has_languages = "language" in table.columns
    filters_split = request.split and "split" in table.columns
    if not filters_split:
        request.require_split(request.path.stem, request.path.parent.name)
    for line, cells, problem in _with_checked_places(table, request.path):
        if filters_split and not problem and not request.in_split([cells["split"]]):
            continue
        path = cells["path"]
        label = known(cells.get("language")) or request.language
        start_s = end_s = None
        if not path:
            problem = problem or f"line {line} has no path"
        elif has_languages and not label:
            problem = problem or f"line {line} has no language; fill it in, or give --language"
        if times and not problem:
            start_s, end_s, problem = span_of(
                f"line {line}",
                cells.get(times.start, ""),
                cells.get(times.end, ""),
                cells.get(times.duration, ""),
                table.decimal_mark,
                times.per_second,
            )
        yield Recording(
            locate(path) if path else str(request.path),
            label,
            known(cells.get("speaker")),
            gender_of(cells.get("gender")),
            start_s,
            end_s,
            cells,
            None,
            problem,
        )
