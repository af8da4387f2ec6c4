"""Parity and throughput of the encoders on a GPU, against their stock libraries on the same one.

    python benchmarks/encoders/gpu_check.py [--device cuda:0] [--encoders whisper-small ecapa]

It runs from a checkout with only torch, transformers and speechbrain installed. Weights are random
and the audio is synthetic, so it needs no network. It exits with 1 if any vector is off.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import random_checkpoints as random
import stock_encoders as stock
import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers.utils import logging

WHISPER_SMALL: dict[str, Any] = {"d_model": 768} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 12, "attention_heads": 12, "ffn_dim": 3072}.items()
}
ENCODERS: dict[str, tuple[Callable[[Path], Path], Callable[[Path, str], stock.Stock]]] = {
    "whisper-small": (partial(random.write_whisper, **WHISPER_SMALL), stock.StockWhisper),
    "ecapa": (random.write_ecapa, stock.StockEcapa),
    "xls-r": (random.write_xls_r, stock.StockXlsR),
    "mms-lid": (random.write_classifier, stock.StockClassifier),
}
LEAST_COSINE = 0.999
# Random transformers give all clips similar vectors, so a cosine alone would let mistakes through.
GREATEST_FLOAT32_ERROR = 1e-3


def use_checkout() -> None:
    """Make `isophone.ingest` importable without installing isophone or its other dependencies."""
    package = ModuleType("isophone")
    checkout = Path(__file__).resolve().parents[2]
    package.__path__ = [str(checkout), str(checkout / "isophone")]
    sys.modules["isophone"] = package


def rate(embed: Callable[[list[np.ndarray]], Any], clips: list[np.ndarray], warm_up: int) -> float:
    """Seconds of audio a second, from arrays in host memory to results in host memory."""
    embed(clips[-warm_up:])
    start = time.perf_counter()
    embed(clips)
    return sum(map(len, clips)) / stock.RATE / (time.perf_counter() - start)


def stock_rate(model: stock.Stock, clips: list[np.ndarray], sizes: list[int]) -> tuple[float, int]:
    """The best rate, in float16 on a GPU, and the batch size that gave it."""
    kind = torch.device(model.device).type

    @torch.autocast(kind, torch.float16, enabled=kind != "cpu")
    def embed(waves: list[np.ndarray], size: int) -> None:
        for start in range(0, len(waves), size):
            for rows in model.batch(waves[start : start + size]).values():
                rows.cpu()

    rates = []
    for size in sorted(sizes):
        try:
            rates.append((rate(partial(embed, size=size), sorted(clips, key=len), size), size))
        except torch.OutOfMemoryError:
            break
    return max(rates, default=(float("nan"), 0))


def ceiling(source: Any, hardware: Any, clips: list[np.ndarray]) -> float:
    """The rate if all of a mean clip's products ran as fast as one large product does."""
    from isophone.ingest.encoders.networks.loading import load

    clip = np.resize(clips[0], sum(map(len, clips)) // len(clips))
    encoder = load(source, hardware._replace(device=torch.device("meta")))
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        encoder.forward([clip])
    size = 1024 if hardware.device.type == "cpu" else 8192
    square, seconds = torch.randn(size, size).to(hardware.device, hardware.dtype), []
    for _ in range(10):
        start = time.perf_counter()
        (square @ square)[0, 0].item()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds) / counter.get_total_flops() * len(clip) / stock.RATE


def allow_tf32(allowed: bool) -> None:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = allowed


def check(
    name: str, folder: Path, hardware: Any, clips: list[np.ndarray], sizes: list[int]
) -> bool:
    from isophone.ingest.encoders.catalogue import locate
    from isophone.ingest.encoders.networks.loading import load

    write, stock_class = ENCODERS[name]
    source = locate(str(write(folder)))
    model = stock_class(folder, str(hardware.device))
    sample = clips[:32]
    allow_tf32(False)  # it rounds float32 products as coarsely as half precision does
    references = [model.reference(clip) for clip in sample]
    with closing(load(source, hardware.in_float32())) as encoder:
        exact = encoder.embed(sample).vectors
    allow_tf32(True)
    theirs, size = stock_rate(model, clips, sizes)
    del model, encoder
    with closing(load(source, hardware)) as encoder:
        fast = encoder.embed(sample).vectors
        ours = rate(encoder.embed, clips, max(sizes))

    expected = {key: np.stack([clip[key] for clip in references]) for key in exact}
    error = np.max(
        [abs(exact[key] - rows).max() / abs(rows).max() for key, rows in expected.items()]
    )
    cosine = np.min([stock.cosines(fast[key], rows) for key, rows in expected.items()])
    passed = bool(error <= GREATEST_FLOAT32_ERROR and cosine >= LEAST_COSINE)
    print(
        f"| {name} | {'ok' if passed else 'FAILED'} | {error:.1e} | {cosine:.5f} | {ours:.0f} "
        f"| {theirs:.0f} (batch {size}) | {ours / theirs:.1f} "
        f"| {ours / ceiling(source, hardware, clips):.0%} |",
        flush=True,
    )
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N, mps or cpu")
    parser.add_argument("--encoders", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    parser.add_argument("--clips", type=int, default=512)
    parser.add_argument("--seconds", type=float, default=5, help="length of a typical clip")
    parser.add_argument("--stock-batches", nargs="+", type=int, default=[1, 8, 32])
    arguments = parser.parse_args()
    logging.disable_progress_bar()
    use_checkout()
    from isophone.base.errors import IsophoneError
    from isophone.ingest.encoders.hardware import choose_hardware

    try:
        hardware = choose_hardware(arguments.device)
    except IsophoneError as error:
        sys.exit(str(error))
    device = hardware.device
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device
    print(f"{name}, {hardware.dtype}, torch {torch.__version__}, {arguments.clips} clips\n")
    print(
        "| Encoder | Parity | Float32 error | Least cosine | Audio s per s | Stock | Times stock "
        "| Share of ceiling |\n|---|---|---|---|---|---|---|---|"
    )
    clips, passed = random.synthetic_clips(arguments.clips, arguments.seconds), []
    for name in arguments.encoders:
        with tempfile.TemporaryDirectory() as folder:
            passed.append(check(name, Path(folder), hardware, clips, arguments.stock_batches))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
