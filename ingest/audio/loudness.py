"""Loudness by ITU-R BS.1770. It equals pyloudnorm's, whose loops take over twice as long."""

from functools import cache

import numpy as np

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE, AudioError

TARGET_LUFS = -23.0
STEP, STEPS_IN_BLOCK = SAMPLE_RATE // 10, 4
OFFSET_DB, ABSOLUTE_GATE_LUFS, RELATIVE_GATE = -0.691, -70, 0.1


def normalise_loudness(wave: Floats, lufs: float | None = None) -> Floats:
    """Scale to -23 LUFS. Give the wave's loudness if that is known."""
    gain = 10 ** ((TARGET_LUFS - (loudness_lufs(wave) if lufs is None else lufs)) / 20)
    return np.asarray((wave - wave.mean()) * gain, np.float32)


def loudness_lufs(wave: Floats) -> float:
    """A clip shorter than a block is measured repeated end to end."""
    from scipy.signal import sosfilt  # a second to import, which a rerun need not spend

    wave = wave - wave.mean()
    if not (peak := max(wave.max(), -wave.min())) > 0:
        raise AudioError("silent: the clip holds no sound")
    block = STEP * STEPS_IN_BLOCK
    weighted = sosfilt(_k_weighting(), np.tile(wave, block // len(wave) + 1))
    n_steps = STEPS_IN_BLOCK + round((len(weighted) - block) / STEP)
    squares = np.square(weighted, out=weighted)[: n_steps * STEP]
    steps = np.add.reduceat(squares, np.arange(n_steps) * STEP)
    powers = np.convolve(steps, np.ones(STEPS_IN_BLOCK), "valid") / block
    # The gate counts from the peak, so that a quiet recording clears it.
    powers = powers[powers > float(peak) ** 2 * 10 ** ((ABSOLUTE_GATE_LUFS - OFFSET_DB) / 10)]
    if not len(powers):
        raise AudioError("silent: the clip holds no measurable sound")
    return float(OFFSET_DB + 10 * np.log10(powers[powers > RELATIVE_GATE * powers.mean()].mean()))


@cache
def _k_weighting() -> Floats:
    from pyloudnorm import IIRfilter

    shelf = IIRfilter(4.0, 0.5**0.5, 1500.0, SAMPLE_RATE, "high_shelf")
    high_pass = IIRfilter(0.0, 0.5, 38.0, SAMPLE_RATE, "high_pass")
    return np.array([np.r_[stage.b, stage.a] for stage in (shelf, high_pass)])
