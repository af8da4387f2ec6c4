"""The reference audio nearest to a placed set, listed for NeMo, Kaldi or Lhotse, or as CSV."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from io import StringIO
from pathlib import Path

from more_itertools import map_reduce

from isophone.base.csv_text import write_csv
from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, notify
from isophone.exports.donor_audio import Stretch, donor_stretches
from isophone.exports.privacy import PATHS_NOTICE
from isophone.exports.request import Request, require_choice
from isophone.ingest.audio.opening import Header, header_of
from isophone.warehouse.tables import Row

BY_SUFFIX = {".csv": "csv", ".json": "nemo", ".jsonl": "nemo"}
# What libsndfile reads: a suffix, then FFmpeg's names for the container and the codec.
PLAIN = re.compile(r"\.wav wav pcm_|\.flac flac|\.mp3 mp3|\.ogg ogg (vorbis|opus)")


def write(request: Request) -> list[Path]:
    out = request.out
    layout = (request.layout or BY_SUFFIX.get(out.suffix.lower(), "")).lower()
    if not layout:
        raise IsophoneError(f"Say what the manifest is for with --layout: {listed(list(WRITERS))}.")
    require_choice("layout of a manifest", layout, WRITERS)
    is_folder = out.is_dir() or layout in ("kaldi", "lhotse")
    copies = out / "audio" if is_folder else out.with_suffix(".audio")
    stretches = donor_stretches(request, copies, partial(_loads, layout))
    paths = WRITERS[layout](request, stretches)
    notify(_summary(stretches, request.hours))
    return paths


def _loads(layout: str, path: str) -> bool:
    """Whether the trainer reads a file as it is, with no decoder besides its own."""
    header = _header(path)
    if layout == "kaldi":
        with Path(path).open("rb") as stream:
            is_riff = stream.read(4) == b"RIFF"
        # One recipe makes the features of every file, so they need the same rate.
        return is_riff and (header.codec, header.n_channels, header.rate) == ("pcm_s16le", 1, 16000)
    is_plain = PLAIN.match(f"{Path(path).suffix.lower()} {header.format} {header.codec}")
    return layout == "csv" or (bool(is_plain) and (layout == "lhotse" or header.n_channels == 1))


def _header(path: str) -> Header:
    if header := header_of(path):
        return header
    raise IsophoneError(f"{path} cannot be opened. Ingest its corpus again.")


def _summary(stretches: list[Stretch], wanted_hours: float) -> str:
    seconds = map_reduce(stretches, lambda one: one.language, lambda one: one.duration_s, sum)
    total = sum(seconds.values())
    shares = [f"{key} {part / total:.0%}" for key, part in Counter(seconds).most_common()]
    speakers = counted(len({one.speaker for one in stretches} - {None}), "known speaker")
    is_short = total < wanted_hours * 3600 - 30
    return (
        f"Listed {total / 60:,.1f} minutes{', which is all there is,' * is_short} from {speakers}: "
        f"{listed(shares, 6)}. The files are for your trainer. {PATHS_NOTICE}"
    )


def _known(row: Row) -> Row:
    return {name: value for name, value in row.items() if value is not None}


def _json_lines(rows: Iterable[Row]) -> str:
    return "".join(f"{json.dumps(_known(row), ensure_ascii=False)}\n" for row in rows)


def _csv(request: Request, stretches: list[Stretch]) -> list[Path]:
    labels = ["language", "speaker", "gender", "text", "distance"]
    rows = (
        [
            one.path,
            *((None, None) if one.is_whole else (one.start_s, one.end_s)),
            *(getattr(one, label) for label in labels),
            one.duration_s,
        ]
        for one in stretches
    )
    write_csv(text := StringIO(), ["path", "start_s", "end_s", *labels, "duration_s"], rows)
    return request.save_text(text.getvalue(), "manifest.csv")


def _nemo(request: Request, stretches: list[Stretch]) -> list[Path]:
    rows = (
        {
            "audio_filepath": one.path,
            "offset": None if one.is_whole else one.start_s,
            "duration": one.duration_s,
            "text": one.text or "",
            "lang": one.language,
            "speaker": one.speaker,
            "gender": one.gender,
        }
        for one in stretches
    )
    return request.save_text(_json_lines(rows), "manifest.json")


def _recording_ids(stretches: list[Stretch]) -> dict[str, str]:
    paths = dict.fromkeys(one.path for one in stretches)
    return {path: f"recording-{number:07}" for number, path in enumerate(paths, 1)}


def _kaldi(request: Request, stretches: list[Stretch]) -> list[Path]:
    """An utterance's id starts with its speaker's, and stands for an unknown speaker's."""
    recordings = _recording_ids(stretches)
    voices = {one: re.sub(r"\s", "_", one.speaker) for one in stretches if one.speaker}
    by_id = {f"{voices[one]}#{one.name}" if one.speaker else one.name: one for one in stretches}
    speakers = {name: voices.get(one, name) for name, one in by_id.items()}
    tables = {
        "wav.scp": {name: path for path, name in recordings.items()},
        "segments": {n: f"{recordings[s.path]} {s.start_s} {s.end_s}" for n, s in by_id.items()},
        "utt2spk": speakers,
        "spk2utt": map_reduce(sorted(speakers), speakers.__getitem__, reducefunc=" ".join),
        "utt2lang": {name: one.language for name, one in by_id.items()},
        "text": {name: one.text or "" for name, one in by_id.items()},
    }

    def fill(folder: Path) -> None:
        for file, table in tables.items():
            lines = (f"{key} {value}".rstrip() + "\n" for key, value in sorted(table.items()))
            (folder / file).write_text("".join(lines), encoding="utf-8", newline="")

    return request.save_folder(fill)


def _lhotse(request: Request, stretches: list[Stretch]) -> list[Path]:
    by_path = map_reduce(stretches, lambda one: one.path)
    recordings = {
        path: _lhotse_recording(name, by_path[path])
        for path, name in _recording_ids(stretches).items()
    }
    supervisions = (
        {
            "id": one.name,
            "recording_id": recording["id"],
            "start": one.start_s,
            "duration": one.duration_s,
            "channel": recording["channel_ids"] if len(recording["channel_ids"]) > 1 else 0,
            **{label: getattr(one, label) for label in ("text", "language", "speaker", "gender")},
        }
        for one in stretches
        for recording in [recordings[one.path]]
    )

    def fill(folder: Path) -> None:
        for kind, rows in (("recordings", recordings.values()), ("supervisions", supervisions)):
            content = gzip.compress(_json_lines(rows).encode(), mtime=0)
            (folder / f"{kind}.jsonl.gz").write_bytes(content)

    return request.save_folder(fill)


def _lhotse_recording(name: str, stretches: list[Stretch]) -> Row:
    first = stretches[0]
    header = _header(first.path)
    # A header's length is only an estimate, so a measured one is better where there is one.
    seconds = max(0 if first.is_whole else header.duration_s, *(one.end_s for one in stretches))
    channels, n_samples = list(range(header.n_channels)), round(seconds * header.rate)
    return {
        "id": name,
        "sources": [{"type": "file", "channels": channels, "source": first.path}],
        "sampling_rate": header.rate,
        "num_samples": n_samples,
        "duration": n_samples / header.rate,
        "channel_ids": channels,
    }


WRITERS = {"nemo": _nemo, "kaldi": _kaldi, "lhotse": _lhotse, "csv": _csv}
