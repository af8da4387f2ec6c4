"""Embedding on Dask workers. They read the audio and return Arrow; the caller alone writes."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any

import dask
from distributed import (
    Client,
    KilledWorker,
    LocalCluster,
    Worker,
    WorkerPlugin,
    as_completed,
    get_worker,
)
from distributed.client import FutureCancelledError
from distributed.utils import silence_logging_cmgr
from joblib.externals import loky
from more_itertools import chunked

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.audio.jobs import JOB_S, Job
from isophone.ingest.encoders.catalogue import Source
from isophone.ingest.encoders.embedder import EmbeddedBatch, LocalEmbedder
from isophone.ingest.encoders.interface import EncoderInfo

CONNECT_S = 15


@contextmanager
def open_cluster_embedder(
    source: Source, devices: Sequence[str], scheduler: str | None
) -> Iterator["ClusterEmbedder"]:
    """Use the workers of `scheduler`, or else start one here for each device."""
    if scheduler is not None and len(devices) > 1:
        raise IsophoneError(
            "With --scheduler, --device is one device that every worker uses. "
            "Give each worker its own GPU with CUDA_VISIBLE_DEVICES."
        )
    with ExitStack() as stack:
        if scheduler is None:
            # A daemon could not start decoding processes.
            stack.enter_context(dask.config.set({"distributed.worker.daemon": False}))
            scheduler = stack.enter_context(local_cluster(len(devices))).scheduler_address
        # Dask logs a traceback for each fault that `_cluster_faults` reports in a line.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
        client = stack.enter_context(_connect(scheduler))
        plugin = _EncoderPlugin(source, devices)
        client.register_plugin(plugin)
        try:
            yield ClusterEmbedder(client, plugin.name)
        finally:
            # If the scheduler has gone, this must not hide the error that says so.
            with suppress(OSError):
                if client.status == "running":
                    client.unregister_worker_plugin(plugin.name)


def local_cluster(workers: int) -> LocalCluster:
    """Workers named 0, 1, ... that share this machine's cores and listen on loopback alone."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=max(1, loky.cpu_count() // workers),
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address=None,
        # The scheduler serves HTTP even with no dashboard, by default on every interface.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


def _connect(scheduler: str) -> Client:
    try:
        return Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IsophoneError(
            f"No Dask scheduler answers at {scheduler}. Check the address (tcp://HOST:PORT), "
            "or leave out --scheduler to embed on this machine."
        ) from error


class ClusterEmbedder:
    def __init__(self, client: Client, plugin: str) -> None:
        self._client = client
        self._plugin = plugin
        with _cluster_faults():
            workers = list(client.nthreads())
            if not workers:
                notify("Waiting for the first Dask worker.")
            # Asking them all has them load side by side, and brings out a bad device at once.
            answers = [
                self._submit(_describe, workers=worker, allow_other_workers=bool(worker))
                for worker in workers or [None]
            ]
            self.info, self._batch_seconds = client.gather(answers)[0]

    def run(self, jobs: Iterable[Job]) -> Iterator[EmbeddedBatch]:
        waiting = chunked(jobs, round(self._batch_seconds / JOB_S))
        running = as_completed(loop=self._client.loop)
        while True:
            with _cluster_faults():
                # Asked each time, because workers come and go.
                limit = 2 * max(1, sum(self._client.nthreads().values()))
            for batch in islice(waiting, max(0, limit - running.count())):
                running.add(self._submit(_Batch(batch, self.info.fingerprint)))
            if running.is_empty():
                return
            with _cluster_faults():
                results = next(running).result()
            yield from results

    def _submit(self, task: Callable[[LocalEmbedder], Any], **placement: Any) -> Any:
        return self._client.submit(_run_on_worker, self._plugin, task, pure=False, **placement)


@contextmanager
def _cluster_faults() -> Iterator[None]:
    resume = "Finished batches are stored; run the command again to resume."
    try:
        yield
    except KilledWorker as error:
        raise IsophoneError(
            f"Dask workers keep dying; check their logs and memory limit. {resume}"
        ) from error
    except (FutureCancelledError, OSError) as error:
        raise IsophoneError(f"The connection to the Dask cluster was lost. {resume}") from error


class _EncoderPlugin(WorkerPlugin):
    """Holds a worker's encoder for one run. Dask hands it to late and restarted workers too."""

    def __init__(self, source: Source, devices: Sequence[str]) -> None:
        self.name = f"isophone-{uuid.uuid4().hex}"
        self.source = source
        self.devices = devices
        self._embedder: LocalEmbedder | None = None

    def setup(self, worker: Worker) -> None:
        self._lock = threading.Lock()

    def teardown(self, worker: Worker) -> None:
        if self._embedder:
            self._embedder.close()

    def embedder(self, worker: Worker) -> LocalEmbedder:
        # Loading waits for the first task, because `setup` would hold up the worker's heartbeat.
        with self._lock:
            if self._embedder is None:
                device = self.devices[worker.name if len(self.devices) > 1 else 0]
                self._embedder = LocalEmbedder(self.source, device, worker.state.nthreads)
            return self._embedder


def _run_on_worker(plugin: str, task: Callable[[LocalEmbedder], Any]) -> Any:
    worker = get_worker()
    return task(worker.plugins[plugin].embedder(worker))


def _describe(embedder: LocalEmbedder) -> tuple[EncoderInfo, float]:
    return embedder.info, embedder.batch_seconds


class _Batch:
    def __init__(self, jobs: list[Job], fingerprint: str) -> None:
        self.jobs = jobs
        self.fingerprint = fingerprint

    def __call__(self, embedder: LocalEmbedder) -> list[EmbeddedBatch]:
        if embedder.info.fingerprint != self.fingerprint:
            raise IsophoneError(
                f"The workers hold different weights for {embedder.info.name}. "
                "Give them all the same checkpoint and the same version of isophone."
            )
        return list(embedder.run(self.jobs))
