"""Layers on packed frames: a matrix with a row for each frame of every clip, and no padding."""

import platform
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from isophone.ingest.encoders.hardware import Hardware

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


def windows(rows: Tensor, size: int, stride: int) -> Tensor:
    """One clip's frames, `size` to a row: what a convolution sees at each step."""
    return rows.unfold(0, size, stride).transpose(1, 2).flatten(1).contiguous()


def mel_levels(
    waves: Sequence[Tensor], pad_mode: str, window: Tensor, bank: Tensor
) -> Sequence[Tensor]:
    """Each clip's log10 power in the bands of `bank`, frames by bands."""
    padded = (functional.pad(wave[None], (FFT // 2, FFT // 2), pad_mode)[0] for wave in waves)
    clips = [wave.unfold(0, FFT, HOP) for wave in padded]
    # One transform for them all, because cuFFT makes a new plan for every new number of frames.
    spectra = torch.fft.rfft(torch.cat(clips) * window)
    power = (spectra.real.square() + spectra.imag.square()) @ bank
    return power.clamp(min=1e-10).log10().split([len(clip) for clip in clips])


class Packing:
    """Which rows belong to which clip."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        counts = torch.tensor(lengths)
        steps = torch.arange(max(lengths))
        mask = steps < counts[:, None]
        clip, step = mask.nonzero().T
        first, last = (counts.cumsum(0) - counts)[:, None], counts[:, None] - 1
        self.mask = mask.to(device)  # clips x steps: false where `pad` adds a frame
        self.clip = clip.to(device)
        self._step = step.to(device)
        self._last_step = last[clip].to(device)
        self._first_row = first[clip].to(device)
        self._padded_rows = (first + steps.minimum(last)).to(device)

    def split(self, rows: Tensor) -> Sequence[Tensor]:
        return rows.split(self.lengths)

    def pad(self, rows: Tensor) -> Tensor:
        """Clips x steps x width. A short clip repeats its last frame."""
        return functional.embedding(self._padded_rows, rows)

    def unpad(self, padded: Tensor) -> Tensor:
        return padded[self.clip, self._step]

    def per_clip(self, summarise: Callable[..., Tensor], *matrices: Tensor) -> Tensor:
        parts = zip(*map(self.split, matrices), strict=True)
        return torch.stack([summarise(*clip) for clip in parts])

    def mean(self, rows: Tensor) -> Tensor:
        return self.per_clip(lambda clip: clip.mean(0, dtype=torch.float32), rows)

    def runs(self, n_runs: int) -> tuple[Tensor, Tensor]:
        """With each clip cut into that many even runs: where they start, and each row's run."""
        labels = self.clip * n_runs + self._step * n_runs // (self._last_step[:, 0] + 1)
        _, run_of_row, sizes = labels.unique_consecutive(return_inverse=True, return_counts=True)
        return sizes.cumsum(0) - sizes, run_of_row

    def reflected_windows(self, size: int, dilation: int) -> Tensor:
        """The row numbers in a window round each frame, mirrored at its own clip's ends."""
        offsets = dilation * (torch.arange(size, device=self.clip.device) - size // 2)
        steps = (self._step[:, None] + offsets).abs()
        return self._first_row + self._last_step - (self._last_step - steps).abs()


def self_attention(
    layer: nn.Module, rows: Tensor, packing: Packing, round_scores: bool = False
) -> Tensor:
    """A transformers attention layer, with each clip attending to itself alone.

    `round_scores` lets a CPU hold the scores in bfloat16, which is faster but needs them small.
    """
    rows = rows.to(layer.q_proj.dtype)
    qkv = [project(rows) for project in (layer.q_proj, layer.k_proj, layer.v_proj)]
    if not rows.is_cpu:
        return layer.out_proj(_attend_padded(qkv, layer.num_heads, packing))
    in_bfloat16 = round_scores and rows.dtype == torch.bfloat16
    return layer.out_proj(attend_on_cpu(qkv, layer.num_heads, packing, in_bfloat16))


def _attend_padded(qkv: Sequence[Tensor], heads: int, packing: Packing) -> Tensor:
    """One masked call, because a GPU pays more for many small calls than for a little padding."""
    query, key, value = (packing.pad(x).unflatten(2, (heads, -1)).transpose(1, 2) for x in qkv)
    # Not cuDNN's kernel, which is compiled anew for every shape.
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
        mixed = functional.scaled_dot_product_attention(
            query, key, value, packing.mask[:, None, None]
        )
    return packing.unpad(mixed.transpose(1, 2)).flatten(1)


def attend_on_cpu(
    qkv: Sequence[Tensor], heads: int, packing: Packing, in_bfloat16: bool = False
) -> Tensor:
    """Clip by clip, with no padding."""
    attend = _attend_in_bfloat16 if in_bfloat16 else _attend
    clips = (packing.split(rows.unflatten(1, (heads, -1))) for rows in qkv)
    mixed = [attend(*(rows.transpose(0, 1) for rows in clip)) for clip in zip(*clips, strict=True)]
    return torch.cat([clip.transpose(0, 1) for clip in mixed]).flatten(1)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(query[None], key[None], value[None])[0]


def _attend_in_bfloat16(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Twice as fast as the fused kernel, which makes no use of AMD's bfloat16 instructions."""
    # Each new length compiles kernels of its own, so lengths are rounded up.
    _, length, width = query.shape
    query, key, value = (functional.pad(x, (0, 0, 0, -length % 16)) for x in (query, key, value))
    scores = (query * width**-0.5) @ key.mT
    scores[:, :, length:] = -torch.inf
    return (scores.softmax(2) @ value)[:, :length]
