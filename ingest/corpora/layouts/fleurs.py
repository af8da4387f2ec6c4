"""FLEURS: a folder for each language, with headerless tables and audio packed by split."""

import re
from collections.abc import Iterator
from pathlib import Path

from isophone.base.progress import notify
from isophone.ingest.corpora.labels import gender_of
from isophone.ingest.corpora.listings import first_line, tab_rows
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request

LICENCE = "CC-BY-4.0"
CITATION = (
    "Conneau et al. 2022. FLEURS: Few-shot Learning Evaluation of Universal Representations of "
    "Speech. IEEE SLT."
)
SPLITS = ("test", "dev", "train")
# `id` is the sentence's, and repeats. FLEURS names no speakers.
COLUMNS = ("id", "file", "raw_transcription", "transcription", "letters", "num_samples", "gender")
ROW = re.compile(r"\d+\t\d+\.wav\t.*\t(MALE|FEMALE|OTHER)")


def read(request: Request) -> Corpus | None:
    path = request.path
    if path.suffix == ".tsv" and _is_table(path):
        request.require_split(path.stem)
        tables = [path]
    elif configs := request.parts(lambda part: part.is_dir() and bool(_tables(part))):
        tables = [table for config in configs for table in _chosen_tables(config, request)]
    else:
        return None
    recordings = (recording for table in tables for recording in _recordings(table))
    return Corpus("FLEURS", "FLEURS", recordings, True, LICENCE, CITATION)


def _is_table(path: Path) -> bool:
    return bool(ROW.fullmatch(first_line(path)))


def _tables(config: Path) -> list[Path]:
    return list(filter(_is_table, (config / f"{split}.tsv" for split in SPLITS)))


def _chosen_tables(config: Path, request: Request) -> list[Path]:
    """The split asked for, or else the first whose audio was downloaded."""
    tables = [t for t in _tables(config) if request.in_split([t.stem]) and _audio(t)]
    if not tables:
        notify(f"{config.name} has no {request.split or 'downloaded'} audio, and is left out")
    return tables[:1]


def _audio(table: Path) -> Path | None:
    places = (f"audio/{table.stem}", table.stem, f"audio/{table.stem}.tar.gz")
    return next(filter(Path.exists, (table.parent / place for place in places)), None)


def _recordings(table: Path) -> Iterator[Recording]:
    audio = _audio(table) or table.parent / "audio" / table.stem
    is_packed = audio.is_file()
    label = table.parent.name
    for _, cells, problem in tab_rows(table, COLUMNS):
        if problem:
            yield Recording(str(table), label, attributes=cells, problem=problem)
            continue
        yield Recording(
            str(audio if is_packed else audio / cells["file"]),
            label,
            gender=gender_of(cells["gender"]),
            attributes=cells,
            member=f"{table.stem}/{cells['file']}" if is_packed else None,
        )
