"""One stream from files to vectors: every core decodes, a little ahead of the encoder."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np
import pyarrow as pa
from joblib.externals import loky
from more_itertools import spy

from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.jobs import Decoded, Job
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.interface import Embedded, EncoderInfo

if TYPE_CHECKING:
    from isophone.ingest.encoders.precision import PrecisionCheckedEncoder

CPU_BATCH_S = 300.0
GPU_BATCH_S = 900.0
MOST_JOBS_IN_BATCH = 16  # so that work which gives the encoder nothing is saved too
JOBS_AHEAD = 3  # for each core
# Decoding holds the interpreter's lock, so it runs in processes once they are worth starting.
PROCESSES_FROM = 12  # jobs
# Each has one thread. glibc would hand every clip's arrays back to the system, and ask again.
DECODER_SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**25)),
}

T = TypeVar("T")


@dataclass(frozen=True)
class EmbeddedBatch:
    decoded: Decoded  # without its waves
    table: pa.Table | None = None  # clip_id, probabilities, and a column for each vector name


class Embedder(Protocol):
    @property
    def info(self) -> EncoderInfo: ...

    def run(self, jobs: Iterable[Job]) -> Iterator[EmbeddedBatch]:
        """The results of all the jobs, in any order. Only a few are read ahead."""
        ...


class LocalEmbedder:
    """The encoder is loaded when it is first needed, which on a rerun is never."""

    def __init__(self, source: Source, device: str, threads: int | None = None) -> None:
        self._load = partial(_load, source, device, threads)
        self._encoder: PrecisionCheckedEncoder | None = None
        self._processes: loky.ProcessPoolExecutor | None = None
        self._lock, self._closing, self._n_jobs = threading.Lock(), ExitStack(), 0
        self._cores = threads or loky.cpu_count()
        self._in_flight = 2 + min(self._cores, 8) // 2
        self._decoders = ThreadPoolExecutor(self._cores, "decoder")
        self._batches = ThreadPoolExecutor(self._in_flight, "batch")
        for pool in (self._decoders, self._batches):
            self._closing.callback(pool.shutdown, cancel_futures=True)

    @property
    def encoder(self) -> "PrecisionCheckedEncoder":
        with self._lock:
            if self._encoder is None:
                self._encoder = self._load()
                self._closing.callback(self._encoder.close)
            return self._encoder

    @property
    def info(self) -> EncoderInfo:
        return self.encoder.info

    @property
    def batch_seconds(self) -> float:
        return CPU_BATCH_S if self.encoder.hardware.device.type == "cpu" else GPU_BATCH_S

    def run(self, jobs: Iterable[Job]) -> Iterator[EmbeddedBatch]:
        first, jobs = spy(jobs, PROCESSES_FROM)
        decoded = _in_order(self._pool_for(len(first)), jobs, JOBS_AHEAD * self._cores)
        batches = (partial(self._embed, batch) for batch in self._gathered(decoded))
        return _in_order(self._batches, batches, self._in_flight)

    def close(self) -> None:
        self._closing.close()

    def _pool_for(self, n_jobs: int) -> Executor:
        with self._lock:
            self._n_jobs += n_jobs
            # A daemon, such as a default Dask worker, may start no processes.
            if self._n_jobs < PROCESSES_FROM or multiprocessing.current_process().daemon:
                return self._decoders
            if self._processes is None:
                self._processes = loky.ProcessPoolExecutor(
                    self._cores, initializer=_serve, initargs=(os.getpid(),), env=DECODER_SETTINGS
                )
                self._closing.callback(self._processes.shutdown, kill_workers=True)
            return self._processes

    def _gathered(self, results: Iterable[Decoded]) -> Iterator[Decoded]:
        batch, n_jobs = Decoded(), 0
        for result in results:
            batch.extend(result)
            n_jobs += 1
            seconds = sum(map(len, batch.waves.values())) / SAMPLE_RATE
            if (seconds and seconds >= self.batch_seconds) or n_jobs == MOST_JOBS_IN_BATCH:
                yield batch
                batch, n_jobs = Decoded(), 0
        if n_jobs:
            yield batch

    def _embed(self, batch: Decoded) -> EmbeddedBatch:
        if not batch.waves:
            return EmbeddedBatch(batch)
        return embedded_batch(batch, self.encoder.embed(list(batch.waves.values())))


def embedded_batch(batch: Decoded, embedded: Embedded) -> EmbeddedBatch:
    clip_ids = list(batch.waves)
    matrices = {"probabilities": embedded.probabilities, **embedded.vectors}
    finite = np.all([np.isfinite(matrix).all(axis=1) for matrix in matrices.values()], axis=0)
    floats = pa.list_(pa.float32())
    columns = {name: pa.array(list(matrix), floats) for name, matrix in matrices.items()}
    reason = "non-finite: the encoder's output for this clip is not a number"
    failures = batch.failures | {clip_ids[index]: reason for index in np.flatnonzero(~finite)}
    table = pa.table({"clip_id": clip_ids, **columns}).filter(finite)
    return EmbeddedBatch(replace(batch, waves={}, failures=failures), table)


def _load(source: Source, device: str, threads: int | None) -> "PrecisionCheckedEncoder":
    from isophone.ingest.encoders.hardware import choose_hardware
    from isophone.ingest.encoders.precision import PrecisionCheckedEncoder

    return PrecisionCheckedEncoder(source, choose_hardware(device, threads))


def _in_order(pool: Executor, calls: Iterable[Callable[[], T]], ahead: int) -> Iterator[T]:
    """Unlike `map`, this waits for its reader, so memory stays bounded."""
    running: deque[Future[T]] = deque()
    for call in calls:
        running.append(pool.submit(call))
        while running and (len(running) >= ahead or running[0].done()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _serve(parent: int) -> None:
    """A decoding process leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Windows gives an orphan no new parent
        threading.Thread(target=watch, daemon=True).start()
