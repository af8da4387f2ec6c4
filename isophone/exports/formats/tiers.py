"""An ELAN or Praat file for each recording, which marks its clips and what they sound like."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from mimetypes import guess_type
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import map_reduce
from pympi import Eaf, TextGrid

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, notify
from isophone.exports.privacy import PATHS_NOTICE
from isophone.exports.request import Request, require_choice
from isophone.ingest.audio.opening import header_of
from isophone.ingest.corpora.annotations.transcripts import EXPORTED_STEM
from isophone.ingest.store.freshness import Freshness, freshness, last_settings
from isophone.place.inputs import read_inputs
from isophone.place.placing import Placer
from isophone.warehouse.encoders import encoder_row
from isophone.warehouse.facts import language_facts
from isophone.warehouse.names import Names
from isophone.warehouse.project import raw_spans
from isophone.warehouse.tables import Row, rows_of, where

Interval = tuple[float, float, str]
Tiers = dict[str, list[Interval]]

SPANS = """
    select
        path, start_s, end_s, archive_path, clips.language, neighbor_name, distance, is_stray,
        role = 'query' as is_placed
    from neighbors as clips
    inner join (from {spans} where path is not null) as spans using (role, clip_id)
    where neighbor is not null and (role = 'reference' or spans.language = clips.language)
    order by path, start_s, end_s, clips.language
"""


def write(request: Request) -> list[Path]:
    layout = (request.layout or "elan").lower()
    require_choice("layout of tiers", layout, WRITERS)
    if request.out.is_file():
        raise IsophoneError(f"{request.out} is a file, and this writes several. Name a folder.")
    suffix, save = WRITERS[layout]
    recordings = map_reduce(_spans(request), lambda span: Path(span["path"]))
    root = os.path.commonpath([audio.parent for audio in recordings])
    paths = []
    with TemporaryDirectory() as folder:
        for audio, spans in recordings.items():
            # The folders are kept, since two of them may each have a recording called 01.wav.
            place = request.out / audio.parent.relative_to(root)
            save(_tiers(spans), audio, place, draft := Path(folder, f"draft{suffix}"))
            paths.append(_publish(draft.read_bytes(), place, audio.stem, suffix))
    notify(f"Wrote tiers for {counted(len(paths), 'recording')}. {PATHS_NOTICE}")
    return paths


def _spans(request: Request) -> list[Row]:
    con = request.con
    own = encoder_row(con, request.encoder or last_settings(con).get("encoder"))
    encoder = own["encoder"]
    if freshness(con) is Freshness.FRESH:
        neighbors = where(con.table("clip_neighbors"), encoder=encoder).to_arrow_table()
    else:
        neighbors = Placer(read_inputs(con, own)).every_clip()
    con.register("neighbors", neighbors)
    spans = rows_of(con.sql(SPANS.format(spans=raw_spans())))
    if request.set:
        facts = language_facts(con, {span["language"] for span in spans})
        key = Names(facts.values(), "sets and languages with audio").one(request.set)
        spans = [span for span in spans if span["language"] == key]
        spans = [span for span in spans if span["is_placed"]] or spans
    if archives := sorted({span["archive_path"] for span in spans} - {None}):
        notify(f"ELAN and Praat cannot open the recordings inside {listed(archives, 3)}.")
    if not (spans := [span for span in spans if not span["archive_path"]]):
        raise IsophoneError(
            f"No audio file has been compared with other languages by {encoder}. "
            "Run `isophone place RECORDINGS` first."
        )
    return spans


def _tiers(spans: list[Row]) -> Tiers:
    def marked(chosen: list[Row]) -> list[Interval]:
        return [
            (s["start_s"], s["end_s"], f"{s['neighbor_name']} ({s['distance']:.2f})")
            for s in chosen
        ]

    strays = [span for span in spans if span["is_stray"]]
    return dict([*_lanes("strays", marked(strays)), *_lanes("sounds like", marked(spans))])


def _lanes(name: str, intervals: list[Interval]) -> Iterator[tuple[str, list[Interval]]]:
    """A tier cannot hold intervals that overlap, as those of two channels do."""
    lanes: list[list[Interval]] = [[]]
    for interval in dict.fromkeys(intervals):
        free = [lane for lane in lanes if not lane or lane[-1][1] <= interval[0]]
        if free:
            free[0].append(interval)
        else:
            lanes.append([interval])
    return ((f"{name} {n}" if n > 1 else name, lane) for n, lane in enumerate(lanes, 1))


def _save_elan(tiers: Tiers, audio: Path, folder: Path, draft: Path) -> None:
    document = Eaf(author="isophone")
    document.adocument["DATE"] = "2000-01-01T00:00:00Z"  # so that a repeat gives the same bytes
    document.remove_tier("default")
    kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else guess_type(audio)[0] or "audio/*"
    relative = None
    with suppress(ValueError):  # on Windows, there is no relative path to another drive
        relative = f"./{Path(os.path.relpath(audio, folder)).as_posix()}"
    # ELAN writes and reads its links without escapes.
    document.add_linked_file(f"file:///{audio.as_posix().lstrip('/')}", relative, kind)
    for name, intervals in tiers.items():
        document.add_tier(name)
        for start, end, text in intervals:
            document.add_annotation(name, round(start * 1000), round(end * 1000), text)
    draft.unlink(missing_ok=True)
    document.to_file(draft)


def _save_praat(tiers: Tiers, audio: Path, folder: Path, draft: Path) -> None:
    length = max(end for intervals in tiers.values() for _, end, _ in intervals)
    if header := header_of(str(audio)):
        length = max(length, header.duration_s)
    grid = TextGrid(xmax=length)
    for name, intervals in tiers.items():
        tier = grid.add_tier(name)
        for interval in intervals:
            tier.add_interval(*interval, check=False)
    grid.to_file(draft)


WRITERS: dict[str, tuple[str, Callable[[Tiers, Path, Path, Path], None]]] = {
    "elan": (".eaf", _save_elan),
    "praat": (".TextGrid", _save_praat),
}


def _publish(content: bytes, folder: Path, stem: str, suffix: str) -> Path:
    """No file is ever replaced, since even one of ours may have been annotated since."""
    names = (f"{stem}{f'-{n}' * (n > 1)}{EXPORTED_STEM}{suffix}" for n in count(1))
    paths = (folder / name for name in names)
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path
