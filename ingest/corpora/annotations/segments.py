"""Long recordings that a transcript cuts into utterances."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.text import composed
from isophone.ingest.corpora.annotations import elan, other_formats, praat, saymore
from isophone.ingest.corpora.annotations.tiers import (
    default_tiers,
    is_interviewers,
    speech_intervals,
    with_speakers,
)
from isophone.ingest.corpora.annotations.timeline import Timeline
from isophone.ingest.corpora.annotations.transcriptions import transcription_of
from isophone.ingest.corpora.annotations.transcripts import (
    SUFFIXES,
    Interval,
    Media,
    Tier,
    Times,
    Transcript,
    is_elan,
)
from isophone.ingest.corpora.files import Locator, format_rank, is_audio, is_generic
from isophone.ingest.corpora.records import Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.times import span_problem
from isophone.ingest.tables.cells import known

# For each of `SUFFIXES`, its parser and how to mend a file.
FORMATS = {
    ".eaf": (elan.parse, "in ELAN"),
    ".textgrid": (praat.parse, "in Praat as a text file"),
    ".exb": (other_formats.parse_exmaralda, "in EXMARaLDA"),
    ".trs": (other_formats.parse_transcriber, "in Transcriber"),
    ".cha": (other_formats.parse_chat, "in CLAN"),
}
MAX_BYTES = 256 * 2**20
LOST_S = 0.2  # about a syllable
NOTICES = 5  # the most choices of tiers that the user is told of


class Audio(NamedTuple):
    path: str
    origin_s: float = 0


class Transcripts:
    """The transcripts among some files, each paired with its audio."""

    def __init__(self, transcripts: Iterable[str], files: Iterable[str]) -> None:
        """`files` is where audio is looked for, and is read only if there are transcripts."""
        paths = sorted(map(Path, transcripts), key=lambda path: SUFFIXES.index(path.suffix.lower()))
        links = {path: _links(path) for path in paths}
        stems = {_stem(path.name) for path in paths}
        stems |= {_stem(name) for media in links.values() for m in media for name in m.paths}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for file in filter(is_audio, files if paths else ()):
            if _stem(file) in stems:
                self._by_stem[_stem(file)].append(file)
        self._announced: set[str] = set()
        self._audio: dict[Path, Audio] = {}
        self._read_through: dict[str, Path] = {}
        for path in paths:
            # The other files that a transcript belongs to are the same speech: its video, say.
            found = self._find(path, links[path])
            if found:
                self._audio[path] = found[0]
            for audio in found:
                self._read_through.setdefault(audio.path, path)

    def covering(self, file: str) -> Path | None:
        """The transcript through which an audio file is read, if there is one."""
        return self._read_through.get(file)

    def recordings(self, path: Path, request: Request) -> Iterator[Recording]:
        audio = self._audio.get(path)
        request.used.add(path)
        try:
            tiers = _spoken(path)
            if audio is None:
                raise IsophoneError("its audio was not found; put it beside, under the same name")
            if (other := self._read_through[audio.path]) != path:
                raise IsophoneError(f"its audio is already read through {other.name}")
            chosen = _named(tiers, request.tiers) if request.tiers else default_tiers(tiers)
        except IsophoneError as error:
            yield Recording(str(path), request.language, problem=str(error))
            return
        if not request.tiers:
            self._announce(path, chosen, tiers)
        if chosen:
            yield from _utterances(path, audio, with_speakers(chosen), request.language, tiers)
        elif any(is_interviewers(tier) and tier.intervals for tier in tiers):
            problem = f"has an interviewer, and {path.name} gives no times for anyone else"
            yield Recording(audio.path, request.language, problem=problem)
        else:
            yield Recording(audio.path, request.language)

    def _announce(self, path: Path, chosen: Sequence[Tier], tiers: Sequence[Tier]) -> None:
        choice = f"tier {_names(chosen)}" if chosen else "the whole recording"
        if choice not in self._announced and len(self._announced) < NOTICES:
            self._announced.add(choice)
            notify(f"{path.name}: using {choice} (its tiers: {_names(tiers) or 'none'})")

    def _find(self, path: Path, links: Sequence[Media]) -> list[Audio]:
        """The transcript's audio files, the best format first, each with its own time origin."""
        linked = [(media, _linked_file(path, media)) for media in links]
        origins = {file: media.origin_s for media, file in linked if file}
        for media, file in linked:
            for name in map(_file_name, media.paths):
                for copy in self._nearest(path, _stem(name)):
                    if not file or _beside(copy, file):
                        origins.setdefault(copy, media.origin_s)
        found = [Audio(*pair) for pair in origins.items()]
        # Beside linked files that are offset, nothing says when an unlinked one begins.
        namesakes = [
            Audio(file, 0 if found else _origin_before_renaming(file, links))
            for file in self._nearest(path, _stem(path.name))
            if file not in origins and (not found or _beside(file, str(path)))
        ]
        if any(origins.values()):
            return _best_first(found) + namesakes
        return _best_first(found + namesakes)

    def _nearest(self, path: Path, stem: str) -> list[str]:
        """Audio of that name beside the transcript, or in a twin folder such as `../wav`.

        Two folders are twins if their paths differ only in names like `wav` and `textgrids`, so
        one language's `01.TextGrid` never finds another's `01.wav`.
        """
        files = self._by_stem.get(stem, [])
        beside = [file for file in files if _beside(file, str(path))]
        twins = [file for file in files if _place(Path(file)) == _place(path)]
        return beside or (twins if len({Path(file).parent for file in twins}) == 1 else [])


def _parse(path: Path) -> Transcript:
    parse, remedy = FORMATS[path.suffix.lower()]
    try:
        if path.stat().st_size > MAX_BYTES:
            raise IsophoneError(f"{path.name} is over the limit of {MAX_BYTES // 2**20} MiB")
        return parse(path)
    except OSError as error:
        raise IsophoneError(f"{path.name} cannot be opened ({error.strerror})") from error
    except (LookupError, OverflowError, ValueError, ParseError) as error:
        cause = f"it lacks a {error}" if isinstance(error, KeyError) else error
        raise IsophoneError(
            f"{path.name} cannot be parsed ({cause}); save it again {remedy}"
        ) from error


def _links(path: Path) -> list[Media]:
    with suppress(IsophoneError):  # reported when the transcript is read
        return [] if path.suffix.lower() == ".textgrid" else _parse(path).media
    return []


def _linked_file(path: Path, media: Media) -> str | None:
    """The absolute link is usually from another computer, so look beside the transcript too."""
    written = (*media.paths[:1], *map(_file_name, media.paths), *media.paths)
    places = map(Locator(path.parent, searches=False), written)
    return next((place for place in places if is_audio(place) and Path(place).is_file()), None)


def _origin_before_renaming(file: str, links: Sequence[Media]) -> float:
    """The links are stale, so take the time origin of the one to a file of the same format."""
    same = [media for media in links if _suffix(file) in map(_suffix, media.paths)]
    return next((media.origin_s for media in same or links), 0)


def _best_first(files: Iterable[Audio]) -> list[Audio]:
    return sorted(files, key=lambda audio: format_rank(audio.path))


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _stem(path: str) -> str:
    """What a recording's name has in common with those of its copies and its transcript."""
    stem = composed(_file_name(path).rpartition(".")[0]).lower()
    return stem.removesuffix(saymore.COPY_SUFFIX)


def _suffix(file: str) -> str:
    return "." + file.rpartition(".")[2].lower()


def _beside(file: str, other: str) -> bool:
    return file.rpartition(os.sep)[0] == other.rpartition(os.sep)[0]


def _place(file: Path) -> list[str]:
    return [name for name in file.parent.parts if not (name.isalpha() and is_generic(name))]


def _names(tiers: Iterable[Tier]) -> str:
    return ", ".join(repr(tier.name) for tier in tiers)


def _spoken(path: Path) -> list[Tier]:
    """The tiers without their pauses.

    In Praat an empty interval is a gap. In ELAN it is speech that is not yet transcribed.
    """
    tiers = _parse(path).tiers
    return [tier._replace(intervals=speech_intervals(tier, is_elan(path))) for tier in tiers]


def _ignored(tiers: Iterable[Tier]) -> set[Times]:
    """The segments that SayMore's user set aside, which holds for their translations too."""
    intervals = (interval for tier in tiers for interval in tier.intervals)
    return {(start, end) for start, end, text in intervals if text in saymore.IGNORED_SEGMENT}


def _named(tiers: Sequence[Tier], patterns: Sequence[str]) -> list[Tier]:
    chosen = {
        index: tier
        for pattern in (composed(pattern).lower() for pattern in patterns)
        for index, tier in enumerate(tiers)
        if tier.intervals
        and (tier.name.lower() == pattern or fnmatchcase(tier.name.lower(), pattern))
    }
    if not chosen:
        raise IsophoneError(
            f"has no speech on a tier named {' or '.join(patterns)}; its tiers are {_names(tiers)}"
        )
    return list(chosen.values())


def _utterances(
    path: Path, audio: Audio, tiers: Sequence[Tier], language: str | None, every: Sequence[Tier]
) -> Iterator[Recording]:
    timeline, ignored = Timeline(), _ignored(every)
    # A tier's language is that of its text, which on a reference tier is often left as English.
    # So it overrules the user only where it tells the speakers apart.
    is_multilingual = len({tier.language for tier in tiers if tier.language}) > 1
    for tier in tiers:
        label = (tier.language or language) if is_multilingual else (language or tier.language)
        said = transcription_of(tier, every)
        for number, interval in enumerate(tier.intervals, 1):
            where = f"{path.name}, tier {tier.name!r}, utterance {number}"
            start_s, end_s, problem = _claim(timeline, interval, audio.origin_s, where)
            if (interval.start_s, interval.end_s) in ignored:
                problem = f"{where} is marked in SayMore as one to ignore"
            # What is left of an utterance under another's overlap no longer has all its words.
            is_whole = not problem and _length(start_s, end_s) > _length(*interval[:2]) - LOST_S
            words = said.get(interval[:2], "") if is_whole else ""
            attributes = {"tier": tier.name, "text": interval.text, "transcription": words}
            yield Recording(
                audio.path,
                label,
                known(tier.speaker),
                None,
                start_s,
                end_s,
                attributes,
                None,
                problem,
            )


def _length(start_s: float | None, end_s: float | None) -> float:
    return (end_s or 0) - (start_s or 0)


def _claim(
    timeline: Timeline, interval: Interval, origin_s: float, where: str
) -> tuple[float | None, float | None, str | None]:
    """The part of the interval that no earlier one has, in the audio's own time."""
    if interval.start_s is None or interval.end_s is None:
        return None, None, f"{where} is not aligned to the audio"
    start_s, end_s = round(interval.start_s + origin_s, 6), round(interval.end_s + origin_s, 6)
    if problem := span_problem(where, start_s, end_s):
        return start_s, end_s, problem
    if part := timeline.take(start_s, end_s):
        return *part, None
    return start_s, end_s, f"{where} lies mostly over speech that is already counted"
