"""Wall time of whole commands from a cold process, with the weights already downloaded.

python benchmarks/command_speed.py DATA_FOLDER
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.linalg import sqrtm

from isophone.analytics.distances.frechet import frechet_matrix

ISOPHONE = [sys.executable, "-m", "isophone"]


def seconds(command: list[str], folder: str, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def commands(data: Path, folder: str) -> None:
    minute = Path(folder, "minute")
    minute.mkdir()
    for file in sorted(data.glob("speech/common_voice/fin/*"))[-11:]:
        shutil.copy(file, minute)
    place = ["place", str(minute), "--db"]
    runs = [
        ("demo", ["demo"], "torch", 1),
        ("--help", ["--help"], "typer", 5),
        ("sql", ["sql", "from nearest_languages('fin')"], "duckdb", 5),
        ("place, a minute", [*place, "placed.duckdb"], "torch", 1),
        ("the same again", [*place, "placed.duckdb"], "torch", 1),
        ("with whisper-base", [*place, "base.duckdb", "--encoder", "whisper-base"], "torch", 1),
    ]
    for title, arguments, library, repeats in runs:
        own = seconds([*ISOPHONE, *arguments], folder, repeats)
        peer = seconds([sys.executable, "-c", f"import {library}"], folder, 3)
        print(f"{title}: {own:.2f} s, {own / peer:.1f} times a bare `import {library}`", flush=True)


def many_sets(data: Path, folder: str) -> None:
    """The second time, when there is nothing to embed."""
    command = [*ISOPHONE, "place", str(data / "speech/fleurs/manifest.csv"), "--db", "sets.duckdb"]
    _, again = (seconds(command, folder) for _ in range(2))
    print(f"place, the 102 languages of FLEURS again: {again:.1f} s", flush=True)


def fid() -> None:
    samples = np.random.default_rng(0).normal(size=(106, 25, 512))
    started = time.perf_counter()
    scores = frechet_matrix(list(samples))[np.triu_indices(len(samples), 1)]
    own = time.perf_counter() - started
    started = time.perf_counter()
    for sample in samples[1:4]:
        sqrtm(np.cov(samples[0].T) @ np.cov(sample.T))
    peer = (time.perf_counter() - started) / 3 * len(scores)
    print(f"FID, all pairs of 106 languages: {own:.1f} s, {peer / own:.0f} times as fast as sqrtm")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        commands(Path(sys.argv[1]).resolve(), scratch)
        many_sets(Path(sys.argv[1]).resolve(), scratch)
    fid()
