"""The built-in atlas as reference clips, and the rule for using it beside the user's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from isophone.analytics.arrays import Floats
from isophone.ingest.atlases.built_in import atlas_encoders, atlas_file, atlas_named, moves_of
from isophone.ingest.atlases.file import Atlas, citation_of, licence_of, read_header
from isophone.warehouse.study.clips import Clips, Texts, texts
from isophone.warehouse.tables import Row, from_rows

BOTH = "both"  # the name for an encoder's two vectors, end to end


@dataclass(frozen=True)
class BuiltInAtlas:
    """One encoder's atlas, and what was learnt with it, for one choice of vector."""

    encoder: str
    vector: str

    @property
    def file(self) -> Atlas:
        return atlas_named(self.encoder)

    @cached_property
    def clips(self) -> Clips:
        return atlas_clips(self.file, self._chosen(self.file.vectors))

    @cached_property
    def corpora(self) -> dict[str, str]:
        """The corpus of each clip, by its id."""
        return dict(zip(*(texts(self.file.clips[n]) for n in ("clip_id", "corpus")), strict=True))

    def corpora_of(self, clips: Clips) -> Texts:
        """For clips that are all the atlas's."""
        return np.array([self.corpora[clip] for clip in clips.ids], object)

    @cached_property
    def nuisance(self) -> Floats:
        """Rows whose outer products sum to the second moment of what poor recorders do."""
        moves = self._chosen(moves_of(self.encoder).microphone)
        return moves / np.sqrt(len(moves))

    @cached_property
    def word_nuisance(self) -> Floats:
        """The same for saying words one by one."""
        moves = self._chosen(moves_of(self.encoder).words)
        shift = moves.mean(axis=0, keepdims=True)
        return np.vstack([both_ways(shift), (moves - shift) / np.sqrt(len(moves))])

    def nuisance_among(self, clips: Clips) -> Floats:
        """A language that is a word list would draw every slow speaker, unless that is ignored."""
        return np.vstack([self.nuisance, *[self.word_nuisance] * int(clips.are_word_lists.any())])

    def _chosen(self, matrices: Mapping[str, Floats]) -> Floats:
        return np.hstack(list(matrices.values())) if self.vector == BOTH else matrices[self.vector]


def both_ways(directions: Floats) -> Floats:
    """`fit_space` takes the mean of its nuisance for the mean fault, which these must not move."""
    return np.vstack([directions, -directions])


def vector_choices(names: Collection[str]) -> list[str]:
    return [*names, *([BOTH] if len(names) == 2 else [])]


def atlases_table() -> pa.Table:
    """Every build and placement asks for this, so no atlas's vectors are read."""

    def row(name: str) -> Row:
        info, credits = read_header(file := atlas_file(name))
        table = pq.ParquetFile(file)
        stored = [vector for vector in info.vector_names if vector in table.schema_arrow.names]
        return {
            "atlas": name,
            "fingerprint": info.fingerprint,
            "vector_choices": vector_choices(stored),
            "languages": sorted(table.read(["language"])["language"].unique().to_pylist()),
            "licence": licence_of(credits),
            "citation": citation_of(credits),
        }

    return from_rows(
        "atlas varchar, fingerprint varchar, vector_choices varchar[], languages varchar[], "
        "licence varchar, citation varchar",
        map(row, atlas_encoders()),
    )


def atlas_of(encoder: Row, vector: str) -> BuiltInAtlas | None:
    """For a row of `int_encoders`. There is none for a vector that the atlas lacks."""
    if encoder["atlas"] and vector in vector_choices(atlas_named(encoder["atlas"]).vectors):
        return BuiltInAtlas(encoder["atlas"], vector)
    return None


def atlas_clips(atlas: Atlas, vectors: Floats) -> Clips:
    ids, languages, speakers = (texts(atlas.clips[n]) for n in ("clip_id", "language", "speaker"))
    is_joined = texts(atlas.clips["preparation"]) == "joined"
    clips = Clips(
        ids, languages, speakers, vectors, atlas.clips["duration_s"].to_numpy(), is_joined
    )
    return clips[np.lexsort((clips.ids, clips.languages))]


def atlas_additions(atlas: Clips, own: Clips, studied: Sequence[str] = ()) -> Clips:
    """The atlas's clips that may join the user's.

    A recording that both have counts once, under the user's label. A language that is `studied`
    rests on the user's clips alone, since the distances reported for it must be theirs.
    """
    return atlas[~np.isin(atlas.languages, studied)].without(set(own.ids))
