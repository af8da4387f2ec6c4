"""Recognising a corpus's layout."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.corpora.archives import is_archive
from isophone.ingest.corpora.layouts import (
    common_voice,
    fleurs,
    folders,
    hugging_face,
    kaldi,
    lhotse,
    manifest,
    nemo,
    voxlingua,
)
from isophone.ingest.corpora.records import Corpus
from isophone.ingest.corpora.request import Request
from isophone.ingest.tables.text_files import reading, with_encoding

# Each reader returns None for a path that is not its own, and the first to answer wins. A path
# that none of them knows is read as plain folders, each of which is offered to them in turn.
LAYOUTS: tuple[Callable[[Request], Corpus | None], ...] = (
    common_voice.read,
    fleurs.read,
    manifest.read,
    kaldi.read,
    lhotse.read,
    nemo.read,
    voxlingua.read,
    hugging_face.read,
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
    return replace(corpus, recordings=chain([first], recordings))


def _recognise(request: Request) -> Corpus | None:
    corpus = next(filter(None, (read(request) for read in LAYOUTS)), None)
    if corpus and request.tiers:
        raise IsophoneError(
            f"tiers belong to ELAN and Praat files, and {request.path} is read as "
            f"{corpus.layout}; name no tiers"
        )
    return corpus


def _remedy(path: Path) -> str:
    if is_archive(path):
        return "unpack it first (only Common Voice and VoxLingua107 archives are read packed)"
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        return "save it as xlsx or CSV"
    if path.suffix.lower() == ".parquet":
        return "it needs an audio column (vectors go to `isophone ingest embeddings`)"
    return "give a folder of audio files, or a manifest with a row of path and language for each"
