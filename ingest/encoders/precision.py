"""Checking that half precision gives the vectors of float32, before a run relies on it.

How far rounding moves a vector depends on the trained weights: a batch norm over a channel that
hardly varies magnifies it a hundredfold, and a large activation overflows float16.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from weakref import WeakSet

import torch
from more_itertools import constrained_batches
from torch.nn import functional

from isophone.base.progress import notify
from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.interface import Embedded
from isophone.ingest.encoders.networks.loading import load
from isophone.ingest.encoders.networks.packed import RATE, PackedEncoder

# Published weights that were measured on a whole corpus (docs/methods/benchmarks.md), and so need
# no trial. That was in bfloat16 on a CPU, and says nothing of a GPU's float16, which can overflow.
MEASURED_ON_CPU = ("openai/whisper-tiny", "openai/whisper-base", "openai/whisper-small")
TRIAL_CLIPS, TRIAL_S = 8, 30


class PrecisionCheckedEncoder:
    """Embeds its first clips in float32 as well, and stays in float32 if the two disagree."""

    def __init__(self, source: Source, hardware: Hardware) -> None:
        self._source = source
        self._closed = False
        # Every model in memory, for `close` to stop. The set is weak, so it keeps none alive.
        self._loaded: WeakSet[PackedEncoder] = WeakSet()
        self._encoder = self._load(hardware)
        self.info = self._encoder.info
        self._needs_trial = _needs_trial(source, hardware)
        self._lock = threading.Lock()

    @property
    def hardware(self) -> Hardware:
        return self._encoder.hardware

    def embed(self, waves: Sequence[Floats]) -> Embedded:
        with self._lock:
            if self._needs_trial:
                self._run_trial(next(constrained_batches(waves, TRIAL_S * RATE, TRIAL_CLIPS)))
                self._needs_trial = False
        return self._encoder.embed(waves)

    def close(self) -> None:
        self._closed = True
        for encoder in list(self._loaded):
            encoder.close()

    def _run_trial(self, waves: Sequence[Floats]) -> None:
        exact = self._in_float32(waves)
        if not _agree(self._encoder.embed(waves), exact, self._encoder.least_trial_cosine):
            notify(f"Half precision would change the vectors of {self.info.name}. Using float32.")
            rejected, self._encoder = self._encoder, self._load(self.hardware.in_float32())
            rejected.close()

    def _in_float32(self, waves: Sequence[Floats]) -> Embedded:
        """On the CPU, because a GPU may have no room for both."""
        cpu = Hardware(torch.device("cpu"), torch.float32, self.hardware.threads)
        with closing(self._load(cpu)) as reference:
            return reference.embed(waves)

    def _load(self, hardware: Hardware) -> PackedEncoder:
        encoder = load(self._source, hardware)
        self._loaded.add(encoder)
        if self._closed:  # Ctrl-C came while the model was loading
            raise CancelledError
        return encoder


def _needs_trial(source: Source, hardware: Hardware) -> bool:
    is_as_measured = hardware.device.type == "cpu" and hardware.dtype == torch.bfloat16
    is_measured = is_as_measured and source.hub_id in MEASURED_ON_CPU
    return hardware.dtype != torch.float32 and not is_measured


def _agree(fast: Embedded, exact: Embedded, least_cosine: float) -> bool:
    """A vector that is not finite agrees with none."""
    return all(
        functional.cosine_similarity(torch.tensor(fast.vectors[name]), torch.tensor(rows)).min()
        >= least_cosine
        for name, rows in exact.vectors.items()
    )
