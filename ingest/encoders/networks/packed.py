"""What every encoder shares: running clips in packs.

A pack is a batch whose clips are laid end to end, so that no time is spent on padding.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.hardware import Hardware, is_out_of_memory, too_little_memory
from isophone.ingest.encoders.interface import Embedded, EncoderInfo

RATE = 16_000
CPU_PACK_S = 30  # larger packs are no faster, as their activations leave the cache
GPU_PACK_S = 600
MAX_PARALLEL_PACKS = 8  # this bounds memory on a machine with many cores

T = TypeVar("T")


class PackedEncoder(ABC):
    info: EncoderInfo
    # Half precision is used if a few trial clips reach this cosine to float32. Every clip of a
    # corpus should keep 0.999, and a transformer's worst in thousands is ten times as far off as
    # its worst in eight.
    least_trial_cosine = 0.9999

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        on_cpu = hardware.device.type == "cpu"
        self.pack_samples = RATE * (CPU_PACK_S if on_cpu else GPU_PACK_S)
        # A pack for each core is faster than one shared pack, where cores wait for each other.
        threads_each = math.ceil(hardware.threads / MAX_PARALLEL_PACKS)
        # With CUDA, one pack is laid out on the host while another is on the device.
        on_gpu = 2 if hardware.device.type == "cuda" else 1
        self.parallel_packs = hardware.threads // threads_each if on_cpu else on_gpu
        self._pool = ThreadPoolExecutor(
            self.parallel_packs, "encoder", _start_thread, (hardware.device, threads_each)
        )
        self._closed = False

    @abstractmethod
    def forward(self, waves: Sequence[Floats]) -> tuple[Tensor, ...]:
        """The vectors, in the order of their names, and then the logits: a row for each clip."""

    def heard(self, wave: Floats) -> Floats:
        """What is embedded of a clip."""
        return wave

    def embed(self, waves: Sequence[Floats]) -> Embedded:
        """Safe to call from several threads, which then share the device."""
        waves = list(map(self.heard, waves))
        order = np.argsort([-len(wave) for wave in waves], kind="stable")
        packs = self._packs([waves[index] for index in order])
        outputs = chain.from_iterable(self._pool.map(self._embed_pack, packs))
        *vectors, probabilities = (
            np.concatenate(parts)[np.argsort(order)] for parts in zip(*outputs, strict=True)
        )
        return Embedded(dict(zip(self.info.vector_names, vectors, strict=True)), probabilities)

    def close(self) -> None:
        """Stop any work in progress. Callers of `embed` get a CancelledError."""
        self._closed = True
        self._pool.shutdown(cancel_futures=True)

    def until_closed(self, layers: Iterable[T]) -> Iterator[T]:
        """Lets Ctrl-C stop a large model between layers, and not only between packs."""
        for layer in layers:
            if self._closed:
                raise CancelledError
            yield layer

    def _packs(self, waves: Sequence[Floats]) -> list[list[Floats]]:
        """Of about one size, and as many for each core, so that a minute keeps them all busy."""
        each_core = sum(map(_room_needed, waves)) / self.parallel_packs
        n_rounds = max(math.ceil(each_core / self.pack_samples), 1)
        # Alone on a device, a pack is best as full as it can be.
        even = each_core / n_rounds if self.parallel_packs > 1 else math.inf
        packs: list[list[Floats]] = []
        filled = math.inf
        for wave in waves:
            size = _room_needed(wave)
            if filled + size > self.pack_samples or filled + size / 2 > even:
                packs.append([])
                filled = 0
            packs[-1].append(wave)
            filled += size
        return packs

    @torch.inference_mode()
    def _embed_pack(self, waves: Sequence[Floats]) -> list[list[Floats]]:
        samples = sum(map(_room_needed, waves))
        if samples <= self.pack_samples or len(waves) == 1:
            try:
                *vectors, logits = self.forward(waves)
                return [[rows.float().cpu().numpy() for rows in (*vectors, logits.softmax(1))]]
            except (MemoryError, RuntimeError) as error:
                if not is_out_of_memory(error):
                    raise
            if len(waves) == 1:
                raise too_little_memory(self.hardware, self.info.name)
            self.pack_samples = min(self.pack_samples, samples // 2)
        return [output for pack in self._packs(waves) for output in self._embed_pack(pack)]


def _room_needed(wave: Floats) -> int:
    """In samples. The extra second is for the silence that Whisper adds to each clip."""
    return len(wave) + RATE


def _start_thread(device: torch.device, threads: int) -> None:
    torch.get_num_threads()  # a thread's first call would undo `set_num_threads`, so it goes first
    torch.set_num_threads(threads)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)  # or pinning memory would claim some of GPU 0's as well
