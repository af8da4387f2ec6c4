"""Packed frames: a matrix with a row for each frame of every clip, and no padding.

Nothing here loops over the clips, since a GPU pays for each call whatever its size.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from isophone.ingest.arrays import Floats


class Packing:
    """Which rows belong to which clip."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths, self.device = list(lengths), device
        n_rows = sum(lengths)
        self.counts = torch.tensor(self.lengths).to(device, non_blocking=device.type == "cuda")
        self.starts = self.counts.cumsum(0) - self.counts
        # Told the size, a GPU need not be waited for.
        self.clip = torch.repeat_interleave(self.counts, output_size=n_rows)
        self.step = torch.arange(n_rows, device=device) - self.starts[self.clip]

    @cached_property
    def mask(self) -> Tensor:
        """Clips x steps: false where `pad` adds a frame."""
        return self._steps < self.counts[:, None]

    @cached_property
    def bounds(self) -> Tensor:
        """Each clip's first row, and then the number of rows."""
        return functional.pad(self.counts.cumsum(0), (1, 0)).int()

    @cached_property
    def _steps(self) -> Tensor:
        return torch.arange(max(self.lengths), device=self.device)

    @cached_property
    def _padded_rows(self) -> Tensor:
        return self.starts[:, None] + self._steps.minimum(self.counts[:, None] - 1)

    def pad(self, rows: Tensor) -> Tensor:
        """Clips x steps x width. A short clip repeats its last frame."""
        return functional.embedding(self._padded_rows, rows)

    def unpad(self, padded: Tensor) -> Tensor:
        return padded[self.clip, self.step]

    def first(self, rows: Tensor, part: "Packing") -> Tensor:
        """Only as many rows from the start of each clip as `part` has."""
        return rows[self.starts[part.clip] + part.step]

    def spread(self, by_clip: Tensor) -> Tensor:
        """From a row for each clip to a row for each frame."""
        return by_clip.index_select(0, self.clip)

    def mean(self, rows: Tensor) -> Tensor:
        padded = self.pad(rows).masked_fill_(~self.mask[:, :, None], 0)
        return padded.sum(1, dtype=torch.float32) / self.counts[:, None]

    def largest(self, rows: Tensor) -> Tensor:
        """For each row, the largest value anywhere in its clip."""
        return self.spread(self.pad(rows.amax(1, keepdim=True)).amax(1))

    def windows(self, rows: Tensor, size: int, stride: int = 1) -> Tensor:
        """What a convolution sees, with zeros past a clip's ends. `stride` divides each length."""
        steps = self.step[::stride, None] + torch.arange(size, device=self.device) - size // 2
        clip = self.clip[::stride, None]
        is_inside = (steps >= 0) & (steps < self.counts[clip])
        numbers = torch.where(is_inside, self.starts[clip] + steps, len(rows))
        return functional.embedding(numbers, functional.pad(rows, (0, 0, 0, 1))).flatten(1)

    def reflected_windows(self, size: int, dilation: int) -> Tensor:
        """The row numbers in a window round each frame, mirrored at its own clip's ends."""
        offsets = dilation * (torch.arange(size, device=self.device) - size // 2)
        steps, last = (self.step[:, None] + offsets).abs(), self.spread(self.counts)[:, None] - 1
        return self.spread(self.starts)[:, None] + last - (last - steps).abs()


def send(waves: Sequence[Floats], hop: int, device: torch.device) -> tuple[Tensor, Packing]:
    """The waves end to end in one transfer, each filled up to whole hops, and whose each hop is."""
    hops = [-(-len(wave) // hop) for wave in waves]
    pinned = device.type == "cuda"
    samples = torch.zeros(sum(hops) * hop, dtype=torch.float32, pin_memory=pinned)
    on_host = samples.numpy()
    for end, count, wave in zip(np.cumsum(hops), hops, waves, strict=True):
        on_host[(end - count) * hop :][: len(wave)] = wave
    return samples.to(device, non_blocking=pinned), Packing(hops, device)
