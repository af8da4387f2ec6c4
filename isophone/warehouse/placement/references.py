"""One encoder's references, from the warehouse and the built-in atlas, and what each rests on."""

from collections.abc import Iterable

import numpy as np
from duckdb import DuckDBPyRelation as Relation

from isophone.ingest.atlases.built_in import limits_of
from isophone.warehouse.placement.nuisance import space_for_sentences, space_for_words
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.placement.verdict import Limits
from isophone.warehouse.study.atlas import atlas_additions, atlas_of
from isophone.warehouse.study.clips import Clips, read_clips
from isophone.warehouse.study.recording import average_acoustics
from isophone.warehouse.tables import Row, rows_of, where


class References:
    def __init__(self, encoder: Row, vectors: Relation) -> None:
        """From a row of `int_encoders`, and its rows of `int_placement_vectors`."""
        own = where(vectors, role="reference")
        self.clips = read_clips(own)
        self._facts = {row["clip_id"]: row for row in clip_facts(own)}
        self.audible = {clip for clip, row in self._facts.items() if row["has_audio"]}
        self._atlas = atlas_of(encoder, encoder["default_vector"])
        self._sources: dict[str, set[str]] = {}
        self.limits: Limits | None = None
        if self._atlas:
            self.clips += atlas_additions(self._atlas.clips, self.clips)
            self.limits = Limits(**limits_of(self._atlas.encoder)[self._atlas.vector])
            for row in self._atlas.file.clips.to_pylist():
                if self._facts.setdefault(row["clip_id"], row) is row:
                    self._sources[row["clip_id"]] = {span["source_id"] for span in row["spans"]}
        self._spaces: dict[tuple[frozenset[str], bool], ReferenceSpace] = {}

    def built_in_clips_of(self, source_ids: Iterable[str]) -> set[str]:
        """The built-in atlas's clips of these files, which SQL cannot see."""
        wanted = set(source_ids)
        return {clip for clip, sources in self._sources.items() if sources & wanted}

    def space(self, without: frozenset[str], for_words: bool) -> ReferenceSpace:
        """Sets share the space of all the references. Any other is kept only until the next."""
        others = self.clips.without(without)
        key = (without if len(others) < len(self.clips) else frozenset(), for_words)
        if key not in self._spaces:
            self._spaces = {old: space for old, space in self._spaces.items() if not old[0]}
            self._spaces[key] = self._fitted(others, for_words)
        return self._spaces[key]

    def _fitted(self, clips: Clips, for_words: bool) -> ReferenceSpace:
        if self._atlas is None:
            return ReferenceSpace(clips)
        if for_words:
            return space_for_words(clips, self._atlas)
        return space_for_sentences(clips, self._atlas)

    def described(self, space: ReferenceSpace) -> dict[str, Row]:
        """What each language rests on, and how it was recorded."""

        def description(clips: Clips) -> Row:
            facts = self._facts_of(clips)
            return {
                "neighbor_clips": len(clips),
                "neighbor_speakers": clips.n_speakers or None,
                "neighbor_duration_s": round(float(np.nansum(clips.seconds)), 1) or None,
                "neighbor_corpora": ", ".join(sorted({row["corpus"] for row in facts})),
                "acoustics": average_acoustics(facts),
            }

        return {name: description(space.used.of(name)) for name in space.names}

    def _facts_of(self, clips: Clips) -> list[Row]:
        return [self._facts[clip] for clip in clips.ids]


def clip_facts(vectors: Relation) -> list[Row]:
    return rows_of(vectors.filter("part = 0").select("* exclude (part, vector)"))
