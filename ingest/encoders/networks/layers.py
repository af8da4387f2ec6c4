"""The layers that the networks share, on packed frames."""

import platform
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks.packing import Packing, send

FFT, HOP = 400, 160  # samples; Whisper and ECAPA frame their spectra alike
_IN_PLACE = {"gelu": torch.ops.aten.gelu_, "relu": torch.relu_}


class Dense(nn.Module):
    """A linear layer in the hardware's precision, or a convolution as one on windows of frames."""

    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        super().__init__()
        self.dtype = hardware.dtype
        matrix = weight.transpose(1, 2).flatten(1) if weight.ndim == 3 else weight
        self.weight = matrix.detach().to(hardware.device, self.dtype).contiguous()
        bias_dtype = self.dtype
        if hardware.device.type == "cpu" and _onednn_is_faster() and _onednn_works(self.dtype):
            self.weight = _onednn_weight(self.weight)
            # They also take an unrounded bias, whose error would be the same in every frame.
            bias_dtype = torch.float32
        self.bias = None if bias is None else bias.detach().to(hardware.device, bias_dtype)

    def forward(self, rows: Tensor, then: Literal["gelu", "relu"] | None = None) -> Tensor:
        rows = rows.to(self.dtype)
        if self.weight.is_mkldnn:
            return _onednn_linear(rows, self.weight, self.bias, then)
        rows = functional.linear(rows, self.weight, self.bias)
        return _IN_PLACE[then](rows) if then else rows


def _onednn_is_faster() -> bool:
    """Its kernels, which torch.compile picks too, lay the weights out once. With AMD's AVX-512 they
    are twice as fast as `linear`. With only AVX2 they are slower, by a third if a GELU follows."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def _onednn_weight(matrix: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(matrix, 1024)


def _onednn_linear(rows: Tensor, weight: Tensor, bias: Tensor | None, then: str | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, then or "none", [], "none")


@cache
def _onednn_works(dtype: torch.dtype) -> bool:
    """The two kernels are private, so any release of PyTorch may drop or change them.

    They are used only if they give what the public `linear` gives, in every way that we call them.
    """
    if not torch.backends.mkldnn.is_available() or platform.machine() not in ("x86_64", "AMD64"):
        return False
    # Small whole numbers, whose products are exact in any precision.
    rows, matrix = (torch.arange(12.0).reshape(3, 4) % n - 2 for n in (5, 7))
    try:
        weight = _onednn_weight(matrix.to(dtype))
        for bias, then in product((None, torch.tensor([1.0, -2, 3])), (None, "gelu", "relu")):
            expected = functional.linear(rows, matrix, bias)
            expected = getattr(functional, then)(expected) if then else expected
            found = _onednn_linear(rows.to(dtype), weight, bias, then)
            if not torch.allclose(found, expected.to(dtype), atol=1e-4, rtol=1e-2):
                return False
    except Exception:  # whatever a changed kernel raises
        return False
    return bool(weight.is_mkldnn)


def use_dense(module: nn.Module, hardware: Hardware) -> None:
    """Swap each linear layer and convolution under `module` for a Dense, freeing it on the way."""
    for name in [name for name, _ in module.named_children()]:
        child = getattr(module, name)
        if isinstance(child, nn.Linear | nn.Conv1d):
            setattr(module, name, Dense(child.weight, child.bias, hardware))
        else:
            use_dense(child, hardware)


def mel_levels(
    waves: Sequence[Floats], frames: Packing, pad_mode: Any, window: Tensor, bank: Tensor
) -> Tensor:
    """The log10 power in the bands of `bank`, for as many frames of each clip as `frames` has."""
    samples, hops = send([np.pad(wave, FFT // 2, pad_mode) for wave in waves], HOP, frames.device)
    spectra = torch.fft.rfft(hops.first(samples.unfold(0, FFT, HOP), frames) * window)
    power = (spectra.real.square() + spectra.imag.square()) @ bank
    return power.clamp(min=1e-10).log10()
