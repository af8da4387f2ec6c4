"""One recording, a flat folder, or a folder for each language."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from isophone.base.progress import notify
from isophone.base.text import composed
from isophone.ingest.archives import is_archive
from isophone.ingest.corpora.annotations import saymore
from isophone.ingest.corpora.annotations.segments import Transcripts
from isophone.ingest.corpora.annotations.transcripts import is_transcript
from isophone.ingest.corpora.files import (
    AUDIO_SUFFIXES,
    corpus_name,
    files_under,
    format_rank,
    header_or_none,
    is_audio,
    listing,
)
from isophone.ingest.corpora.labels import WORKING_WORDS, folder_label
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.unlisted import ListedFiles

Recognise = Callable[[Request], Corpus | None]

LOOSE = (
    "lies outside the language folders; move it into one, or give --language. If its folder is "
    "meant as a code, use the language's name or glottocode"
)
COPY_WORDS = {*WORKING_WORDS, *(suffix[1:] for suffix in AUDIO_SUFFIXES)}
# As in `mp3/story.mp3`, `converted/story.mp3` and `story_copy.mp3`.
COPY_MARK = re.compile(rf"/({'|'.join(COPY_WORDS)})s?(?=/)|[ _-]({'|'.join(COPY_WORDS)})(?=\.\w+$)")
SAME_LENGTH_S = 0.2  # an encoder pads the sound a little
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
    if not request.language and (label := folder_label(path.name)) != composed(path.name):
        request = replace(request, language=label)  # it has a glottocode in it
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
    problem = "has no transcript to take the tiers from" if request.tiers else None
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
    copies = _copies(files_under(root))
    for folder, is_loose in plain:
        for recording in _own_recordings(folder, transcripts):
            if recording.path not in listed:
                problem = saymore.not_original(recording.path) or (LOOSE if is_loose else None)
                if recording.start_s is None:
                    problem = problem or copies.get(recording.path)
                yield recording._replace(problem=problem) if problem else recording


def _parts(
    request: Request, recognise: Recognise, is_loose: bool = False
) -> Iterator[Corpus | PlainFolder]:
    """A folder of no known layout, and what is below it."""
    files, names = listing(request.path)
    folders = [request.path / name for name in names]
    if request.split and (chosen := [each for each in folders if request.in_split([each.name])]):
        below = [replace(request, path=folder, split=None) for folder in chosen]
    else:
        if any(is_audio(str(request.path / name)) for name in files):
            request.require_split()
        folders = list(filter(_holds_recordings, folders))
        is_loose = not request.language and (is_loose or any(map(_label, folders)))
        yield PlainFolder(request, is_loose)
        below = [replace(request, path=f, language=request.language or _label(f)) for f in folders]
    for child in below:
        corpus = recognise(child)
        yield from [corpus] if corpus else _parts(child, recognise, is_loose)


def _label(folder: Path) -> str | None:
    """A `train` or `recordings` beside language folders may hold several languages."""
    return None if saymore.is_own_folder(folder) else folder_label(folder.name)


def _copies(files: Iterable[str]) -> dict[str, str]:
    """Each recording that has a copy in a better format, beside it or in a folder such as wav."""
    namesakes = map_reduce(
        (file for file in files if file.lower().endswith(AUDIO_SUFFIXES)),
        lambda file: COPY_MARK.sub("", file.lower().replace(os.sep, "/")).rpartition(".")[0],
    )
    copies = {}
    for best, *others in (sorted(own, key=format_rank) for own in namesakes.values()):
        for other in (one for one in others if format_rank(one) != format_rank(best)):
            one, two = header_or_none(best), header_or_none(other)
            if one and two and abs(one.duration_s - two.duration_s) <= SAME_LENGTH_S:
                copies[other] = f"is a copy of {Path(best).name}, which is read in its place"
    return copies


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
