"""The reference audio nearest to a placed set, as stretches of files that a trainer can open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from more_itertools import flatten, map_reduce
from scipy.io import wavfile

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, notify
from isophone.exports.request import Request
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioError, AudioFile, resampled
from isophone.ingest.corpora.annotations.transcriptions import names_other_text
from isophone.ingest.corpora.containers import unpack
from isophone.place.donors import donor_languages
from isophone.warehouse.tables import Row, rows_of

TEXT_COLUMNS = ("text", "sentence", "raw_text", "raw_transcription", "transcription", "transcript")
# A recording's text is a stretch's only if the recording was not cut.
STRETCHES = """
    with
    donors as (
        from nearest_clips($set, hours := $hours, languages := $donors, encoder := $encoder)
    ),
    clips as (
        from raw.clips natural left join raw.speakers where role = 'reference'
    )
    select
        clip_id, donors.language, donors.distance, clips.speaker, clips.person, clips.gender,
        spans.* exclude (clip_id),
        case when measurements.speech is null then recordings.attributes end as attributes,
        measurements.is_mended,
        clips.preparation = 'whole' and coalesce(recordings.start_s, recordings.end_s) is null
            as is_whole
    from donors
    inner join clips using (clip_id)
    inner join clip_spans as spans using (clip_id)
    left join raw.recordings
        on recordings.role = 'reference'
        and recordings.recording_id = clips.recording_ids[spans.position]
        and recordings.path = spans.path
    left join raw.measurements using (recording_id)
    qualify row_number() over (partition by clip_id, position) = 1
    order by donors.rank, position
"""


@dataclass(frozen=True)
class Stretch:
    name: str
    path: str
    start_s: float
    end_s: float
    is_whole: bool  # it is all of its file
    language: str
    speaker: str | None
    gender: str | None
    text: str | None
    distance: float

    @property
    def duration_s(self) -> float:
        return round(self.end_s - self.start_s, 3)


def donor_stretches(request: Request, copies: Path, loads: Callable[[str], bool]) -> list[Stretch]:
    """The nearest first. Audio that the trainer would not load, or would hear otherwise than
    isophone did, is written into `copies`."""
    rows = _rows(request)
    files = {row["archive_path"] or row["path"] for row in rows}
    if missing := sorted(file for file in files if not Path(file).is_file()):
        raise IsophoneError(
            f"These recordings have moved: {listed(missing, 3)}. Ingest their corpus from where it "
            "is now, which embeds nothing, and build again."
        )
    people = dict.fromkeys(row["person"] for row in rows if row["person"])
    speakers = {
        person: person if request.include_private else f"donor-speaker-{number:05}"
        for number, person in enumerate(people, 1)
    }
    stretches = [_stretch(row, speakers.get(row["person"])) for row in rows]
    loads = cache(loads)
    hidden = [
        n
        for n, row in enumerate(rows)
        if row["archive_path"]
        or row["channel"] is not None
        or row["is_mended"]
        or not loads(row["path"])
    ]
    for archive, own in map_reduce(hidden, lambda n: rows[n]["archive_path"]).items():
        with TemporaryDirectory() as folder:
            local = _unpacked(archive, [rows[n]["path"] for n in own], Path(folder))
            for n in own:
                file = local.get(stretches[n].path, stretches[n].path)
                stretches[n] = _copied(stretches[n], file, rows[n]["channel"], copies)
    if hidden:
        notify(f"{counted(len(hidden), 'row')} needed a copy as 16 kHz mono WAV, in {copies}.")
    if n_untranscribed := sum(not one.text for one in stretches):
        notify(f"There is no transcription for {n_untranscribed:,} of the {len(rows):,} rows.")
    return stretches


def _rows(request: Request) -> list[Row]:
    con, donors = request.con, None
    if request.donors:
        known = con.sql("select distinct neighbor from placements").fetchall()
        donors = sorted(donor_languages(con, request.donors, flatten(known)))
    sets = [name for (name,) in con.sql("select distinct language from placed_sets").fetchall()]
    if not request.set and len(sets) != 1:
        choice = f"Name one with --set: {listed(sorted(sets))}." if sets else ""
        raise IsophoneError(
            f"A manifest is of the clips nearest to one placed set. "
            f"{choice or 'Run `isophone place RECORDINGS`, and build again.'}"
        )
    asked = {"hours": request.hours, "donors": donors, "encoder": request.encoder}
    try:
        rows = rows_of(con.sql(STRETCHES, params={"set": request.set or sets[0], **asked}))
    except duckdb.InvalidInputException as error:
        raise IsophoneError(str(error).partition("Error: ")[2]) from error
    if not rows:
        raise IsophoneError(f"No clip fits into {request.hours:g} hours. Give more --hours.")
    return rows


def _stretch(row: Row, speaker: str | None) -> Stretch:
    text = _text(dict(row["attributes"] or ()), row["speaker"])
    same = ("path", "start_s", "end_s", "language", "gender")
    return Stretch(
        name=f"{row['clip_id']}-{row['position']}",
        is_whole=bool(row["is_whole"]),
        speaker=speaker,
        text=text and " ".join(text.split()),
        distance=round(row["distance"], 6),
        **{column: row[column] for column in same},
    )


def _text(cells: dict[str, str], speaker: str | None) -> str | None:
    """The `text` of a tier is its label, which need not be what was said."""
    if "tier" in cells and ("transcription" in cells or names_other_text(cells["tier"], speaker)):
        return cells.get("transcription") or None
    return next((cells[name] for name in TEXT_COLUMNS if cells.get(name)), None)


def _unpacked(archive: str | None, paths: list[str], folder: Path) -> dict[str, str]:
    if archive is None:
        return {}
    members = {path[len(archive) + 1 :] for path in paths}
    return {f"{archive}/{name}": str(file) for name, file in unpack(archive, members, folder)}


def _copied(stretch: Stretch, file: str, channel: int | None, folder: Path) -> Stretch:
    try:
        with AudioFile(file) as audio:
            blocks = audio.blocks(stretch.start_s, stretch.end_s, channel)
            wave = np.concatenate(list(resampled(blocks)))
    except AudioError as error:
        raise IsophoneError(f"{stretch.path} is now {error}. Ingest its corpus again.") from error
    copy = folder.absolute() / f"{stretch.name}.wav"
    with replacing(copy) as draft:
        wavfile.write(draft, SAMPLE_RATE, (wave.clip(-1, 1) * 32767).astype(np.int16))
    return replace(stretch, path=str(copy), start_s=0, end_s=len(wave) / SAMPLE_RATE, is_whole=True)
