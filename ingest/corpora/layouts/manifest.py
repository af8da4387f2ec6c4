"""A table with a row for each recording: CSV, TSV, xlsx, Parquet, or JSON lines as NeMo's."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.ingest.corpora.files import SPLIT_WORDS, Locator, corpus_name, is_audio, words_of
from isophone.ingest.corpora.labels import (
    LABEL_ALIASES,
    folder_language,
    gender_of,
    language_column,
)
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.times import (
    TIME_COLUMN,
    TIME_WORD,
    TimeColumns,
    like_times,
    time_columns,
)
from isophone.ingest.corpora.unlisted import with_unlisted
from isophone.ingest.languages import coordinates
from isophone.ingest.tables.cells import column_names, known
from isophone.ingest.tables.json_lines import JSON_SUFFIXES, first_object
from isophone.ingest.tables.parquet import PARQUET_SUFFIXES
from isophone.ingest.tables.reading import TABLE_SUFFIXES, Row, Table, read_table
from isophone.ingest.tables.text_files import MalformedFileError
from isophone.ingest.tables.workbooks import WORKBOOK_SUFFIXES

ALIASES = {
    **LABEL_ALIASES,
    **coordinates.ALIASES,
    "path": (
        *("audio_filepath", "file_?path", "(audio|wav|sound)_?(path|file|file_?name)"),
        *("file_?name", "file", "audio", "wav"),
    ),
}
# What a column's name says if it may hold a time or a place.
TIME_OR_PLACE = re.compile(
    rf"{TIME_WORD.pattern}|^(x|y|segments)$|"
    r"(^|_)(lat|latitude|lon|lng|longitude|gps|coord\w*|easting|northing|utm)(_|$)"
)
JSON_WORDS = {"manifest", "metadata", *SPLIT_WORDS}
MOST_TABLES = 10  # more are one for each recording, such as formant tracks
MOST_NOTICES = 5


def read(request: Request) -> Corpus | None:
    if not (files := _manifests(request)):
        return None
    request.used.update(files)
    is_json = _is_json(files[0])
    wanted = [one for one in files if not is_json or request.in_split([one.name, one.parent.name])]
    rows = chain.from_iterable(_recordings(_open(file), request.at(file)) for file in wanted)
    recordings, aliases = with_unlisted(request, rows), request.aliases(_manifests)
    layout = "NeMo" if is_json else "manifest"
    return Corpus(corpus_name(request.path), layout, recordings, aliases=aliases)


def _open(path: Path) -> Table:
    return read_table(path, ["path"], ALIASES)


def _is_json(path: Path) -> bool:
    return path.name.lower().endswith(JSON_SUFFIXES)


def _manifests(request: Request) -> list[Path]:
    """The folder's table that is called a manifest or that labels its files, or its JSON lines."""
    named = request.named(lambda name: ".json" in name and JSON_WORDS & set(words_of(name)))
    of_json = [file for file in named if "path" in column_names(list(first_object(file)), ALIASES)]
    if not request.path.is_dir():
        is_table = request.path.name.lower().endswith((*TABLE_SUFFIXES, *PARQUET_SUFFIXES))
        return named if is_table else of_json
    suffixes = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)
    tables = request.named(lambda name: name.lower().endswith(suffixes))
    found = [table for table in tables if table.stem.lower() == "manifest"]
    if not found and len(tables) <= MOST_TABLES:
        found = list(filter(_labels_files, tables))
    if request.split:
        found = [table for table in found if request.in_split([table.stem])] or found
    if len(found) > 1:
        names = ", ".join(table.name for table in found)
        raise IsophoneError(
            f"{request.path} has several manifests ({names}); give the one you mean"
        )
    return found or of_json


def _labels_files(path: Path) -> bool:
    """Whether the table gives a language, a speaker or segments for audio files that exist."""
    try:
        table = _open(path)
    except MalformedFileError:
        raise  # skipping it could silently lose every label
    except IsophoneError:
        return False
    locate = Locator(path.parent)
    files = (locate(row.cells["path"], row.cells.values()) for row in table.sample)
    n_times = sum(bool(TIME_COLUMN.fullmatch(name)) for name in table.columns)
    has_labels = _language_column(table, None) or "speaker" in table.columns or n_times > 1
    return bool(has_labels) and any(is_audio(file) and os.path.isfile(file) for file in files)  # noqa: PTH113


def _language_column(table: Table, language: str | None) -> str | None:
    labels = [row.cells["label"] for row in table.sample if "label" in row.cells]
    return language_column(table.path, table.columns, [] if language else labels)


def _report_unused(table: Table, times: TimeColumns | None) -> None:
    has_place = coordinates.ALIASES.keys() <= set(table.columns)
    used = {*(times or ()), *(coordinates.ALIASES if has_place else ())}
    likely = {*filter(TIME_OR_PLACE.search, table.columns), *(() if times else like_times(table))}
    if unused := [title for name, title in table.titles.items() if name in likely - used]:
        notify(
            f"{table.path.name}: {listed(unused)} gave no time or place. For that, the columns are "
            "start and end, or latitude and longitude in degrees north and east."
        )


def _with_checked_places(table: Table) -> Iterator[Row]:
    """A place that cannot be read costs no recording, so it is only reported."""
    seen, n_faults = set(), 0
    for row in table.rows:
        place = row.cells["latitude"], row.cells["longitude"]
        if place not in seen and n_faults < MOST_NOTICES:
            seen.add(place)
            try:
                coordinates.place_of(row.cells, f"{table.path.name}, line {row.line}")
            except IsophoneError as error:
                notify(f"{str(error).rstrip('.')}. Until then its place is unknown.")
                n_faults += 1
        yield row


def _recordings(table: Table, request: Request) -> Iterator[Recording]:
    folder, is_json = table.path.parent, _is_json(table.path)
    locate = Locator.for_recipe(folder) if is_json else Locator(folder)
    times = time_columns(table, lambda row: locate(row.cells["path"], row.cells.values()))
    languages = _language_column(table, request.language)
    _report_unused(table, times)
    filters_split = request.split and "split" in table.columns
    if not (filters_split or is_json):
        request.require_split(table.path.stem, folder.name)
    has_places = coordinates.ALIASES.keys() <= set(table.columns)
    for row in _with_checked_places(table) if has_places else table.rows:
        line, cells, problem = row
        if filters_split and not problem and not request.in_split([cells["split"]]):
            continue
        path = locate(cells["path"], cells.values()) if cells["path"] else str(table.path)
        label = known(cells.get(languages or "")) or request.language
        start_s = end_s = None
        if not cells["path"]:
            problem = problem or f"line {line} has no path"
        elif languages and not label:
            problem = problem or f"line {line} has no language; fill it in, or give --language"
        elif not label:
            label = folder_language(Path(path), folder)
        if times and not problem:
            start_s, end_s, problem = times.span(table, row, path)
        speaker, gender = known(cells.get("speaker")), gender_of(cells.get("gender"))
        yield Recording(path, label, speaker, gender, start_s, end_s, cells, None, problem)
