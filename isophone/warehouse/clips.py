"""Clips with their vectors in memory, in an order that depends on content alone."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from numpy.typing import NDArray

from isophone.analytics.arrays import Codes, Floats, Mask, group_means, rows_by_group
from isophone.analytics.spaces.noise import UNKNOWN
from isophone.analytics.spaces.selection import seeded_draws
from isophone.warehouse.tables import where
from isophone.warehouse.vectors import interleaved, picked, room_for

Texts = NDArray[np.object_]


@dataclass(frozen=True)
class Clips:
    """One encoder's clips, sorted by language and then by id."""

    ids: Texts
    languages: Texts
    speakers: Texts  # each clip's `person`, None where unknown
    vectors: Floats
    seconds: Floats  # NaN where unknown
    is_joined: Mask  # made of single words

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Mask | Codes) -> "Clips":
        places = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(int)
        if np.array_equal(places, np.arange(len(self))):
            return self
        labels = {name: getattr(self, name)[places] for name in _LABELS}
        return Clips(vectors=picked(self.vectors, places), **labels)

    def __add__(self, other: "Clips") -> "Clips":
        if not len(self):  # then its vectors have no width yet
            return other
        both = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _LABELS}
        order = np.lexsort((both["ids"], both["languages"]))
        labels = {name: values[order] for name, values in both.items()}
        return Clips(vectors=interleaved(self.vectors, other.vectors, order), **labels)

    @cached_property
    def names(self) -> list[str]:
        return sorted(set(self.languages))

    @cached_property
    def codes(self) -> Codes:
        """Each clip's index into `names`."""
        index = {name: code for code, name in enumerate(self.names)}
        return np.array([index[name] for name in self.languages], int)

    @cached_property
    def centroids(self) -> Floats:
        return group_means(self.vectors, self.codes)

    @cached_property
    def speaker_codes(self) -> Codes:
        """A number for each known speaker, the same in every language that they speak."""
        numbers: dict[str | None, int] = {None: UNKNOWN}
        return np.array([numbers.setdefault(one, len(numbers)) for one in self.speakers], int)

    @property
    def n_speakers(self) -> int:
        """Of those that are known."""
        return len(set(self.speakers) - {None})

    @cached_property
    def are_word_lists(self) -> Mask:
        """For each of `names`, whether its clips are mostly joined words."""
        return np.bincount(self.codes, self.is_joined) > np.bincount(self.codes) / 2

    def of(self, language: str) -> "Clips":
        return self[self.codes == self.names.index(language)]

    def by_language(self) -> Iterator["Clips"]:
        return (self[rows] for rows in rows_by_group(self.codes)[: len(self.names)])

    def without(self, ids: Container[str]) -> "Clips":
        return self[np.array([clip_id not in ids for clip_id in self.ids], bool)]

    def shuffled(self, seed: int, most: int | None = None) -> "Clips":
        """The first `most`, in a random order that no other clip affects, and so not sorted."""
        return self[np.argsort(seeded_draws(self.ids, seed))[:most]]

    def known_speakers(self) -> tuple["Clips", Codes]:
        """The clips whose speaker is known, and a number for each speaker.

        Speakers are numbered by their first clip, so that renaming them changes nothing.
        """
        known = self[np.array([speaker is not None for speaker in self.speakers], bool)]
        first: dict[tuple[str, str], int] = {}
        pairs = zip(known.languages, known.speakers, strict=True)
        return known, np.array([first.setdefault(pair, len(first)) for pair in pairs], int)


_LABELS = [field.name for field in fields(Clips) if field.name != "vectors"]


def clips_by_encoder(relation: Relation) -> Iterator[tuple[str, Clips]]:
    """From rows such as those of `int_study_vectors` or `int_used_points`."""
    for (encoder,) in sorted(relation.select("encoder").distinct().fetchall()):
        yield encoder, read_clips(where(relation, encoder=encoder))


def read_clips(relation: Relation) -> Clips:
    """Vectors are streamed into place, since sorting them in SQL would take a second copy."""
    if "coordinates" in relation.columns:
        relation = relation.select("* rename (speaker as person, coordinates as vector)")
    length = "duration_s" if "duration_s" in relation.columns else "null::double"
    joined = "preparation = 'joined'" if "preparation" in relation.columns else "false"
    if "part" not in relation.columns:
        relation = relation.select("*, 0 as part")
    labels = relation.select(f"clip_id, language, person, {length}, {joined}, part")
    rows = labels.order("language, clip_id").to_arrow_table()
    parts = rows["part"].to_numpy()
    *columns, lengths, joins, _ = rows.filter(parts == 0).columns
    ids, languages, speakers = map(texts, columns)
    vectors = _read_vectors(relation, ids, parts.max(initial=0) + 1)
    return Clips(ids, languages, speakers, vectors, lengths.to_numpy(), joins.to_numpy())


def _read_vectors(relation: Relation, ids: Texts, n_parts: int) -> Floats:
    row_of = {clip_id: row for row, clip_id in enumerate(ids)}
    parts: Floats = np.empty((0, 0), np.float32)
    for batch in relation.select("clip_id, part, vector").to_arrow_reader(10_000):
        block = matrix(batch["vector"])
        if not len(parts):
            parts = room_for(n_parts * len(ids), block)
        rows = np.array([row_of[clip_id] for clip_id in batch["clip_id"].to_pylist()])
        parts[n_parts * rows + batch["part"].to_numpy()] = block
    vectors = parts.reshape(len(ids), n_parts * parts.shape[1])
    # Two placed sets may hold one clip.
    return vectors if len(row_of) == len(ids) else vectors[[row_of[clip] for clip in ids]]


def texts(column: pa.ChunkedArray) -> Texts:
    return np.array(column.to_pylist(), object)


def matrix(column: pa.Array | pa.ChunkedArray) -> Floats:
    """A column of equally long lists, one row each."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    return column.flatten().to_numpy().reshape(len(column), -1)


def lists(vectors: Floats, is_null: Mask | None = None) -> pa.Array:
    """The reverse of `matrix`. `is_null` marks further rows, among these, that have no list."""
    is_null = np.zeros(len(vectors), bool) if is_null is None else is_null
    offsets = np.r_[0, np.cumsum(~is_null)] * vectors.shape[1]
    return pa.ListArray.from_arrays(offsets, vectors[:].ravel(), mask=pa.array(is_null))
