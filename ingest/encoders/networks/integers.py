"""Whisper's encoder layers with products in 8-bit integers, which x86 does twice as fast as floats.

Plain rounding to 8 bits moves a vector too far, so three things come first. Only a frame's
difference from the mean of its neighbours is rounded, and the means are multiplied exactly. The
channels are scaled so that inputs and weights share their outliers (Xiao et al. 2023, SmoothQuant).
They are then mixed by a rotation, which spreads the outliers out (Ashkboos et al. 2024, QuaRot).
"""

from functools import cache

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn import functional

from isophone.ingest.encoders.networks.layers import Packing, attend_on_cpu

# How many means a clip has, by the depth of the layer. More are slower and more exact, and later
# layers magnify the errors of early ones. A short clip has as many, as it averages out less error.
EARLY_RUNS, LATER_RUNS = {1: 48, 2: 48, 3: 16, 4: 16}, 6
ROTATION = torch.tensor(hadamard(64) / 8, dtype=torch.float32)  # of each 64 channels
LARGEST = 127
ZERO = 128  # the kernel takes its inputs without a sign


def use_integers(layers: nn.ModuleList) -> None:
    """In all but the first, whose rounding would move the vector as much as all the others'."""
    for depth in range(1, len(layers)):
        layers[depth] = IntegerLayer(layers[depth], EARLY_RUNS.get(depth, LATER_RUNS))


class IntegerLayer(nn.Module):
    def __init__(self, layer: nn.Module, n_runs: int) -> None:
        super().__init__()
        attention = layer.self_attn
        q, k, v = attention.q_proj, attention.k_proj, attention.v_proj
        # As one product, so that their input is rounded once. The keys have no bias.
        self.qkv = IntegerDense(
            torch.cat([q.weight, k.weight, v.weight]),
            torch.cat([q.bias, torch.zeros_like(q.bias), v.bias]),
        )
        self.out, self.fc1, self.fc2 = (
            IntegerDense(own.weight, own.bias) for own in (attention.out_proj, layer.fc1, layer.fc2)
        )
        self.heads, self.n_runs = attention.num_heads, n_runs
        self.norms = nn.ModuleList([layer.self_attn_layer_norm, layer.final_layer_norm])

    def forward(self, frames: Tensor, packing: Packing) -> Tensor:
        runs = packing.runs(self.n_runs)
        qkv = self.qkv(self.norms[0](frames), *runs).chunk(3, dim=1)
        frames += self.out(attend_on_cpu(qkv, self.heads, packing), *runs)
        frames += self.fc2(torch.ops.aten.gelu_(self.fc1(self.norms[1](frames), *runs)), *runs)
        return frames


class IntegerDense(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight.float(), bias.float()
        sizes = functional.normalize(self.weight).norm(dim=0)
        self.scales = sizes.clamp(min=sizes.mean() / 100).sqrt()
        turned = _rotated(self.weight / self.scales)
        # AVX2 adds neighbouring products in 16 bits, so the sum of two weights must fit too.
        self.steps = _steps(torch.cat([turned, turned[:, ::2] + turned[:, 1::2]], dim=1))
        self.whole = _laid_out(turned.div_(self.steps).round_())

    def forward(self, rows: Tensor, starts: Tensor, run_of_row: Tensor) -> Tensor:
        means = functional.embedding_bag(torch.arange(len(rows)), rows, starts, mode="mean")
        rest = (means * -self.scales).index_select(0, run_of_row).addcmul_(rows, self.scales)
        rest = _rotated(rest)
        steps = _steps(rest)
        # The cast rounds down.
        whole = torch.addcdiv(torch.tensor(ZERO + 0.5), rest, steps, out=rest).to(torch.uint8)
        exact = functional.linear(means, self.weight, self.bias).index_select(0, run_of_row)
        return exact.addcmul_(_product(whole, self.whole, self.steps[:, 0]), steps)


def _rotated(rows: Tensor) -> Tensor:
    return (rows.view(-1, len(ROTATION)) @ ROTATION).view(rows.shape)


def _steps(rows: Tensor) -> Tensor:
    """For each row, the value of one whole number."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return largest.clamp_(min=1e-20) / LARGEST


def _laid_out(whole: Tensor) -> Tensor:
    return torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)


def _product(rows: Tensor, weight: Tensor, steps: Tensor) -> Tensor:
    inputs = (rows, 1.0, ZERO, weight, steps, torch.zeros(len(steps), dtype=torch.long), None)
    return torch.ops.onednn.qlinear_pointwise(*inputs, 1.0, 0, torch.float32, "none", [], "")


@cache
def integers_work() -> bool:
    """The two kernels are private, so they are used only if they are exact at their limits."""
    rows = torch.tensor([[255, 255], [255, 1], [1, 200]]).repeat(1, 32)
    weight = torch.tensor([[127.0, 1], [-64, -64], [127, -127]]).repeat(1, 32)
    steps = torch.tensor([1.0, 2, 0.5])
    try:
        found = _product(rows.to(torch.uint8), _laid_out(weight), steps)
        return torch.equal(found, (rows - float(ZERO)) @ weight.T * steps)
    except Exception:  # whatever a changed kernel raises
        return False
