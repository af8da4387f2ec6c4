"""The Silero voice activity detector in NumPy, so that no decoding process imports torch."""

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


def probabilities(rows: Floats) -> Iterator[Floats]:
    """Frame by frame, the probability of speech in each row of 16 kHz sound. It is lazy."""
    weights = _weights()
    padded = np.zeros((len(rows), CONTEXT + -(-rows.shape[1] // FRAME) * FRAME), np.float32)
    padded[:, CONTEXT : CONTEXT + rows.shape[1]] = rows
    frames = sliding_window_view(padded, CONTEXT + FRAME, axis=1)[:, ::FRAME].swapaxes(0, 1)
    hidden = cell = np.zeros((len(rows), 128), np.float32)
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        features = _features(frames[first : first + FRAMES_AT_ONCE].reshape(-1, CONTEXT + FRAME))
        inputs = features @ weights["lstm_cell.weight_ih"] + weights["lstm_cell.bias_ih"]
        for step in (inputs + weights["lstm_cell.bias_hh"]).reshape(-1, len(rows), 4 * 128):
            gates = (step + hidden @ weights["lstm_cell.weight_hh"]).reshape(-1, 4, 128)
            admit, keep, _, emit = _sigmoid(gates).swapaxes(0, 1)
            cell = keep * cell + admit * np.tanh(gates[:, 2])
            hidden = emit * np.tanh(cell)
            scores = np.maximum(hidden, 0) @ weights["final_conv.weight"]
            yield _sigmoid(scores[:, 0] + weights["final_conv.bias"])


def _features(frames: Floats) -> Floats:
    weights = _weights()
    mirrored = np.hstack([frames, frames[:, -2 : -2 - CONTEXT : -1]])
    windows = sliding_window_view(mirrored, WINDOW, axis=1)[:, ::HOP].reshape(-1, WINDOW)
    squares = (windows @ weights["stft_conv.weight"]).reshape(len(frames), -1, 2, HOP + 1) ** 2
    values = np.sqrt(squares[:, :, 0] + squares[:, :, 1])
    for name, stride in STRIDES.items():
        padded = np.zeros((len(frames), values.shape[1] + 2, values.shape[2]), np.float32)
        padded[:, 1:-1] = values
        taps = np.concatenate([padded[:, n : n + values.shape[1] : stride] for n in range(3)], 2)
        rows = taps.reshape(-1, taps.shape[2]) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
        values = np.maximum(rows, 0).reshape(len(frames), taps.shape[1], -1)
    return values[:, 0]


def _sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


@cache
def _weights() -> dict[str, Floats]:
    """Each layer's as a matrix of inputs by outputs, with a convolution's taps in turn."""
    package = find_spec("silero_vad")  # found and not imported, since it imports torch
    assert package and package.origin
    tensors = load_file(Path(package.origin).parent / "data" / "silero_vad_16k.safetensors")
    return {
        name: np.ascontiguousarray(tensor.T.reshape(-1, len(tensor))) if tensor.ndim > 1 else tensor
        for name, tensor in tensors.items()
    }
