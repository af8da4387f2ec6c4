"""Speech encoders, by name, hub id or local folder. Importing this does not load torch."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from isophone.ingest.encoders.catalogue import CATALOGUE, DEFAULT_ENCODER, encoder_name, locate

if TYPE_CHECKING:
    from isophone.ingest.encoders.interface import Encoder

__all__ = ["CATALOGUE", "DEFAULT_ENCODER", "encoder_name", "load_encoder"]

# Every pack has a new shape. oneDNN, and PyTorch again in each thread, would keep the kernels of
# the last 1,024 shapes, at over half a megabyte each. They read these limits on first use.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
# The allocator hands each pack's matrices back to Linux, and faulting them in again 4 kB at a time
# takes up to a tenth of the run. PyTorch warns if it is asked for huge pages and there are none.
if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def load_encoder(spec: str, device: str = "auto") -> "Encoder":
    """Load an encoder onto `auto`, `cpu`, `cuda`, `cuda:N` or `mps`."""
    source = locate(spec)

    from isophone.ingest.encoders.hardware import choose_hardware
    from isophone.ingest.encoders.loading import load

    return load(source, choose_hardware(device))
