"""The atlases that come with isophone, each one's space, and the numbers that were tuned on them.

scripts/atlas/build_atlas.py makes the atlases, and scripts/atlas/calibrate.py the rest.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from isophone.base.errors import IsophoneError
from isophone.ingest.atlases.file import Atlas, read_atlas, read_header
from isophone.ingest.encoders.interface import EncoderInfo

FOLDER = Path(__file__).parent / "data"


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


def space_file(encoder: str) -> Path:
    return FOLDER / f"{encoder}-space.npz"


def calibration_file() -> Path:
    return FOLDER / "calibration.json"


@cache
def calibration() -> dict[str, Any]:
    """What holds for every encoder under `method`, and under `spaces` each atlas's own numbers."""
    return json.loads(calibration_file().read_text(encoding="utf-8"))
