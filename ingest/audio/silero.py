"""The Silero voice activity detector in NumPy, for a few seconds of sound at a time.

Importing torch would cost each measuring process more than hearing a thousand clips does here.
"""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file

from isophone.ingest.arrays import Floats

FRAME = 512  # samples; the detector takes no other size
CONTEXT = 64  # samples of the frame before
WINDOW, HOP = 256, 128
STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}
FRAMES_AT_ONCE = 12


def probabilities(wave: Floats) -> Iterator[float]:
    """The probability of speech in each frame of 16 kHz sound. Frames are computed lazily."""
    weights = _weights()
    padded = np.pad(wave.astype(np.float32), (CONTEXT, -len(wave) % FRAME))
    frames = sliding_window_view(padded, CONTEXT + FRAME)[::FRAME]
    hidden = cell = np.zeros(128, np.float32)
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        features = _features(frames[first : first + FRAMES_AT_ONCE])
        inputs = features @ weights["lstm_cell.weight_ih"].T + weights["lstm_cell.bias_ih"]
        for row in inputs + weights["lstm_cell.bias_hh"]:
            gates = (row + weights["lstm_cell.weight_hh"] @ hidden).reshape(4, -1)
            admit, keep, _, emit = _sigmoid(gates)
            cell = keep * cell + admit * np.tanh(gates[2])
            hidden = emit * np.tanh(cell)
            score = weights["final_conv.weight"].ravel() @ np.maximum(hidden, 0)
            yield float(_sigmoid(score + weights["final_conv.bias"])[0])


def _features(frames: Floats) -> Floats:
    weights = _weights()
    mirrored = np.pad(frames, ((0, 0), (0, CONTEXT)), "reflect")
    windows = sliding_window_view(mirrored, WINDOW, axis=1)[:, ::HOP].reshape(-1, WINDOW)
    real, imaginary = np.split(windows @ weights["stft_conv.weight"][:, 0].T, 2, axis=1)
    values = np.sqrt(real**2 + imaginary**2).reshape(len(frames), -1, WINDOW // 2 + 1)
    for name, stride in STRIDES.items():
        kernel = weights[f"{name}.weight"].reshape(len(weights[f"{name}.bias"]), -1)
        padded = np.zeros((len(frames), values.shape[1] + 2, values.shape[2]), np.float32)
        padded[:, 1:-1] = values
        taps = sliding_window_view(padded, 3, axis=1)[:, ::stride].reshape(-1, kernel.shape[1])
        rows = np.maximum(taps @ kernel.T + weights[f"{name}.bias"], 0)
        values = rows.reshape(len(frames), -1, len(kernel))
    return values[:, 0]


def _sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


@cache
def _weights() -> dict[str, Floats]:
    package = find_spec("silero_vad")  # found and not imported, since it imports torch
    assert package and package.origin
    return load_file(Path(package.origin).parent / "data" / "silero_vad_16k.safetensors")
