"""Batches of clips in, Arrow tables of vectors out, on this machine or on a Dask cluster."""

import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pyarrow as pa
from joblib.externals import loky

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.waves import AudioError, load_clips
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.interface import Embedded, EncoderInfo
from isophone.ingest.spans import Clip

if TYPE_CHECKING:
    from isophone.ingest.encoders.precision import PrecisionCheckedEncoder

CPU_BATCH_S = 300.0
GPU_BATCH_S = 900.0
MAX_DECODERS = 12


@dataclass(frozen=True)
class EmbeddedBatch:
    table: pa.Table  # clip_id, probabilities, and a column for each vector name
    failures: dict[str, str]  # the reason, by clip_id, for each clip that is not in the table


class Embedder(Protocol):
    info: EncoderInfo
    batch_seconds: float  # how much audio to put in a batch

    def run(self, batches: Iterable[list[Clip]]) -> Iterator[EmbeddedBatch]:
        """One result for each batch, in any order. Only a few batches are read ahead."""
        ...


class LocalEmbedder:
    """A thread for each batch in flight, so that one is decoded while others are embedded."""

    def __init__(self, encoder: "PrecisionCheckedEncoder", decoding_processes: int = 0) -> None:
        self.encoder = encoder
        self.info = encoder.info
        self.batch_seconds = CPU_BATCH_S if encoder.hardware.device.type == "cpu" else GPU_BATCH_S
        self.in_flight = 2 + (decoding_processes or encoder.parallel_packs // 2)
        self._decoders = (
            loky.ProcessPoolExecutor(decoding_processes) if decoding_processes else None
        )
        self._threads = ThreadPoolExecutor(self.in_flight, "batch")

    @classmethod
    def load(cls, source: Source, device: str, threads: int | None = None) -> "LocalEmbedder":
        # Decoding processes import this module, and are spared torch.
        from isophone.ingest.encoders.hardware import choose_hardware
        from isophone.ingest.encoders.precision import PrecisionCheckedEncoder

        hardware = choose_hardware(device, threads)
        encoder = PrecisionCheckedEncoder(source, hardware)
        # A GPU outruns what threads can decode under one interpreter lock. A daemon, such as a
        # default Dask worker, may start no processes.
        if hardware.device.type == "cpu" or multiprocessing.current_process().daemon:
            return cls(encoder)
        return cls(encoder, min(threads or loky.cpu_count(), MAX_DECODERS))

    def run(self, batches: Iterable[list[Clip]]) -> Iterator[EmbeddedBatch]:
        waiting = iter(batches)
        running: set[Future[EmbeddedBatch]] = set()
        while True:
            for batch in islice(waiting, self.in_flight - len(running)):
                running.add(self._threads.submit(self.embed, batch))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)

    def embed(self, clips: Sequence[Clip]) -> EmbeddedBatch:
        waves, failures = {}, {}
        for clip, wave in zip(clips, self._decode(clips), strict=True):
            if isinstance(wave, AudioError):
                failures[clip.clip_id] = str(wave)
            else:
                waves[clip.clip_id] = wave
        if not waves:
            return EmbeddedBatch(_schema(self.info).empty_table(), failures)
        embedded = self.encoder.embed(list(waves.values()))
        return _finite_rows(list(waves), embedded, _schema(self.info), failures)

    def close(self) -> None:
        self.encoder.close()
        if self._decoders:
            self._decoders.shutdown(kill_workers=True)
        self._threads.shutdown(cancel_futures=True)

    def _decode(self, clips: Sequence[Clip]) -> list[Floats | AudioError]:
        if self._decoders:
            return self._decoders.submit(load_clips, clips).result()
        return load_clips(clips)


def _schema(info: EncoderInfo) -> pa.Schema:
    lists = [(name, pa.list_(pa.float32())) for name in ("probabilities", *info.vector_names)]
    return pa.schema([("clip_id", pa.string()), *lists])


def _finite_rows(
    clip_ids: list[str], embedded: Embedded, schema: pa.Schema, failures: dict[str, str]
) -> EmbeddedBatch:
    matrices = {"probabilities": embedded.probabilities, **embedded.vectors}
    finite = np.all([np.isfinite(matrix).all(axis=1) for matrix in matrices.values()], axis=0)
    columns = {name: list(matrix) for name, matrix in matrices.items()}
    table = pa.table({"clip_id": clip_ids, **columns}, schema).filter(finite)
    reason = "non-finite: the encoder's output for this clip is not a number"
    broken = {clip_ids[index]: reason for index in np.flatnonzero(~finite)}
    return EmbeddedBatch(table, failures | broken)
