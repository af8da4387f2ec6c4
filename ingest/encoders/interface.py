"""What the rest of the product knows about an encoder. Importing this does not load torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from isophone.ingest.arrays import Floats


@dataclass(frozen=True)
class EncoderInfo:
    name: str
    fingerprint: str  # of weights and preprocessing; not of device, precision or libraries
    vector_names: tuple[str, ...]  # the first is the default
    dimensions: int  # of the default vector
    labels: tuple[str, ...] = ()  # the checkpoint's own language labels, in output order
    checkpoint: str | None = None  # a hub name, never a local path
    licence: str | None = None
    citation: str | None = None
    class_vectors: Floats | None = None  # labels x dimensions, where the checkpoint has them


@dataclass(frozen=True)
class Embedded:
    vectors: dict[str, Floats]  # by name, clips x width
    probabilities: Floats  # clips x labels


class Encoder(Protocol):
    info: EncoderInfo

    def embed(self, waves: Sequence[Floats]) -> Embedded:
        """Embed any number of 16 kHz mono clips of 0.1 to 30 s. Rows keep the order given."""
        ...
