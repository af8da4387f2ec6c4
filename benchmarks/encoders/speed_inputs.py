"""The kinds of recording that ingest is timed on, as rows of a manifest."""

import csv
from pathlib import Path

import av
import numpy as np
import soxr
from scipy.io import wavfile

Rows = list[dict[str, str]]

KINDS = ("sentences", "wav", "words", "session")
STUDIO_RATE = 48_000


def listed(corpus: Path) -> Rows:
    with (corpus / "manifest.csv").open(newline="") as stream:
        return [
            {"path": str(corpus / row["path"]), "language": row["language"]}
            for row in csv.DictReader(stream)
        ]


def samples_of(file: str, rate: int) -> np.ndarray:
    """A bare decode and resample, with no check of any kind."""
    with av.open(file) as container:
        track = container.streams.audio[0]
        frames = [frame.to_ndarray()[0] for frame in container.decode(track)]
        return soxr.resample(np.concatenate(frames), track.rate, rate)


def write_wav(file: Path, sources: Rows) -> dict[str, str]:
    samples = np.concatenate([samples_of(row["path"], STUDIO_RATE) for row in sources])
    wavfile.write(file, STUDIO_RATE, (samples.clip(-1, 1) * 32767).astype(np.int16))
    return sources[0] | {"path": str(file)}


def inputs(data: Path, kind: str, count: int, folder: Path) -> tuple[Rows, Rows]:
    """A sentence to warm up on, and about as much speech as `count` others."""
    first, *rest = listed(data.resolve() / "speech/common_voice")
    rows = [rest[n] for n in np.unique(np.linspace(0, len(rest) - 1, count).astype(int))]
    if kind == "wav":
        rows = [write_wav(folder / f"{n}.wav", [row]) for n, row in enumerate(rows)]
    elif kind == "words":
        rows = listed(data.resolve() / "speech/words")[: 5 * count]
    elif kind == "session":
        rows = [write_wav(folder / "session.wav", rows)]
    return [first], rows
