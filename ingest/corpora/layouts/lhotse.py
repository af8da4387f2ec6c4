"""Lhotse manifests: supervisions with their recordings, or cuts."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.files import Locator, corpus_name
from isophone.ingest.corpora.labels import gender_of
from isophone.ingest.corpora.listings import DiskMapping
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.corpora.times import span_problem
from isophone.ingest.tables.cells import known
from isophone.ingest.tables.json_lines import JSON_SUFFIXES, as_text, json_lines, json_rows

Object = dict[str, Any]
# Each kind of manifest, with keys that only it has. The kinds describe the same speech, so a
# folder is read through the first that it holds.
KINDS = {
    "supervisions": {"recording_id", "start", "duration"},
    "cuts": {"supervisions", "tracks"},
    "recordings": {"sources"},
}


def read(request: Request) -> Corpus | None:
    if not (files := _manifests(request)):
        return None
    recordings = chain.from_iterable(
        _recordings(file, _kind(file) or "", request.language)
        for file in files
        if request.in_split([file.name])
    )
    aliases = request.aliases(_manifests)
    return Corpus(corpus_name(request.path), "Lhotse", recordings, aliases=aliases)


def _manifests(request: Request) -> list[Path]:
    """Those of the first kind that there is."""
    named = request.named(lambda name: ".json" in name and any(kind in name for kind in KINDS))
    by_kind = map_reduce(named, _kind)
    return next((by_kind[kind] for kind in KINDS if kind in by_kind), [])


def _kind(file: Path) -> str | None:
    if not file.name.lower().endswith(JSON_SUFFIXES):
        return None
    keys = next(_rows(file), ("", {}))[1].keys()
    if keys >= KINDS["supervisions"]:
        return "supervisions"
    return next((kind for kind in ("cuts", "recordings") if keys & KINDS[kind]), None)


def _rows(file: Path) -> Iterator[tuple[str, Object]]:
    """Each object, and where it is. Lhotse writes one to a line, or all as one JSON list."""
    if not next(filter(None, map(str.strip, json_lines(file))), "").startswith("["):
        yield from ((f"{file.name}, line {line}", row) for line, row in json_rows(file))
        return
    try:
        rows = json.loads("".join(json_lines(file)))
    except (ValueError, RecursionError) as error:
        raise IsophoneError(f"{file} is not valid JSON ({error}); write it again") from error
    for number, row in enumerate(rows, 1):
        yield f"{file.name}, item {number}", row if isinstance(row, dict) else {}


def _partner(file: Path, kind: str, other: str) -> Path | None:
    """The manifest of another kind under the same name, in any of the formats."""
    name = file.name.replace(kind, other)
    names = [name, *(name.rpartition(".json")[0] + suffix for suffix in JSON_SUFFIXES)]
    return (
        next(filter(Path.is_file, map(file.with_name, names)), None) if kind in file.name else None
    )


def _recordings(file: Path, kind: str, language: str | None) -> Iterator[Recording]:
    if kind == "recordings" and (supervisions := _partner(file, kind, "supervisions")):
        file, kind = supervisions, "supervisions"
    locate = Locator.for_recipe(file.parent)
    for where, cut in _supervision_cuts(file) if kind == "supervisions" else _rows(file):
        if kind == "recordings":
            cut = {"recording": cut, "duration": cut.get("duration")}
        try:
            whole = [{"start": 0, "duration": cut.get("duration")}]
            yield from [
                _recording(cut, supervision, language, locate, where, file)
                for supervision in cut.get("supervisions") or whole
            ]
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            yield Recording(str(file), language, problem=f"{where} is not a Lhotse manifest's row")


def _supervision_cuts(file: Path) -> Iterator[tuple[str, Object]]:
    """Each supervision as a cut of its whole recording."""
    partner = _partner(file, "supervisions", "recordings")
    if partner is None:
        raise IsophoneError(f"{file} names no audio; put its recordings manifest beside it")
    pairs = ((str(row.get("id")), json.dumps(row)) for _, row in _rows(partner))
    with closing(DiskMapping(pairs)) as recordings:
        for where, supervision in _rows(file):
            recording = json.loads(recordings.get(str(supervision.get("recording_id"))) or "null")
            yield where, {"recording": recording, "supervisions": [supervision]}


def _recording(
    cut: Object, supervision: Object, language: str | None, locate: Locator, where: str, file: Path
) -> Recording:
    cells = as_text(supervision)
    labelled = Recording(
        str(file),
        known(cells.get("language")) or language,
        None if _has_invented_speaker(supervision) else known(cells.get("speaker")),
        gender_of(cells.get("gender")),
        attributes=cells,
    )
    recording = cut.get("recording")
    if not recording:
        return labelled._replace(problem=f"{where} has no single recording, or mixes several")
    channels = _channels(cut, supervision)
    source = _source(recording, channels)
    if source is None:
        return labelled._replace(problem=f"{where}: its recording has no channel {channels[0]}")
    if source["type"] != "file":
        problem = f"{where}: a source of type {source['type']} is never opened; list a file"
        return labelled._replace(problem=problem)
    labelled = labelled._replace(path=locate(source["source"]), channel=_in_file(source, channels))
    if any(step["name"] != "Resample" for step in recording.get("transforms") or ()):
        return labelled._replace(problem=f"{where} is an augmented copy of a recording")
    # Inside a cut, times count from the cut's start.
    start_s = round(cut.get("start", 0) + supervision.get("start", 0), 6)
    end_s = round(start_s + supervision.get("duration", cut.get("duration")), 6)
    if start_s == 0 and math.isclose(end_s, recording.get("duration", -1), abs_tol=1e-3):
        return labelled
    labelled = labelled._replace(start_s=float(start_s), end_s=float(end_s))
    return labelled._replace(problem=span_problem(where, start_s, end_s))


def _has_invented_speaker(supervision: Object) -> bool:
    """FLEURS names no speakers, and Lhotse's recipe makes one up for each reading of a sentence.

    It joins the sentence's number and a count, and the supervision's id adds the file's number.
    """
    found = re.fullmatch(r"(\d+_\d+)_(\d{10,}).*", str(supervision.get("id")))
    return bool(found and found[1] == supervision.get("speaker"))


def _channels(cut: Object, supervision: Object) -> list[int]:
    """Those of the recording's channels that hold the speech. An empty result means all."""
    own, kept = (_as_list(each.get("channel")) for each in (supervision, cut))
    return [channel for channel in own if channel in kept] or own or kept


def _as_list(channel: int | list[int] | None) -> list[int]:
    return [] if channel is None else channel if isinstance(channel, list) else [channel]


def _source(recording: Object, channels: list[int]) -> Object | None:
    """The file that has the first of the channels. A recording may be spread over several."""
    sources = recording["sources"]
    if not channels:
        return sources[0]
    return next((each for each in sources if channels[0] in each.get("channels", channels)), None)


def _in_file(source: Object, channels: list[int]) -> int | None:
    """The first channel's place in its file, or None if the speech is on all that the file has.

    Mixing a file for the sake of some of its channels would bring in the others' speakers.
    """
    held = source.get("channels", [])
    return None if not channels or set(held) <= set(channels) else held.index(channels[0])
