"""Self-attention on packed frames, with each clip attending to itself alone."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks.layers import Dense
from isophone.ingest.encoders.networks.packing import Packing


class SelfAttention(nn.Module):
    """From a transformers attention layer.

    `round_scores` lets a CPU hold the scores in bfloat16, which is faster but needs them small.
    """

    def __init__(self, layer: nn.Module, hardware: Hardware, round_scores: bool = False) -> None:
        super().__init__()
        q, k, v = layer.q_proj, layer.k_proj, layer.v_proj
        # The softmax cancels a key's bias, so training lets it drift. In wav2vec2-base-960h it
        # grows so large that half precision would round the rest of the key away.
        bias = torch.cat([q.bias, torch.zeros_like(q.bias), v.bias])
        self.qkv = Dense(torch.cat([q.weight, k.weight, v.weight]), bias, hardware)
        self.out = Dense(layer.out_proj.weight, layer.out_proj.bias, hardware)
        self.heads = layer.num_heads
        self.in_bfloat16 = round_scores and hardware.dtype == torch.bfloat16

    def forward(self, rows: Tensor, packing: Packing) -> Tensor:
        qkv = self.qkv(rows).unflatten(1, (3, self.heads, -1))
        if rows.is_cpu:
            mixed = attend_on_cpu(qkv, packing, self.in_bfloat16)
        elif flash_works(qkv.device, qkv.dtype, qkv.shape[3]):
            mixed = attend_in_flash(qkv, packing)
        else:
            mixed = attend_padded(qkv, packing)
        return self.out(mixed.flatten(1))


def attend_in_flash(qkv: Tensor, packing: Packing) -> Tensor:
    """Flash attention takes the packed rows as they are. `qkv` is rows x 3 x heads x width."""
    attend = import_module("torch.nn.attention.varlen").varlen_attn
    longest = max(packing.lengths)
    return attend(*qkv.unbind(1), packing.bounds, packing.bounds, longest, longest)


@cache
def flash_works(device: torch.device, dtype: torch.dtype, width: int) -> bool:
    """It needs a recent PyTorch, half precision, and a GPU from NVIDIA's Ampere on."""
    if device.type != "cuda":
        return False
    qkv = torch.arange(12.0 * 6 * width).reshape(12, 3, 2, width).sin().to(device, dtype)
    packing = Packing([7, 5], device)
    try:
        return torch.allclose(attend_in_flash(qkv, packing), attend_padded(qkv, packing), atol=0.01)
    except Exception:  # each of those lacks raises its own kind
        return False


def attend_padded(qkv: Tensor, packing: Packing) -> Tensor:
    padded = packing.pad(qkv.flatten(1)).unflatten(2, qkv.shape[1:])
    query, key, value = padded.permute(2, 0, 3, 1, 4)
    # Not cuDNN's kernel, which is compiled anew for every shape.
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
        mixed = functional.scaled_dot_product_attention(
            query, key, value, packing.mask[:, None, None]
        )
    return packing.unpad(mixed.transpose(1, 2))


def attend_on_cpu(qkv: Tensor, packing: Packing, in_bfloat16: bool) -> Tensor:
    """Clip by clip, since a CPU pays more for padding than for calls."""
    attend = _attend_in_bfloat16 if in_bfloat16 else _attend
    clips: Sequence[Tensor] = qkv.split(packing.lengths)
    return torch.cat([attend(clip.permute(1, 2, 0, 3)).transpose(0, 1) for clip in clips])


def _attend(qkv: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(*qkv[:, None])[0]


def _attend_in_bfloat16(qkv: Tensor) -> Tensor:
    """Twice as fast as the fused kernel, which makes no use of AMD's bfloat16 instructions."""
    # Each new length compiles kernels of its own, so lengths are rounded up.
    length, width = qkv.shape[2:]
    query, key, value = functional.pad(qkv, (0, 0, 0, -length % 16))
    scores = (query * width**-0.5) @ key.mT
    scores[:, :, length:] = -torch.inf
    return (scores.softmax(2) @ value)[:, :length]
