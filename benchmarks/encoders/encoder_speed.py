"""Files to stored vectors: a whole ingest against the fastest peer and the stock library.

    python benchmarks/encoders/encoder_speed.py DATA [--encoders NAME...] [--inputs KIND...]

Each contender runs in a fresh process on every core, loads its model and warms up on a clip, and is
then timed from the audio files to a closed DuckDB file. The peers are handed the clips that
isophone cut or joined. Whisper has its published weights; ECAPA and XLS-R have random ones, which
cost the same. CTranslate2 needs `pip install ctranslate2`. On a GPU, give `--device cuda --peers
dataloader --inputs sentences`.
"""

import argparse
import csv
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import pyarrow as pa
from joblib.externals import loky
from more_itertools import chunked
from speed_inputs import KINDS, Rows, inputs, samples_of

CLIPS = {"whisper": 1500, "ecapa": 320, "xls-r": 24}
# Importing isophone tunes these for its own process. The peers get their libraries' defaults.
UNTUNED = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "1024",
    "LRU_CACHE_CAPACITY": "1024",
    "THP_MEM_ALLOC_ENABLE": "0",
}
PEERS = ["ctranslate2", "stock", "dataloader"]


@dataclass(frozen=True)
class Job:
    family: str
    encoder: str  # a hub id or a folder
    warm_up: Rows
    rows: Rows
    folder: Path
    device: str


@dataclass
class Result:
    contender: str
    start_up_s: float  # imports, loading and one clip
    wall_s: float
    vectors: dict[str, np.ndarray] = field(default_factory=dict)  # by name, in order of clip id
    peak_gb: float = field(default_factory=lambda: peak_memory() / 1e9)


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def in_fresh_process(work: Callable[..., Any], *arguments: Any, **settings: str) -> Any:
    env = {
        "OMP_NUM_THREADS": str(loky.cpu_count()),
        "ISOPHONE_FLOAT32": "0",
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        **settings,
    }
    with loky.ProcessPoolExecutor(1, env=env) as process:
        return process.submit(work, *arguments).result()


def run_isophone(job: Job, precision: str) -> Result:
    """With every check and measure. The model stays loaded from the ingest that warms it up."""
    start = time.perf_counter()
    from isophone.ingest.encoders import embedder
    from isophone.ingest.encoders.catalogue import locate

    encoder = embedder._load(locate(job.encoder), job.device, None)
    with (
        mock.patch.object(embedder, "_load", lambda *_: encoder),
        mock.patch.object(encoder, "close"),
    ):
        ingest(job, job.folder / "warm-up.duckdb", job.warm_up)
        start_up_s = time.perf_counter() - start
        wall_s, _ = timed(ingest, job, db := job.folder / "timed.duckdb", job.rows)
    with duckdb.connect(db, read_only=True) as con:
        stored = con.sql(
            "select vector_name, list(vector order by clip_id) from raw.embeddings "
            "semi join raw.clips using (clip_id) group by all"
        ).fetchall()
    if len(stored[0][1]) != len(planned_clips(job)):
        raise RuntimeError("isophone did not embed every clip")
    vectors = {name: np.array(rows) for name, rows in stored}
    return Result(f"isophone, {precision}", start_up_s, wall_s, vectors)


def ingest(job: Job, db: Path, rows: Rows) -> None:
    from isophone import Warehouse

    db.unlink(missing_ok=True)
    with db.with_suffix(".csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    Warehouse(db).ingest(db.with_suffix(".csv"), encoder=job.encoder, device=job.device)


def planned_clips(job: Job) -> list[Any]:
    from isophone.ingest.spans import Clip, Span

    with duckdb.connect(job.folder / "timed.duckdb", read_only=True) as con:
        paths = dict(con.sql("select source_id, path from raw.files").fetchall())
        clips = con.sql("select clip_id, spans from raw.clips order by all").fetchall()
    return [
        Clip(clip_id, tuple(Span(paths[span.pop("source_id")], **span) for span in spans))
        for clip_id, spans in clips
    ]


def decode(clips: list[Any]) -> list[Any]:
    """The peers get isophone's audio, so that only the encoders differ."""
    from isophone.ingest.audio.waves import load_clips

    return load_clips(clips)


def store(job: Job, outputs: Iterable[np.ndarray]) -> None:
    table = pa.table({"output": [np.atleast_1d(row) for row in outputs]})
    with duckdb.connect(job.folder / "peer.duckdb") as con:
        con.register("outputs", table)
        con.sql("create or replace table stored as from outputs")


def run_stock(job: Job) -> Result:
    """At its best batch size, with the clips sorted by length to spare it padding."""
    start = time.perf_counter()
    from stock_encoders import StockEcapa, StockWhisper, StockXlsR

    if job.family == "whisper":
        stock: Any = StockWhisper(hub_id(job), job.device)
    else:
        stock = {"ecapa": StockEcapa, "xls-r": StockXlsR}[job.family](Path(job.encoder), job.device)

    def embed(clips: list[Any], size: int) -> None:
        batches = map(stock.batch, chunked(sorted(decode(clips), key=len), size))
        store(
            job, (row.cpu().numpy() for outputs in batches for row in next(iter(outputs.values())))
        )

    clips = planned_clips(job)
    embed(clips[:1], 1)
    start_up_s = time.perf_counter() - start
    tries = (
        Result(f"stock, float32, batch {size}", start_up_s, timed(embed, clips, size)[0])
        for size in stock.batch_sizes
    )
    return min(tries, key=lambda result: result.wall_s)


def run_dataloader(job: Job) -> Result:
    """The usual way to feed Whisper on a GPU: workers decode, and transformers runs in float16."""
    start = time.perf_counter()
    import torch
    from stock_encoders import StockWhisper

    stock, files = StockWhisper(hub_id(job), job.device), [row["path"] for row in job.rows]
    stock.model.to(torch.float32 if job.device == "cpu" else torch.float16)

    def embed(files: list[str]) -> None:
        batches = torch.utils.data.DataLoader(
            files, 32, num_workers=max(loky.cpu_count() - 1, 1), collate_fn=bare_waves
        )
        store(job, (row for waves in batches for row in stock.batch(waves)["token"].cpu().numpy()))

    embed(files[:1])
    return Result("transformers, DataLoader", time.perf_counter() - start, timed(embed, files)[0])


def bare_waves(files: list[str]) -> list[np.ndarray]:
    return [samples_of(file, 16_000) for file in files]


def run_ctranslate2(job: Job, is_shortened: bool) -> Result:
    """Given trimmed features, with one worker on all cores or one on each, whichever is faster."""
    start = time.perf_counter()
    import ctranslate2
    from stock_encoders import RATE, StockFastWhisper, trimmed_features
    from transformers import AutoFeatureExtractor

    from isophone.ingest.encoders.pauses import with_short_pauses

    extractor, cores = AutoFeatureExtractor.from_pretrained(hub_id(job)), loky.cpu_count()
    imports_s, clips = time.perf_counter() - start, planned_clips(job)

    def attempt(workers: int, clips: list[Any]) -> Result:
        start = time.perf_counter()
        model = ctranslate2.models.Whisper(
            str(job.folder / "ctranslate2"),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=cores // workers,
        )

        def identify(clip: Any) -> np.ndarray:
            (wave,), silence = decode([clip]), RATE
            if is_shortened:
                wave, silence = with_short_pauses(wave), StockFastWhisper.SILENCE
            mels = np.ascontiguousarray(trimmed_features(extractor, wave, silence))
            (ranked,) = model.detect_language(ctranslate2.StorageView.from_array(mels))
            return np.array([probability for _, probability in ranked])

        with ThreadPoolExecutor(workers) as pool:
            store(job, pool.map(identify, clips[:1]))
            start_up_s = imports_s + time.perf_counter() - start
            wall_s, _ = timed(lambda: store(job, pool.map(identify, clips)))
        name = f"CTranslate2, int8, {workers} workers{', shortened audio' * is_shortened}"
        return Result(name, start_up_s, wall_s)

    return attempt(min({1, cores}, key=lambda n: attempt(n, clips[: 4 * cores]).wall_s), clips)


def hub_id(job: Job) -> str:
    from isophone.ingest.encoders.catalogue import locate

    return str(locate(job.encoder).hub_id)


def convert_for_ctranslate2(job: Job) -> None:
    from ctranslate2.converters import TransformersConverter

    if not (folder := job.folder / "ctranslate2").exists():
        TransformersConverter(hub_id(job)).convert(str(folder), quantization="int8")


def prepare(name: str, family: str, folder: Path, rows: Rows) -> str:
    """The checkpoint, on this machine before any clock starts."""
    import random_checkpoints

    from isophone.ingest.encoders import load_encoder

    if family == "whisper":
        return load_encoder(name, "cpu").info.name
    if family == "xls-r":
        return str(random_checkpoints.write_xls_r(folder / "random-xls-r"))
    speech = [samples_of(row["path"], 16_000)[:48_000] for row in rows[:: 1 + len(rows) // 32]]
    return str(random_checkpoints.write_ecapa(folder / "random-ecapa", speech=speech))


def fastest_precision(device: str) -> str:
    from isophone.ingest.encoders.hardware import choose_hardware

    return str(choose_hardware(device).dtype).removeprefix("torch.")


def rounds(job: Job, precisions: Iterable[str], count: int, peers: list[str]) -> list[Result]:
    """Each contender's median. They take turns, so that a busy minute slows them all."""
    contenders: list[Callable[[], Result]] = [
        partial(in_fresh_process, run_isophone, job, p, ISOPHONE_FLOAT32=str(int(p == "float32")))
        for p in precisions
    ]

    def peer(run: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        return lambda: in_fresh_process(run, *arguments, **UNTUNED)

    if "ctranslate2" in peers and job.family == "whisper":
        in_fresh_process(convert_for_ctranslate2, job)
        forms = (False, True) if job.encoder.endswith("-fast") else (False,)
        contenders += [peer(run_ctranslate2, job, is_shortened) for is_shortened in forms]
    runs = {"stock": run_stock, "dataloader": run_dataloader}
    contenders += [peer(run, job) for name, run in runs.items() if name in peers]
    results = zip(*([run() for run in contenders] for _ in range(count)), strict=True)
    return [sorted(runs, key=lambda result: result.wall_s)[count // 2] for runs in results]


def least_cosine(result: Result, exact: Result) -> float:
    from scipy.spatial.distance import cosine

    pairs = (zip(result.vectors[name], exact.vectors[name], strict=True) for name in exact.vectors)
    return 1 - max(cosine(*pair) for rows in pairs for pair in rows)


def compare(title: str, job: Job, precisions: list[str], count: int, peers: list[str]) -> None:
    results = rounds(job, precisions, count, peers)
    ours, others = results[: len(precisions)], results[len(precisions) :]
    with duckdb.connect(job.folder / "timed.duckdb", read_only=True) as con:
        ((n_clips, audio_s),) = con.sql(
            "select count(*), sum(duration_s) from raw.clips"
        ).fetchall()
    print(f"\n{title}: {n_clips} clips, {audio_s:.0f} s of audio\n")
    print(
        "| Path | Audio s per s | Times each peer | Start-up s | Peak GB |\n|---|---|---|---|---|"
    )
    for result in results:
        ratios = ", ".join(f"{peer.wall_s / result.wall_s:.2f}" for peer in others)
        print(
            f"| {result.contender} | {audio_s / result.wall_s:.1f} | {ratios} "
            f"| {result.start_up_s:.1f} | {result.peak_gb:.2f} |",
            flush=True,
        )
    if len(ours) == 2:
        print(f"Least cosine to float32: {least_cosine(*ours):.5f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    names = [
        "whisper-small-fast",
        "whisper-tiny",
        "whisper-base",
        "whisper-small",
        "ecapa",
        "xls-r",
    ]
    parser.add_argument("--encoders", nargs="+", choices=names, default=names[:1])
    parser.add_argument("--inputs", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--clips", type=int, help=f"default: {CLIPS}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS[:1])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--float32", action="store_true", help="time it in float32 as well")
    given = parser.parse_args()
    fastest = in_fresh_process(fastest_precision, given.device)
    precisions = list(dict.fromkeys([fastest, *["float32"] * given.float32]))
    for name in given.encoders:
        family = "whisper" if name.startswith("whisper") else name
        with tempfile.TemporaryDirectory() as scratch:
            for kind in given.inputs:
                folder = Path(scratch)
                warm_up, rows = inputs(given.data, kind, given.clips or CLIPS[family], folder)
                encoder = in_fresh_process(prepare, name, family, folder, rows)
                job = Job(family, encoder, warm_up, rows, folder, given.device)
                compare(f"{name}, {kind}", job, precisions, given.rounds, given.peers)


if __name__ == "__main__":
    main()
