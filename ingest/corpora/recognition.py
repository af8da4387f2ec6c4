"""Recognising a corpus's layout."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.base.text import composed
from isophone.ingest.archives import is_archive
from isophone.ingest.corpora.annotations.transcripts import is_transcript
from isophone.ingest.corpora.files import files_under, is_audio, listing
from isophone.ingest.corpora.layouts import (
    common_voice,
    fleurs,
    folders,
    hugging_face,
    kaldi,
    lhotse,
    manifest,
    voxlingua,
)
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.tables.text_files import reading, with_encoding

DESCRIPTIONS = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".srt", ".vtt", ".rttm"),
    *(".stm", ".ctm", ".flextext", ".antx", ".xra", ".flk", ".tei", ".par", ".txt", ".lab"),
    *(".json", ".xml"),
)
ABOUT_THE_CORPUS = ("readme", "licence", "license", "copying", "citation", "changes")
# Each reader returns None for a path that is not its own, and the first to answer wins. A path
# that none of them knows is read as plain folders, each of which is offered to them in turn.
LAYOUTS: tuple[Callable[[Request], Corpus | None], ...] = (
    common_voice.read,
    fleurs.read,
    hugging_face.read,
    manifest.read,
    kaldi.read,
    lhotse.read,
    voxlingua.read,
)


def read_corpus(
    path: Path,
    language: str | None = None,
    split: str | None = None,
    tiers: Sequence[str] = (),
    encoding: str | None = None,
) -> Corpus:
    """Recognise the corpus at `path`.

    `language` labels recordings that state none. `encoding` is that of its tables and transcripts
    that are not Unicode.
    """
    context = with_encoding(encoding)
    corpus = context.run(_open, path, language, split, tiers)
    # Readers open most files only as their rows are asked for, so each step needs the context too.
    step = partial(context.run, next, iter(corpus.recordings), None)
    return replace(corpus, recordings=iter(step, None))


def _open(path: Path, language: str | None, split: str | None, tiers: Sequence[str]) -> Corpus:
    absolute = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 (links keep their names)
    request = Request(absolute, composed(language or "") or None, split, tuple(tiers))
    with reading(path):
        absolute.stat()
        corpus = _recognise(request) or folders.read(request, _recognise)
    if corpus is None:
        raise IsophoneError(f"cannot tell what kind of corpus {path} is; {_remedy(path)}")
    recordings = iter(corpus.recordings)
    first = next(recordings, None)
    if first is None and split:
        raise IsophoneError(f"{path} has no recordings in split {split!r}; choose another --split")
    if first is None:
        raise IsophoneError(f"found no recordings in {path}; {_remedy(path)}")
    return replace(corpus, recordings=chain([first], recordings, _report_unused(request)))


def _report_unused(request: Request) -> Iterator[Recording]:
    """This adds no recording. It comes last, when every list that is used has been read."""
    path = request.path
    files = []
    if is_audio(path.name):
        beside = map(path.with_name, filter(_may_describe_audio, listing(path.parent)[0]))
        files = [file for file in beside if file.stem == path.stem]
    elif path.is_dir() and not request.split and path not in request.used:
        files = list(map(Path, filter(_may_describe_audio, files_under(path))))
    if unused := [one for one in files if request.used.isdisjoint([one, *one.parents])]:
        notify(
            f"Not used: {listed([str(one.relative_to(path.parent)) for one in unused], 5)}. "
            "A table needs each recording's path, with its language, speaker or times. A "
            "transcript must be from ELAN, Praat, CLAN, Transcriber or EXMARaLDA, and is not read "
            "beside a manifest."
        )
    yield from ()


def _may_describe_audio(name: str) -> bool:
    is_prose = os.path.basename(name).lower().startswith(ABOUT_THE_CORPUS)  # noqa: PTH119
    return (name.lower().endswith(DESCRIPTIONS) and not is_prose) or is_transcript(name)


def _recognise(request: Request) -> Corpus | None:
    corpus = next(filter(None, (read(request) for read in LAYOUTS)), None)
    if corpus and corpus.layout not in ("manifest", "NeMo"):
        # A published corpus has tables that nobody expects us to read.
        request.used.add(request.path)
    if corpus and request.tiers:
        raise IsophoneError(
            f"tiers belong to transcripts, and {request.path} is read as "
            f"{corpus.layout}; name no tiers"
        )
    return corpus


def _remedy(path: Path) -> str:
    if is_archive(path):
        return "unpack it first (only Common Voice and VoxLingua107 archives are read packed)"
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        return "save it as xlsx or CSV"
    if path.suffix.lower() == ".arrow" or (path.is_dir() and any(path.rglob("*.arrow"))):
        return "save a Hugging Face dataset as Parquet, with to_parquet, and not as Arrow files"
    if path.suffix.lower() == ".json":
        return "JSON needs an object on each line; of SpeechBrain's manifests, give the CSV one"
    return "give a folder of audio files, or a manifest with a row of path and language for each"
