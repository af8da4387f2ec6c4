"""Hugging Face audio datasets: Parquet files whose audio column holds encoded files."""

from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from isophone.ingest.archives import ExpansionLimit
from isophone.ingest.corpora.files import Locator, corpus_name
from isophone.ingest.corpora.labels import LABEL_ALIASES, folder_label, gender_of, language_column
from isophone.ingest.corpora.layouts import common_voice, fleurs
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.tables.cells import column_names, known
from isophone.ingest.tables.parquet import class_names, is_plain, open_parquet, text_column

AUDIO_ROWS = 16  # how many encoded files are in memory at once
# Corpora that are known by their columns.
SIGNATURES = (
    ({"num_samples", "raw_transcription", "lang_id", "lang_group_id"}, fleurs),
    ({"client_id", "up_votes", "down_votes", "sentence", "locale"}, common_voice),
)


def read(request: Request) -> Corpus | None:
    files = request.parts(_is_dataset)
    if not files:
        return None
    recordings = (
        recording
        for file in files
        if request.in_split([file.stem, file.parent.name])
        for recording in _recordings(file, request)
    )
    name, layout = corpus_name(request.path), "Hugging Face Parquet"
    columns = set(pq.read_schema(files[0]).names)
    for signature, source in SIGNATURES:
        if signature <= columns:
            return Corpus(name, layout, recordings, True, source.LICENCE, source.CITATION)
    return Corpus(name, layout, recordings)


def stored_audio(path: Path, members: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """The encoded files of the wanted rows. Row groups that have none are not read."""
    limit = ExpansionLimit(path)
    with open_parquet(path) as file:
        audio = _audio_column(file.schema_arrow) or ""
        for group, rows in _row_groups(path, file):
            if not any(_member(row) in members for row in rows):
                continue
            for row, stored in zip(rows, _stored(file, group, audio), strict=True):
                if _member(row) in members and stored.is_valid:
                    limit.count_member(stored.as_buffer().size)
                    yield _member(row), stored.as_py()


def _member(row: int) -> str:
    # The audio's own `path` may be stale, repeated or null.
    return f"row {row}"


def _is_dataset(path: Path) -> bool:
    if path.suffix.lower() != ".parquet" or not path.is_file():
        return False
    with open_parquet(path) as file:
        return _audio_column(file.schema_arrow) is not None


def _audio_column(schema: pa.Schema) -> str | None:
    names = [
        field.name
        for field in schema
        if pa.types.is_struct(field.type) and {"bytes", "path"} <= {f.name for f in field.type}
    ]
    return "audio" if "audio" in names else next(iter(names), None)


def _row_groups(path: Path, file: pq.ParquetFile) -> list[tuple[int, range]]:
    """Each row group with its row numbers, counted from 1."""
    limit = ExpansionLimit(path)
    groups, first = [], 1
    for group in range(file.num_row_groups):
        facts = file.metadata.row_group(group)
        limit.count_member(facts.total_byte_size)
        groups.append((group, range(first, first + facts.num_rows)))
        first += facts.num_rows
    return groups


def _stored(file: pq.ParquetFile, group: int, audio: str) -> Iterator[pa.Scalar]:
    for batch in file.iter_batches(AUDIO_ROWS, [group], [f"{audio}.bytes"]):
        yield from batch.column(0).flatten()[0]


def _holds_audio(file: pq.ParquetFile, group: int, audio: str) -> list[bool]:
    """For each row, whether its audio is in the file. Statistics usually spare reading it."""
    facts = file.metadata.row_group(group)
    chunks = map(facts.column, range(facts.num_columns))
    statistics = next((c.statistics for c in chunks if c.path_in_schema == f"{audio}.bytes"), None)
    if statistics is not None and statistics.null_count == 0:
        return [True] * facts.num_rows
    return [stored.is_valid for stored in _stored(file, group, audio)]


def _text_rows(file: pq.ParquetFile, group: int, audio: str) -> Iterator[dict[str, str]]:
    """The plain columns of each row, and under the audio column's name its `path`."""
    plain = [field.name for field in file.schema_arrow if is_plain(field.type)]
    classes = class_names(file.schema_arrow)
    for batch in file.iter_batches(4096, [group], [*plain, f"{audio}.path"]):
        columns = {name: text_column(batch[name], classes.get(name)) for name in plain}
        columns[audio] = text_column(batch[audio].flatten()[0], None)
        yield from pa.table(columns).to_pylist()


def _label_columns(schema: pa.Schema) -> dict[str, str]:
    """The file's own names for language, speaker and gender."""
    classes = class_names(schema)
    columns = dict(zip(column_names(schema.names, LABEL_ALIASES), schema.names, strict=False))
    if "lang_id" in classes:
        columns["language"] = "lang_id"  # a code, where FLEURS's `language` is a name
    for name in ("language", "gender"):
        own = columns.get(name)
        if own and own not in classes and pa.types.is_integer(schema.field(own).type):
            del columns[name]  # class numbers whose names are lost
    return columns


def _recordings(path: Path, request: Request) -> Iterator[Recording]:
    below = path.relative_to(request.path).parts[:-1]
    of_folder = next(filter(None, map(folder_label, reversed(below))), None)
    locate = Locator(path.parent, path.parent.parent)
    with open_parquet(path) as file:
        audio = _audio_column(file.schema_arrow) or ""
        columns = _label_columns(file.schema_arrow)
        if "label" in columns and file.num_row_groups and not (request.language or of_folder):
            labels = [row.get(columns["label"], "") for row in _text_rows(file, 0, audio)]
            if name := language_column(path, columns, labels):
                columns["language"] = columns[name]
        for group, numbers in _row_groups(path, file):
            held, rows = _holds_audio(file, group, audio), _text_rows(file, group, audio)
            for number, is_held, cells in zip(numbers, held, rows, strict=True):
                label, speaker, gender = (cells.get(columns.get(n, "")) for n in LABEL_ALIASES)
                label = known(label) or request.language or of_folder
                problem = None if is_held or cells[audio] else f"row {number} has no audio"
                if not label and "language" in columns:
                    problem = f"row {number} has no language; give --language"
                yield Recording(
                    locate(cells[audio]) if cells[audio] and not is_held else str(path),
                    label,
                    known(speaker),
                    gender_of(gender),
                    attributes=cells,
                    member=_member(number) if is_held else None,
                    problem=problem,
                )
