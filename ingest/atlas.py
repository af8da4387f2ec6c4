"""The reference languages that ship with the package: vectors and probabilities, no audio."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from isophone.base.errors import IsophoneError
from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.spans import content_id

FOLDER = Path(__file__).parent / "data" / "atlas"
CORPUS = "atlas"
LICENCE = "CC0-1.0"
CITATION = (
    "Computed by isophone from Common Voice 6.1, by Mozilla and the Common Voice contributors. "
    "Ardila et al. 2020. Common Voice: A massively-multilingual speech corpus. LREC 2020."
)


@dataclass(frozen=True)
class Atlas:
    info: EncoderInfo
    source_ids: list[str]
    languages: list[str]
    speakers: list[str]
    durations_s: Floats
    vectors: Floats  # the encoder's default vector
    probabilities: Floats
    word_vectors: Floats  # each language's mean once its speech is cut into words, by key

    @property
    def clip_ids(self) -> list[str]:
        return [content_id([(source, None, None, None)]) for source in self.source_ids]


def atlas_encoders() -> dict[str, EncoderInfo]:
    return {file.stem: _read_info(file) for file in sorted(FOLDER.glob("*.json"))}


@cache
def find_atlas(fingerprint: str) -> Atlas | None:
    for name, info in atlas_encoders().items():
        if info.fingerprint == fingerprint:
            with np.load(FOLDER / f"{name}.npz") as stored:
                labels = [stored[key].tolist() for key in ("source_ids", "languages", "speakers")]
                numbers = ("durations_s", "vectors", "probabilities", "word_vectors")
                return Atlas(info, *labels, *(stored[key].astype(np.float32) for key in numbers))
    return None


def atlas_named(encoder: str) -> Atlas:
    encoders = atlas_encoders()
    if encoder in encoders and (atlas := find_atlas(encoders[encoder].fingerprint)):
        return atlas
    raise IsophoneError(f"There is no atlas for {encoder}. Choose {' or '.join(encoders)}.")


def write_atlas(atlas: Atlas) -> None:
    """Half precision halves the size and moves no distance in its third decimal."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    about = json.dumps(asdict(atlas.info), indent=1)
    (FOLDER / f"{atlas.info.name}.json").write_text(about + "\n", encoding="utf-8")
    np.savez_compressed(
        FOLDER / f"{atlas.info.name}.npz",
        source_ids=atlas.source_ids,
        languages=atlas.languages,
        speakers=atlas.speakers,
        durations_s=atlas.durations_s,
        vectors=atlas.vectors.astype(np.float16),
        probabilities=atlas.probabilities.astype(np.float16),
        word_vectors=atlas.word_vectors.astype(np.float16),
    )


def _read_info(file: Path) -> EncoderInfo:
    about = json.loads(file.read_text(encoding="utf-8"))
    return EncoderInfo(**about | {key: tuple(about[key]) for key in ("vector_names", "labels")})
