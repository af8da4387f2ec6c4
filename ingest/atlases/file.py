"""The atlas file: a Parquet table of clips, with the encoder and the credits in its metadata.

It holds only numbers and text, so reading one runs no code. docs/reference/atlases.md describes it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.ingest.arrays import Floats
from isophone.ingest.encoders.interface import EncoderInfo

KEY = b"isophone atlas"
FREE_BYTES, MOST_EXPANSION = 2**24, 10
LONGEST_TEXT = 1000
SPAN = pa.struct(
    {
        "source_id": pa.string(),
        "start_s": pa.float64(),
        "end_s": pa.float64(),
        "channel": pa.int32(),
    }
)
ACOUSTICS = ("noise_dbfs", "snr_db", "bandwidth_hz", "clipped_percent", "loudness_lufs")
PROSODY = (
    "pitch_range_semitones",
    "pitch_movement_semitones_per_s",
    "syllables_per_s",
    "voiced_percent",
    "pause_percent",
    "rhythm_modulation_hz",
    "rhythm_contrast_db",
)
REQUIRED = {
    **dict.fromkeys(("clip_id", "language", "corpus", "preparation"), pa.string()),
    "spans": pa.list_(SPAN),
}
CLIP_COLUMNS = pa.schema(
    {
        **REQUIRED,
        "speaker": pa.string(),
        **dict.fromkeys(("duration_s", *ACOUSTICS, *PROSODY), pa.float64()),
    }
)


class Credit(BaseModel):
    corpus: str
    licence: str | None = None
    citation: str | None = None


class _Encoder(BaseModel):
    """The fields of `EncoderInfo`, as JSON can hold them."""

    name: str = Field(min_length=1)
    fingerprint: str = Field(min_length=1)
    vector_names: tuple[str, ...] = Field(min_length=1)
    dimensions: int
    labels: tuple[str, ...]
    checkpoint: str | None
    licence: str | None
    citation: str | None
    class_vectors: list[list[float]] | None


class _Header(BaseModel):
    version: Literal[1]
    encoder: _Encoder
    credits: list[Credit]


@dataclass(frozen=True)
class Atlas:
    info: EncoderInfo
    credits: list[Credit]
    clips: pa.Table  # with CLIP_COLUMNS
    vectors: Mapping[str, Floats]  # by name: the encoder's first, and any others that it has
    probabilities: Floats

    def only(self, rows: np.ndarray) -> "Atlas":
        """With the clips for which `rows` is true, and the credits of those."""
        clips = self.clips.filter(rows)
        corpora = set(clips["corpus"].to_pylist())
        credits = [credit for credit in self.credits if credit.corpus in corpora]
        vectors = {name: matrix[rows] for name, matrix in self.vectors.items()}
        return Atlas(self.info, credits, clips, vectors, self.probabilities[rows])


def licence_of(credits: list[Credit]) -> str | None:
    licences = dict.fromkeys(credit.licence or "not stated" for credit in credits)
    return " and ".join(licences) if any(credit.licence for credit in credits) else None


def citation_of(credits: list[Credit]) -> str:
    works = ((credit.citation or f"The corpus {credit.corpus}").rstrip(".") for credit in credits)
    return f"Computed by isophone from these recordings. {'. '.join(dict.fromkeys(works))}."


def write_atlas(atlas: Atlas, path: Path, precision: type[np.floating] = np.float32) -> None:
    table = atlas.clips.select(CLIP_COLUMNS.names).cast(CLIP_COLUMNS)
    for name, matrix in {**atlas.vectors, "probabilities": atlas.probabilities}.items():
        if matrix.size:
            numbers = pa.array(matrix.astype(precision).ravel())
            table = table.append_column(
                name, pa.FixedSizeListArray.from_arrays(numbers, matrix.shape[1])
            )
    classes = atlas.info.class_vectors
    encoder = vars(atlas.info) | {"class_vectors": None if classes is None else classes.tolist()}
    header = _Header(version=1, encoder=_Encoder(**encoder), credits=atlas.credits)
    table = table.replace_schema_metadata({KEY: header.model_dump_json()})
    with replacing(path) as draft:
        pq.write_table(
            table, draft, compression="zstd", use_dictionary=False, write_page_checksum=True
        )


def read_header(path: Path) -> tuple[EncoderInfo, list[Credit]]:
    header = _Header.model_validate_json((pq.read_schema(path).metadata or {})[KEY])
    info = EncoderInfo(**header.encoder.model_dump())
    if header.encoder.class_vectors:
        classes = np.array(header.encoder.class_vectors, np.float32)
        info = replace(info, class_vectors=classes.reshape(len(info.labels), info.dimensions))
    return info, header.credits


def read_atlas(path: Path) -> Atlas:
    if not path.is_file():
        raise IsophoneError(f"There is no atlas file at {path}. Check the path.")
    try:
        return _read(path)
    except (pa.ArrowException, OSError, KeyError, ValueError) as error:
        raise IsophoneError(
            f"{path} cannot be read as an atlas: it is another kind of file, is damaged, or comes "
            "from a newer isophone. Fetch it again or upgrade isophone. `isophone export atlas` "
            "writes atlases, and `isophone ingest embeddings` reads other tables of vectors."
        ) from error


def _read(path: Path) -> Atlas:
    info, credits = read_header(path)
    first, *others = info.vector_names
    table = _bounded_table(path, [*CLIP_COLUMNS.names, *info.vector_names, "probabilities"])
    clips = table.select(CLIP_COLUMNS.names).cast(CLIP_COLUMNS)
    if not len(clips) or any(clips[name].null_count for name in REQUIRED):
        raise ValueError("a clip or a label is missing")
    vectors = {first: _matrix(table[first], info.dimensions)}
    vectors |= {name: _matrix(table[name]) for name in others if name in table.column_names}
    probabilities = np.empty((len(clips), 0), np.float32)
    if info.labels:
        probabilities = _matrix(table["probabilities"], len(info.labels))
    atlas = Atlas(info, credits, clips, vectors, probabilities)
    for fault, is_faulty in _faults(atlas).items():
        if np.any(is_faulty):
            raise _unsound(path, fault)
    return atlas


def _bounded_table(path: Path, columns: list[str]) -> pa.Table:
    """Vectors hardly pack, so a file that would unpack to far more than its size is no atlas."""
    about = pq.read_metadata(path)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    size = sum(max(4 * chunk.num_values, chunk.total_uncompressed_size) for chunk in chunks)
    if size > max(FREE_BYTES, MOST_EXPANSION * path.stat().st_size):
        raise _unsound(path, f"it unpacks to over {MOST_EXPANSION} times its size")
    # As dictionaries, so that a long text on every row is met once.
    file = pq.ParquetFile(path, read_dictionary=texts, page_checksum_verification=True)
    table = file.read(columns)
    spans = pa.table({"span": pc.list_flatten(table["spans"])}).flatten()
    for column in (*table.columns, *spans.columns):
        words = (part.dictionary for part in column.chunks if pa.types.is_dictionary(part.type))
        if any((pc.max(pc.binary_length(own)).as_py() or 0) > LONGEST_TEXT for own in words):
            raise _unsound(path, f"it has a label of over {LONGEST_TEXT} bytes")
    return table


def _faults(atlas: Atlas) -> dict[str, Any]:
    """What no export writes, each with the clips or spans that have it."""
    clips, spans = atlas.clips, pc.list_flatten(atlas.clips["spans"])
    start, end = (pc.struct_field(spans, name) for name in ("start_s", "end_s"))
    start, end = start.fill_null(0).to_numpy(), end.fill_null(np.inf).to_numpy()
    seconds = clips["duration_s"].drop_null().to_numpy()
    measures = np.concatenate([clips[name].drop_null() for name in (*ACOUSTICS, *PROSODY)])
    labels = {name: clips[name] for name in ("clip_id", "language", "corpus")}
    labels["source_id"] = pc.struct_field(spans, "source_id").fill_null("")
    return {
        "several rows have the same clip_id": len(clips["clip_id"].unique()) < len(clips),
        **{
            f"a {name} is empty": pc.equal(pc.utf8_trim_whitespace(texts), "")
            for name, texts in labels.items()
        },
        "a clip has no spans": pc.equal(pc.list_value_length(clips["spans"]), 0),
        "a span has impossible times": ~((start >= 0) & (start < end)),
        "a duration is negative, zero or not a number": ~(np.isfinite(seconds) & (seconds > 0)),
        "an acoustic measure is not a number": ~np.isfinite(measures),
        "a vector is all zeros": [~matrix.any(axis=1) for matrix in atlas.vectors.values()],
    }


def _unsound(path: Path, fault: str) -> IsophoneError:
    return IsophoneError(
        f"{path} is not a sound atlas, since {fault}. Nothing was stored. Ask its maker for a file "
        "as `isophone export atlas` wrote it."
    )


def _matrix(column: pa.ChunkedArray, width: int = -1) -> Floats:
    if not pa.types.is_fixed_size_list(column.type) or column.null_count:
        raise ValueError("a vector is missing, or its width varies")
    numbers = column.combine_chunks().flatten().to_numpy().astype(np.float32)
    if not np.isfinite(numbers).all():
        raise ValueError("a vector is not finite")
    return numbers.reshape(len(column), width)
