"""Files to stored vectors: isophone against each encoder's stock library, on the same clips.

    python benchmarks/encoders/encoder_speed.py DATA [--encoders whisper-base ecapa] [--clips N]

Each contender runs in a fresh process on every core, warms up on a clip of its own, and is then
timed from the audio files to a closed DuckDB file. Whisper has its published weights; ECAPA and
XLS-R have random ones, which cost the same. The CTranslate2 peer needs `pip install ctranslate2`.
"""

import argparse
import csv
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import pyarrow as pa
from joblib.externals import loky
from more_itertools import chunked

CLIPS = {"whisper": 320, "ecapa": 320, "xls-r": 24}
# Importing isophone tunes these for its own process. The peers get their libraries' defaults.
UNTUNED = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "1024",
    "LRU_CACHE_CAPACITY": "1024",
    "THP_MEM_ALLOC_ENABLE": "0",
}
IN_INTEGERS = ["whisper-small"]
PEERS = ["stock", "ctranslate2"]
Rows = list[dict[str, str]]


@dataclass(frozen=True)
class Job:
    family: str
    encoder: str  # a hub id or a folder
    warm_up: Rows
    rows: Rows
    folder: Path


@dataclass
class Result:
    contender: str
    start_up_s: float  # imports, loading and one clip
    wall_s: float
    acoustics_s: float = 0.0  # the part of `wall_s` for measures that no peer takes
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
        "PYTHONPATH": str(Path(__file__).parent),
        **settings,
    }
    with loky.ProcessPoolExecutor(1, env=env) as process:
        return process.submit(work, *arguments).result()


def run_isophone(job: Job, precision: str) -> Result:
    db = job.folder / f"{precision}.duckdb"
    db.unlink(missing_ok=True)
    cold_s, (_, short_trial_s) = timed(time_ingest, job, db, "warm-up", job.warm_up)
    # Every ingest opens the warehouse, loads the model and tries its precision, whatever its size.
    # That is start-up. An ingest of a moment's audio shows how much of it the warehouse takes.
    moment = [job.warm_up[0] | {"start": "2.0", "end": "2.2"}]
    fixed_s, _ = time_ingest(job, db, "moment", moment)
    with clocked(import_module("isophone.ingest.pipeline"), "measure_acoustics") as acoustics:
        wall_s, trial_s = time_ingest(job, db, "timed", job.rows)
    start_up_s = cold_s - short_trial_s + trial_s
    result = Result(f"isophone, {precision}", start_up_s, wall_s - fixed_s, sum(acoustics))
    with duckdb.connect(db, read_only=True) as con:
        stored = con.sql(
            "select vector_name, list(vector order by clip_id) from raw.embeddings group by all"
        ).fetchall()
    result.vectors = {name: np.array(rows) for name, rows in stored}
    if len(stored[0][1]) != len(job.warm_up + moment + job.rows):
        raise RuntimeError("isophone did not embed one clip for each file")
    return result


def time_ingest(job: Job, db: Path, name: str, rows: Rows) -> tuple[float, float]:
    """Seconds without loading the model or trying its precision, and the seconds of that trial."""
    from isophone.ingest.encoders.embedder import LocalEmbedder
    from isophone.ingest.encoders.precision import PrecisionCheckedEncoder

    with (
        clocked(LocalEmbedder, "load") as loads,
        clocked(PrecisionCheckedEncoder, "_run_trial") as trials,
    ):
        seconds, _ = timed(ingest, job, db, name, rows)
    return seconds - sum(loads) - sum(trials), sum(trials)


@contextmanager
def clocked(owner: object, method: str) -> Iterator[list[float]]:
    """The seconds that each call of a method takes."""
    original, calls = getattr(owner, method), []

    def timed_call(*arguments: Any) -> Any:
        seconds, result = timed(original, *arguments)
        calls.append(seconds)
        return result

    with mock.patch.object(owner, method, timed_call):
        yield calls


def ingest(job: Job, db: Path, name: str, rows: Rows) -> None:
    from isophone.ingest.options import IngestOptions
    from isophone.ingest.pipeline import ingest_audio

    manifest = job.folder / f"{name}.csv"
    with manifest.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    ingest_audio(db, manifest, IngestOptions(encoder=job.encoder, device="cpu", join_words=False))


def decode(rows: Rows) -> list[Any]:
    """The peers get isophone's audio, so that only the encoders differ."""
    from isophone.ingest.audio.waves import load_clips
    from isophone.ingest.spans import Clip, Span

    return load_clips([Clip(row["path"], (Span(row["path"]),)) for row in rows])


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
        stock: Any = StockWhisper(job.encoder)
    else:
        stock = {"ecapa": StockEcapa, "xls-r": StockXlsR}[job.family](Path(job.encoder))

    def embed(rows: Rows, size: int) -> None:
        batches = map(stock.batch, chunked(sorted(decode(rows), key=len), size))
        store(job, (row.numpy() for outputs in batches for row in next(iter(outputs.values()))))

    embed(job.warm_up, 1)
    start_up_s = time.perf_counter() - start
    tries = (
        Result(f"stock, float32, batch {size}", start_up_s, timed(embed, job.rows, size)[0])
        for size in stock.batch_sizes
    )
    return min(tries, key=lambda result: result.wall_s)


def run_ctranslate2(job: Job) -> Result:
    """Given trimmed features, with one worker on all cores or one on each, whichever is faster."""
    start = time.perf_counter()
    import ctranslate2
    from stock_encoders import trimmed_features
    from transformers import AutoFeatureExtractor

    extractor, cores = AutoFeatureExtractor.from_pretrained(job.encoder), loky.cpu_count()
    imports_s = time.perf_counter() - start

    def attempt(workers: int) -> Result:
        start = time.perf_counter()
        model = ctranslate2.models.Whisper(
            str(job.folder / "ctranslate2"),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=cores // workers,
        )

        def identify(row: dict[str, str]) -> np.ndarray:
            mels = np.ascontiguousarray(trimmed_features(extractor, decode([row])[0]))
            (ranked,) = model.detect_language(ctranslate2.StorageView.from_array(mels))
            return np.array([probability for _, probability in ranked])

        with ThreadPoolExecutor(workers) as pool:
            store(job, pool.map(identify, job.warm_up))
            start_up_s = imports_s + time.perf_counter() - start
            wall_s, _ = timed(lambda: store(job, pool.map(identify, job.rows)))
        return Result(f"CTranslate2, int8, {workers} workers", start_up_s, wall_s)

    return min(map(attempt, {1, cores}), key=lambda result: result.wall_s)


def convert_for_ctranslate2(job: Job) -> None:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(job.encoder).convert(str(job.folder / "ctranslate2"), quantization="int8")


def count_flops(job: Job, clip_s: float) -> int:
    """In the matrix products and convolutions of isophone's own pass over one clip."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from isophone.ingest.encoders import load_encoder

    encoder: Any = load_encoder(job.encoder, "cpu")
    # PyTorch has no formulas for these two.
    formulas = {
        torch.ops.mkldnn._linear_pointwise: lambda rows, *_, out_shape: (
            2 * out_shape.numel() * rows[-1]
        ),
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: lambda query, *_, **__: (
            4 * query.numel() * query[2]
        ),
    }
    with torch.no_grad(), FlopCounterMode(display=False, custom_mapping=formulas) as counter:
        encoder.forward([torch.randn(round(clip_s * 16_000))])
    return counter.get_total_flops()


def ceilings() -> dict[str, float]:
    """FLOP/s by precision: one core's best on a large product, times the number of cores."""
    import torch

    from isophone.ingest.encoders.hardware import choose_hardware
    from isophone.ingest.encoders.networks import integers
    from isophone.ingest.encoders.networks.layers import Dense

    torch.set_num_threads(1)
    size, fastest = 1024, choose_hardware("cpu")

    def rate(square: torch.Tensor, *kernels: Callable[..., Any]) -> float:
        seconds = min(timed(kernel, square)[0] for kernel in kernels for _ in range(30))
        return 2 * size**3 / seconds * loky.cpu_count()

    rates, square = {}, torch.randn(size, size)
    if fastest.has_integers:
        weight, steps = integers._laid_out(square), torch.ones(size)
        kernel = partial(integers._product, weight=weight, steps=steps)
        rates["int8"] = rate(square.abs().to(torch.uint8), kernel)
    for dtype in dict.fromkeys((fastest.dtype, torch.float32)):
        own, name = square.to(dtype), str(dtype).removeprefix("torch.")
        rates[name] = rate(own, Dense(own, None, fastest._replace(dtype=dtype)), own.mm)
    return rates


def prepare(name: str, family: str, folder: Path, rows: Rows) -> str:
    """The checkpoint, on this machine before any clock starts."""
    import random_checkpoints

    from isophone.ingest.encoders import load_encoder

    if family == "whisper":
        return str(load_encoder(name, "cpu").info.checkpoint)
    if family == "xls-r":
        return str(random_checkpoints.write_xls_r(folder / "random-xls-r"))
    speech = [wave[:48_000] for wave in decode(rows[:: 1 + len(rows) // 32])]
    return str(random_checkpoints.write_ecapa(folder / "random-ecapa", speech=speech))


def choose_clips(data: Path, count: int) -> tuple[Rows, Rows]:
    """A clip to warm up on, and up to `count` others spread evenly over the languages."""
    corpus = data.resolve() / "speech" / "common_voice"
    with (corpus / "manifest.csv").open(newline="") as stream:
        first, *rest = ({**r, "path": str(corpus / r["path"])} for r in csv.DictReader(stream))
    return [first], [rest[n] for n in np.unique(np.linspace(0, len(rest) - 1, count).astype(int))]


def rounds(job: Job, precisions: Iterable[str], count: int, peers: list[str]) -> list[Result]:
    """Each quick contender's median. They take turns, so that a busy minute slows them all."""
    contenders = [
        partial(in_fresh_process, run_isophone, job, p, ISOPHONE_FLOAT32=str(int(p == "float32")))
        for p in precisions
    ]
    if "ctranslate2" in peers and job.family == "whisper":
        if find_spec("ctranslate2"):
            in_fresh_process(convert_for_ctranslate2, job)
            contenders.append(partial(in_fresh_process, run_ctranslate2, job, **UNTUNED))
        else:
            print("CTranslate2 is not installed, so it is left out.", file=sys.stderr)
    results = zip(*([run() for run in contenders] for _ in range(count)), strict=True)
    return [sorted(runs, key=lambda result: result.wall_s)[count // 2] for runs in results]


def least_cosine(result: Result, exact: Result) -> float:
    from scipy.spatial.distance import cosine

    pairs = (zip(result.vectors[name], exact.vectors[name], strict=True) for name in exact.vectors)
    return 1 - max(cosine(*pair) for rows in pairs for pair in rows)


def compare(name: str, job: Job, limits: dict[str, float], count: int, peers: list[str]) -> None:
    audio_s = sum(len(decode([row])[0]) for row in job.rows) / 16_000
    clip_s = audio_s / len(job.rows)
    flops = len(job.rows) * in_fresh_process(count_flops, job, clip_s, ISOPHONE_FLOAT32="1")
    limits = {kind: rate for kind, rate in limits.items() if kind != "int8" or name in IN_INTEGERS}
    quick = rounds(job, limits, count, peers)
    ours = dict(zip(limits, quick, strict=False))
    others = [in_fresh_process(run_stock, job, **UNTUNED)] if "stock" in peers else []
    others += quick[len(ours) :]

    def line(result: Result, share: str = "", cosine: str = "") -> str:
        ratio = f"{others[0].wall_s / result.wall_s:.2f}" if others else ""
        return (
            f"| {result.contender} | {audio_s / result.wall_s:.1f} | {ratio} | {share} | {cosine} "
            f"| {result.start_up_s:.1f} | {result.peak_gb:.2f} |"
        )

    print(f"\n{name}: {len(job.rows)} clips, {audio_s:.0f} s of audio\n")
    print(
        "| Path | Audio s per s | Times first peer | Share of ceiling | Least cosine to float32 "
        "| Start-up s | Peak GB |\n|---|---|---|---|---|---|---|"
    )
    for precision, result in ours.items():
        cosine = "" if precision == "float32" else f"{least_cosine(result, ours['float32']):.5f}"
        print(line(result, f"{flops / result.wall_s / limits[precision]:.0%}", cosine))
        same_work_s = result.wall_s - result.acoustics_s
        print(line(replace(result, contender="  without acoustic measures", wall_s=same_work_s)))
    print(*map(line, others), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    names = ["whisper-tiny", "whisper-base", "whisper-small", "ecapa", "xls-r"]
    parser.add_argument("--encoders", nargs="+", choices=names, default=names[1:])
    parser.add_argument("--clips", type=int, help=f"default: {CLIPS}")
    parser.add_argument("--rounds", type=int, default=3, help="for all but the stock library")
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS, default=PEERS, help="none, for parity alone"
    )
    arguments = parser.parse_args()
    limits = in_fresh_process(ceilings)
    rates = ", ".join(f"{rate / 1e9:.0f} GFLOP/s in {name}" for name, rate in limits.items())
    print(f"Matrix-product ceiling of {loky.cpu_count()} cores: {rates}")
    for name in arguments.encoders:
        family = "whisper" if name.startswith("whisper") else name
        with tempfile.TemporaryDirectory() as folder:
            warm_up, rows = choose_clips(arguments.data, arguments.clips or CLIPS[family])
            encoder = in_fresh_process(prepare, name, family, Path(folder), rows)
            job = Job(family, encoder, warm_up, rows, Path(folder))
            compare(name, job, limits, arguments.rounds, arguments.peers)


if __name__ == "__main__":
    main()
