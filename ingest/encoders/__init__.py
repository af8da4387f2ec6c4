"""Speech encoders, by name, hub id or local folder. Importing this does not load torch."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.encoders.catalogue import CATALOGUE, DEFAULT_ENCODER, encoder_name, locate

if TYPE_CHECKING:
    from isophone.ingest.encoders.embedder import Embedder
    from isophone.ingest.encoders.interface import Encoder

__all__ = ["CATALOGUE", "DEFAULT_ENCODER", "encoder_name", "load_encoder", "open_embedder"]

# oneDNN compiles a kernel for each shape of matrix, and every batch has a new shape. By default it,
# and PyTorch again in each thread, would keep the last 1,024, at over half a megabyte each. They
# read these limits on first use.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
# Each batch's memory is given back to Linux and then asked for again, which takes up to a tenth of
# the run in pages of 4 kB. So use huge pages, where they exist: elsewhere PyTorch would warn.
if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def load_encoder(spec: str, device: str = "auto") -> "Encoder":
    """Load an encoder onto `auto`, `cpu`, `cuda`, `cuda:N` or `mps`."""
    source = locate(spec)

    from isophone.ingest.encoders.hardware import choose_hardware
    from isophone.ingest.encoders.networks.loading import load

    return load(source, choose_hardware(device))


@contextmanager
def open_embedder(
    spec: str, device: str = "auto", scheduler: str | None = None
) -> Iterator["Embedder"]:
    """Embed here, or through Dask given a scheduler or several devices (`cuda:0,cuda:1`)."""
    from isophone.ingest.encoders.embedder import LocalEmbedder

    source = locate(spec)
    if "-NC" in (source.licence or ""):
        notify(f"The weights of {source.name} are for non-commercial use only ({source.licence}).")
    devices = [name.strip() for name in device.split(",")]
    if scheduler is None and len(devices) == 1:
        with closing(LocalEmbedder(source, device)) as local:
            yield local
        return
    if find_spec("distributed") is None:
        raise IsophoneError(
            "A scheduler or several devices need Dask. Install it with: pip install distributed"
        )

    from isophone.ingest.encoders.cluster import open_cluster_embedder

    with open_cluster_embedder(source, devices, scheduler) as remote:
        yield remote
