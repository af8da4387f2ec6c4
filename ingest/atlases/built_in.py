"""The atlases that come with isophone, and what was learnt from their audio for each encoder.

scripts/atlas/build_atlas.py makes these files.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from isophone.base.errors import IsophoneError
from isophone.ingest.arrays import Floats
from isophone.ingest.atlases.file import Atlas, read_atlas, read_header
from isophone.ingest.encoders.interface import EncoderInfo

FOLDER = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Moves:
    """How a vector changes with the recording. Each field has a matrix for each vector's name."""

    microphone: dict[str, Floats]  # a row for each clip that was recorded again, badly
    words: dict[str, Floats]  # a row for each language in order, when it is cut into words


def atlas_file(encoder: str) -> Path:
    return FOLDER / f"{encoder}.parquet"


@cache
def atlas_encoders() -> dict[str, EncoderInfo]:
    return {file.stem: read_header(file)[0] for file in sorted(FOLDER.glob("*.parquet"))}


@cache
def atlas_named(encoder: str) -> Atlas:
    if encoder not in atlas_encoders():
        raise IsophoneError(
            f"There is no built-in atlas for {encoder}. Give --encoder "
            f"{' or '.join(atlas_encoders())}, or name an atlas file."
        )
    return read_atlas(atlas_file(encoder))


@cache
def moves_of(encoder: str) -> Moves:
    with np.load(FOLDER / f"{encoder}-moves.npz") as stored:
        microphone, words = (
            {name: stored[f"{kind} {name}"].astype(float) for name in atlas_named(encoder).vectors}
            for kind in ("microphone", "words")
        )
    return Moves(microphone, words)


def write_moves(encoder: str, moves: Moves) -> None:
    matrices = {
        f"{kind} {name}": matrix.astype(np.float16)
        for kind, by_name in vars(moves).items()
        for name, matrix in by_name.items()
    }
    np.savez_compressed(FOLDER / f"{encoder}-moves.npz", allow_pickle=False, **matrices)


def limits_of(encoder: str) -> dict[str, dict[str, float]]:
    """The limits of the verdicts, for each vector that a placement may use."""
    return json.loads((FOLDER / f"{encoder}-limits.json").read_text(encoding="utf-8"))


def write_limits(encoder: str, limits: Mapping[str, Mapping[str, float]]) -> None:
    text = json.dumps(limits, indent=2) + "\n"
    (FOLDER / f"{encoder}-limits.json").write_text(text, encoding="utf-8")
