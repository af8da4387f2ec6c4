"""A Kaldi data folder: wav.scp, with optional segments, utt2spk, utt2lang, spk2gender and text."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import lru_cache
from pathlib import Path

from isophone.ingest.corpora.files import Locator, corpus_name, header_or_none
from isophone.ingest.corpora.labels import gender_of
from isophone.ingest.corpora.listings import DiskMapping
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.times import span_of
from isophone.ingest.tables.cells import known
from isophone.ingest.tables.text_files import text_lines

LOOKUPS = ("wav.scp", "utt2spk", "utt2lang", "spk2gender", "text", "reco2file_and_channel")
SIDES = {"A": 0, "B": 1}  # of a telephone call


def read(request: Request) -> Corpus | None:
    folder = request.path.parent if request.path.name == "wav.scp" else request.path
    if not (folder / "wav.scp").is_file():
        return None
    request.require_split(folder.name)
    recordings, aliases = _recordings(folder, request.language), [folder, folder / "wav.scp"]
    return Corpus(corpus_name(folder), "Kaldi", recordings, aliases=aliases)


def _entries(file: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its key and the rest of it."""
    for number, line in enumerate(text_lines(file) if file.is_file() else (), 1):
        if words := line.split(maxsplit=1):
            yield number, words[0], "".join(words[1:]).strip()


def _recordings(folder: Path, language: str | None) -> Iterator[Recording]:
    with ExitStack() as stack:
        audio, speakers, languages, genders, texts, sides = (
            stack.enter_context(
                closing(DiskMapping(entry[1:] for entry in _entries(folder / name)))
            )
            for name in LOOKUPS
        )
        has_languages = (folder / "utt2lang").is_file()
        for utterance, where, recording in _utterances(folder, audio, sides):
            speaker = speakers.get(utterance)
            label = known(languages.get(utterance)) or language
            problem = recording.problem
            if has_languages and not label:
                problem = problem or f"{where}: utt2lang gives {utterance} no single language"
            yield recording._replace(
                label=label,
                # Kaldi's way to say that the speaker is unknown is to repeat the utterance's id.
                speaker=None if speaker == utterance else known(speaker),
                gender=gender_of(genders.get(speaker or "")),
                attributes={"utterance": utterance, "text": texts.get(utterance) or ""},
                problem=problem,
            )


def _utterances(
    folder: Path, audio: DiskMapping, sides: DiskMapping
) -> Iterator[tuple[str, str, Recording]]:
    """Each utterance's id, the line that lists it, and where its audio is."""
    locate = Locator.for_recipe(folder)
    is_mono = lru_cache(maxsize=64)(_is_mono)
    is_cut = (folder / "segments").is_file()
    table = folder / ("segments" if is_cut else "wav.scp")
    for number, utterance, rest in _entries(table):
        where = f"{table.name}, line {number}"
        name, recording = _segment(rest, where) if is_cut else (utterance, Recording("", None))
        source = audio.get(name) if is_cut else rest
        if problem := recording.problem or _source_problem(source, where):
            yield utterance, where, recording._replace(path=str(table), problem=problem)
            continue
        path, stated = locate(source or ""), recording.channel
        channel = SIDES.get((sides.get(name) or " ")[-1]) if stated is None else stated
        # Each side of a call often has a file of its own. Only the file's header tells.
        if channel is not None and not stated and is_mono(path):
            channel = None
        yield utterance, where, recording._replace(path=path, channel=channel)


def _segment(line: str, where: str) -> tuple[str, Recording]:
    """The recording's id, and the part of it. After the times there may be a channel."""
    found = re.fullmatch(r"(\S+)\s+(\S+)\s+(\S+)(?:\s+(\d{1,3}))?", line)
    if not found:
        fault = f"{where}: expected an utterance, a recording, a start and an end"
        return "", Recording("", None, problem=fault)
    name, start, end = found.group(1, 2, 3)
    start_s, end_s, problem = span_of(where, start, "" if re.fullmatch(r"-1(\.0*)?", end) else end)
    channel = int(found[4]) if found[4] else None
    return name, Recording("", None, start_s=start_s, end_s=end_s, problem=problem, channel=channel)


def _is_mono(path: str) -> bool:
    """A file that does not open is reported when it is decoded."""
    return bool((header := header_or_none(path)) and header.n_channels == 1)


def _source_problem(source: str | None, where: str) -> str | None:
    if not source:
        return f"{where}: wav.scp gives no single file for the recording"
    if source.endswith("|"):
        return f"{where}: commands in wav.scp are never run; list the audio file itself"
    if re.search(r":\d+$", source):
        return f"{where}: audio inside a Kaldi archive is not read; list the audio file itself"
    return None
