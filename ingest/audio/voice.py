"""Where a long recording holds speech, by the Silero voice activity detector."""

from collections.abc import Iterable, Iterator

import numpy as np

from isophone.ingest.arrays import Floats
from isophone.ingest.audio import silero
from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.silero import FRAME

FRAME_S = FRAME / SAMPLE_RATE
# The detector is recurrent and slow frame by frame, so half-minute rows run side by side.
ROW = 1000 * FRAME
ROWS_AT_ONCE = 16
# Speech is a run of frames above the low threshold that reaches the high one.
LOW, HIGH = 0.25, 0.5
SHORTEST_PAUSE_S = 0.2
SHORTEST_SPEECH_S = 0.12
LONGEST_SPEECH_S = 12.0
# Hum, rumble or a DC offset hides a faint voice when it is this many times stronger than the rest.
HUM_HZ, DROWNED = 150, 8


def speech_probabilities(blocks: Iterable[Floats]) -> Floats:
    """The probability of speech in each frame of a stream."""
    parts: list[Floats] = []
    held: list[Floats] = []
    size = 0
    for block in blocks:
        held.append(block)
        size += len(block)
        if size > ROW * ROWS_AT_ONCE:
            samples, rest = np.split(np.concatenate(held), [ROW * ROWS_AT_ONCE])
            parts.append(_detect(samples))
            held, size = [rest], len(rest)
    return np.concatenate([*parts, _detect(np.concatenate(held))])


def speech_regions(probabilities: Floats) -> list[tuple[float, float]]:
    """Stretches of speech in seconds, none longer than LONGEST_SPEECH_S."""
    edges = np.flatnonzero(np.diff(probabilities > LOW, prepend=False, append=False))
    runs: list[list[int]] = []
    for start, end in edges.reshape(-1, 2).tolist():
        if runs and (start - runs[-1][1]) * FRAME_S < SHORTEST_PAUSE_S:
            runs[-1][1] = end
        else:
            runs.append([start, end])
    return [
        (a * FRAME_S, b * FRAME_S)
        for start, end in runs
        if (end - start) * FRAME_S >= SHORTEST_SPEECH_S and probabilities[start:end].max() > HIGH
        for a, b in _split_at_lulls(probabilities, start, end)
    ]


def _split_at_lulls(probabilities: Floats, start: int, end: int) -> Iterator[tuple[int, int]]:
    longest = int(LONGEST_SPEECH_S / FRAME_S)
    while end - start > longest:
        earliest, latest = start + longest // 3, min(start + longest, end - longest // 3)
        lull = earliest + int(probabilities[earliest:latest].argmin())
        yield start, lull
        start = lull
    yield start, end


def _detect(samples: Floats) -> Floats:
    padding = (0, -len(samples) % ROW)
    rows = np.pad(samples, padding).reshape(-1, ROW)
    cleared = np.pad(_without_hum(samples), padding).reshape(-1, ROW)
    rows = np.where(_level(rows) > DROWNED * _level(cleared), cleared, rows)
    # The detector misses speech recorded very low, as field recordings often are.
    rows = np.clip(rows * (0.5 / np.maximum(_level(rows), 1e-4)), -1, 1).astype(np.float32)
    probabilities = np.stack(list(silero.probabilities(rows)), axis=1)
    return probabilities.ravel()[: -(-len(samples) // FRAME)]


def _level(rows: Floats) -> Floats:
    return np.quantile(np.abs(rows[:, ::7]), 0.999, axis=1, keepdims=True)


def _without_hum(samples: Floats) -> Floats:
    from scipy import signal

    high_pass = signal.butter(6, HUM_HZ, "highpass", fs=SAMPLE_RATE, output="sos")
    return signal.sosfilt(high_pass, samples - samples[0]).astype(np.float32)
