"""How much speech the check on short recordings loses, and how much else it lets through.

    python benchmarks/speech_losses.py DATA [MUSIC ...]

The check's limits were chosen on other speech, and on made sounds from another seed.
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
from made_sounds import NOT_SPEECH, SPOILERS, Wave, not_speech

from isophone import Warehouse
from isophone.ingest.audio import measuring
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioFile, resampled
from isophone.ingest.audio.speech_check import other_sound
from isophone.ingest.audio.waves import LONGEST_CLIP_S
from isophone.ingest.corpora.files import audio_under

SEED = 11
SPOILT = 200  # recordings of each set, for each way of spoiling them
MADE = 100  # sounds of each kind
EXCERPT_S = 8


def load(file: str) -> Wave:
    with AudioFile(file) as audio:
        return np.concatenate(list(resampled(audio.blocks(None, None))))


def count(title: str, waves: Iterable[Wave]) -> None:
    rejected, costs = 0, []
    for wave in waves:
        if len(wave) <= LONGEST_CLIP_S * SAMPLE_RATE:
            started = time.process_time()
            rejected += other_sound(wave.astype(np.float32)) is not None
            costs.append(time.process_time() - started)
    cost = f"{1000 * np.mean(costs):.1f} ms of CPU each"
    print(f"{title}: {rejected} of {len(costs)} rejected, {cost}", flush=True)


def share_of_ingest(files: list[str]) -> None:
    """By CPU time, from files to stored vectors, on too few files to start other processes."""
    checks: list[float] = []

    def timed_check(wave: Wave) -> str | None:
        started = time.process_time()
        sound = other_sound(wave)
        checks.append(time.process_time() - started)
        return sound

    def ingest(db: Path, chosen: list[str]) -> float:
        manifest = db.with_suffix(".csv")
        manifest.write_text("\n".join(["path", *chosen]))
        checks.clear()
        started = time.process_time()
        Warehouse(db).ingest(manifest, language="eng", encoder="whisper-base", device="cpu")
        return time.process_time() - started

    with TemporaryDirectory() as folder, mock.patch.object(measuring, "other_sound", timed_check):
        ingest(Path(folder, "imports.duckdb"), files[:1])
        start_up_s = ingest(Path(folder, "start.duckdb"), files[:10])
        total_s = ingest(Path(folder, "timed.duckdb"), files) - start_up_s
    each_s, check_s = total_s / (len(files) - 10), sum(checks) / len(checks)
    print(f"ingest: {1000 * each_s:.0f} ms of CPU each, {check_s / each_s:.1%} of it in the check")


def main(data: Path, music: list[str]) -> None:
    rng = np.random.default_rng(SEED)
    for name in ("words", "common_voice"):
        files = list(audio_under(data.resolve() / "speech" / name))
        count(name, map(load, files))
        sample = [load(file) for file in rng.choice(files, SPOILT, replace=False)]
        for spoil in SPOILERS:
            count(f"{name}, {spoil.__name__}", (spoil(wave.astype(float), rng) for wave in sample))
    for kind in NOT_SPEECH:
        count(kind.__name__, (not_speech(kind, rng) for _ in range(MADE)))
    size = EXCERPT_S * SAMPLE_RATE
    for file in music:
        wave = load(file)
        count(Path(file).name, wave[: len(wave) // size * size].reshape(-1, size))
    share_of_ingest(rng.choice(files, 140, replace=False).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
