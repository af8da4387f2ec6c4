"""Corpus readers: every layout becomes a stream of `Recording`s."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isophone.ingest.corpora.containers import unpack
    from isophone.ingest.corpora.recognition import read_corpus

__all__ = ["read_corpus", "unpack"]

_MODULES = {"read_corpus": "recognition", "unpack": "containers"}


def __getattr__(name: str) -> Any:
    """The readers load Arrow, so they are imported only when one is wanted."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
