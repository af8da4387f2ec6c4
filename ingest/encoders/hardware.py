"""Which device an encoder runs on, and in what precision."""

import os
import re
from typing import NamedTuple

import torch

from isophone.base.errors import IsophoneError

# Only CUDA's allocator raises a class of its own. The rest raise a RuntimeError with these words.
OUT_OF_MEMORY = re.compile(
    "out of memory"  # the CUDA driver, and Apple GPUs
    "|invalid buffer size"  # one tensor is more than an Apple GPU allows
    "|can't allocate memory|not enough memory"  # the CPU's allocator; the second is Windows's
    "|could not allocate memory|cannot allocate memory|bad.alloc"  # C++ and the operating system
    "|alloc(ation)?_failed",  # cuBLAS, cuFFT and cuDNN
    re.IGNORECASE,
)


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype  # of matrix products; features and statistics are always float32
    threads: int = 1

    def in_float32(self) -> "Hardware":
        return self._replace(dtype=torch.float32)


def choose_hardware(name: str, threads: int | None = None) -> Hardware:
    exact = Hardware(_find_device(name), torch.float32, threads or torch.get_num_threads())
    if os.environ.get("ISOPHONE_FLOAT32") == "1":
        return exact
    if exact.device.type != "cpu":
        return exact._replace(dtype=torch.float16)
    return exact._replace(dtype=torch.bfloat16) if _cpu_has("avx512_bf16") else exact


def _find_device(name: str) -> torch.device:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9]\d?))?", name):
        raise IsophoneError(f"'{name}' is not a device. Use auto, cpu, cuda, cuda:N or mps.")
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise IsophoneError(
            f"Device {name} is not available: PyTorch sees {count} CUDA devices. Use --device cpu."
        )
    if device.type == "mps" and not torch.backends.mps.is_available():
        raise IsophoneError("Device mps is not available to PyTorch here. Use --device cpu.")
    return device


def _cpu_has(instructions: str) -> bool:
    """In its hardware: emulated ones are slower than float32."""
    if not torch.backends.mkldnn.is_available():
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get(instructions))
    # Older versions of PyTorch have only private tests.
    return bool(getattr(torch.cpu, f"_is_{instructions}_supported", lambda: False)())


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return True
    return isinstance(error, RuntimeError) and bool(OUT_OF_MEMORY.search(str(error)))


def too_little_memory(hardware: Hardware, encoder: str) -> IsophoneError:
    return IsophoneError(
        f"Device {hardware.device} has too little free memory for {encoder}. "
        "Free some, or choose another --device or a smaller --encoder."
    )
