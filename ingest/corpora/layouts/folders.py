"""One recording, a flat folder, or a folder for each language."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from isophone.base.progress import notify
from isophone.base.text import composed
from isophone.ingest.corpora.annotations import saymore
from isophone.ingest.corpora.annotations.segments import Transcripts
from isophone.ingest.corpora.annotations.transcripts import is_transcript
from isophone.ingest.corpora.archives import is_archive
from isophone.ingest.corpora.files import corpus_name, files_under, is_audio, is_generic, listing
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.unlisted import ListedFiles

Recognise = Callable[[Request], Corpus | None]

LOOSE = "lies outside the language folders; move it into one, or give --language"
# A folder with one of these may hold recordings even though it has no audio files.
LISTS_AND_CONTAINERS = (
    *("wav.scp", "manifest.csv", "manifest.tsv", "manifest.xlsx", "manifest.json"),
    *("supervisions.json", "cuts.json", "recordings.json", ".json.gz"),
    *(".jsonl", ".jsonl.gz", ".parquet", ".tar.gz", ".zip"),
)


class PlainFolder(NamedTuple):
    request: Request
    is_loose: bool  # its own files lie beside language folders


def read(request: Request, recognise: Recognise) -> Corpus | None:
    """`recognise` is tried on each subfolder, so that a manifest in one is not passed over."""
    path = request.path
    if path.is_file():
        return _single_file(request) if is_audio(str(path)) or is_transcript(path.name) else None
    recordings = _recordings(request, recognise)
    first = next(recordings, None)
    is_flat = request.language or (first and not first.label and first.problem != LOOSE)
    layout = "flat folder" if is_flat else "language folders"
    return Corpus(corpus_name(path), layout, chain([first] if first else [], recordings))


def _single_file(request: Request) -> Corpus:
    request.require_split()
    path = request.path
    beside = [str(path.parent / name) for name in listing(path.parent)[0]]
    namesakes = [file for file in beside if is_transcript(file) and Path(file).stem == path.stem]
    transcript: Path | None
    if is_transcript(path.name):
        transcripts, transcript = Transcripts([str(path)], beside), path
    else:
        transcripts = Transcripts(namesakes, [str(path)])
        transcript = transcripts.covering(str(path))
    recordings = (
        transcripts.recordings(transcript, request) if transcript else [_whole(str(path), request)]
    )
    return Corpus(composed(path.stem), "flat folder", recordings)


def _whole(file: str, request: Request) -> Recording:
    problem = "has no ELAN or Praat file to take the tiers from" if request.tiers else None
    return Recording(file, request.language, problem=problem)


def _recordings(request: Request, recognise: Recognise) -> Iterator[Recording]:
    """Manifests go first: audio that one of them lists is not read again as a plain file."""
    listed = ListedFiles()
    plain = []
    for part in _parts(request, recognise):
        if isinstance(part, Corpus):
            yield from listed.remember(part.recordings)
        else:
            plain.append(part)
    root = request.path
    transcripts = Transcripts(filter(is_transcript, files_under(root)), files_under(root))
    for folder, is_loose in plain:
        for recording in _own_recordings(folder, transcripts):
            if recording.path not in listed:
                problem = saymore.not_original(recording.path) or (LOOSE if is_loose else None)
                yield recording._replace(problem=problem) if problem else recording


def _parts(request: Request, recognise: Recognise) -> Iterator[Corpus | PlainFolder]:
    """A folder of no known layout, and what is below it."""
    files, names = listing(request.path)
    folders = [request.path / name for name in names]
    if request.split and (chosen := [each for each in folders if request.in_split([each.name])]):
        below = [replace(request, path=folder, split=None) for folder in chosen]
    else:
        if any(is_audio(str(request.path / name)) for name in files):
            request.require_split()
        folders = list(filter(_holds_recordings, folders))
        # `wav` and `dev` are language codes too, but not when no folder beside them is one.
        are_languages = not request.language and not all(map(_names_no_language, folders))
        yield PlainFolder(request, are_languages)
        below = [
            replace(request, path=f, language=_label(f) if are_languages else request.language)
            for f in folders
        ]
    for child in below:
        corpus = recognise(child)
        yield from [corpus] if corpus else _parts(child, recognise)


def _names_no_language(folder: Path) -> bool:
    return is_generic(folder.name) or saymore.is_own_folder(folder)


def _label(folder: Path) -> str | None:
    """A `train` or `recordings` beside language folders may hold several languages."""
    return None if len(folder.name) > 3 and _names_no_language(folder) else composed(folder.name)


def _own_recordings(request: Request, transcripts: Transcripts) -> Iterator[Recording]:
    for name in listing(request.path)[0]:
        file = f"{request.path}{os.sep}{name}"
        if is_audio(file):
            if not transcripts.covering(file):
                yield _whole(file, request)
        elif is_transcript(name):
            yield from transcripts.recordings(Path(file), request)
        elif name.endswith(".parquet") or is_archive(Path(file)):
            notify(f"{name} is not read with the folder; give it by itself, or unpack it")


def _holds_recordings(folder: Path) -> bool:
    return any(
        is_audio(file) or is_transcript(file) or file.endswith(LISTS_AND_CONTAINERS)
        for file in files_under(folder)
    )
