"""How much speech the check on short recordings loses, and how much else it lets through.

    python benchmarks/speech_losses.py DATA [MUSIC ...]

The check's limits were chosen on other speech, and on made sounds from another seed.
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from made_sounds import NOT_SPEECH, SPOILERS, Wave, not_speech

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


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
