"""Placed sets in the space of their references, and how they compare with each other there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.word_lists import allowing_for_style
from isophone.warehouse.placement.ranking import N_REPLICATES
from isophone.warehouse.placement.reference_space import FEWEST_REFERENCES, SETTINGS, ReferenceSpace
from isophone.warehouse.placement.references import References
from isophone.warehouse.spaces.strays import Neighbors, neighbors_of_set
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row


@dataclass(frozen=True)
class PlacedSet:
    about: Row  # its row of `int_sets_to_place`
    references: References
    clips: Clips
    acoustics: Row | None
    shared_ids: frozenset[str]  # clips that hold its own audio, which cannot be its references
    neighbors: dict[str, Row]  # its rows of `int_placement_neighbors`

    @property
    def language(self) -> str:
        return self.about["language"]

    @property
    def is_word_list(self) -> bool:
        return bool(self.clips.are_word_lists[0])

    @property
    def space(self) -> ReferenceSpace:
        return self.references.space(self.shared_ids, self.is_word_list)

    @cached_property
    def has_references(self) -> bool:
        return len(self.space.names) >= FEWEST_REFERENCES

    @cached_property
    def clip_neighbors(self) -> Neighbors:
        if not self.has_references:
            return Neighbors.unknown(len(self.clips))
        return neighbors_of_set(self.clips, self.space.space, self.space.used)

    @cached_property
    def kept(self) -> Clips:
        """Its clips but the strays. Every distance of the set is theirs."""
        return self.clips[~self.clip_neighbors.is_stray]


def together(sets: Sequence[PlacedSet]) -> tuple[ReferenceSpace, CorrectedDistances] | None:
    """One space that suits all the sets, and their distances in it, after the references'."""
    shared = frozenset().union(*(one.shared_ids for one in sets))
    space = sets[0].references.space(shared, any(one.is_word_list for one in sets))
    if len(space.names) < FEWEST_REFERENCES:
        return None
    return space, space.estimate([one.kept for one in sets])


def set_distances(sets: Sequence[PlacedSet]) -> list[Row]:
    """Word lists need a space of their own, which only the pairs with one are measured in."""
    sentences = [one for one in sets if not one.is_word_list]
    groups = [sets] if len(sentences) == len(sets) else [sets, sentences]
    rows = {(row["language_a"], row["language_b"]): row for one in groups for row in _pairs(one)}
    return list(rows.values())


def _pairs(sets: Sequence[PlacedSet]) -> Iterator[Row]:
    if len(sets) < 2 or not (found := together(sets)):
        return
    space, estimate = found
    low, high = estimate.intervals(estimate.replicates(N_REPLICATES, SETTINGS.seed))
    are_lists = np.pad([one.is_word_list for one in sets], (len(space.names), 0))
    high = allowing_for_style(high, estimate.distances, are_lists)
    for (a, one), (b, other) in permutations(enumerate(sets, len(space.names)), 2):
        cell = min(a, b), max(a, b)
        yield {
            "language_a": one.language,
            "language_b": other.language,
            "distance": float(estimate.distances[cell]),
            "distance_low": float(low[cell]),
            "distance_high": float(high[cell]),
            "space_size": len(space.names),
        }
