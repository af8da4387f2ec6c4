"""A classification of languages, with the distances and contrasts along it.

A lineage is a language's groups, from the largest down to the language itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from more_itertools import map_reduce

from isophone.analytics.arrays import Codes, Floats

# Only the contrasts' weights rest on these, since Glottolog gives no lengths.
TIP_LENGTH, BRANCH_LENGTH = 2.0, 1.0

Lineage = Sequence[str]


@dataclass(frozen=True)
class Classification:
    lineages: Sequence[Lineage]  # empty for a language of unknown descent

    @cached_property
    def _groups(self) -> list[tuple[int, Codes]]:
        """The depth and the members of each group, the largest first."""
        members = map_reduce(
            (
                (tuple(lineage[:depth]), language)
                for language, lineage in enumerate(self.lineages)
                for depth in range(len(lineage) + 1)
            ),
            lambda one: one[0],
            lambda one: one[1],
        )
        return sorted(((len(k), np.array(v)) for k, v in members.items()), key=lambda one: one[0])

    @cached_property
    def lowest_groups(self) -> Codes:
        """For each pair, the number of the smallest group that holds both."""
        lowest = np.zeros((len(self.lineages),) * 2, np.int32)
        for number, (_, members) in enumerate(self._groups):
            lowest[np.ix_(members, members)] = number
        return lowest

    def distances(self) -> Floats:
        """One less the share of their lineages that two languages have in common."""
        depths = np.array([len(lineage) or np.nan for lineage in self.lineages])
        shared = np.array([depth for depth, _ in self._groups])[self.lowest_groups]
        return 1 - 2 * shared / np.add.outer(depths, depths)

    def contrasts(self) -> Floats:
        """Felsenstein's (1985) independent contrasts, a row for each fork. A wide fork is pairs."""
        n = len(self.lineages)
        rows = []
        # Once a group is joined, its first member stands for its mean and that mean's variance.
        sides = {language: (weights, TIP_LENGTH) for language, weights in enumerate(np.eye(n))}
        for _, members in reversed(self._groups):
            waiting = [member for member in members.tolist() if member in sides]
            while len(waiting) > 1:
                a, b, *waiting = waiting
                (one, u), (other, v) = sides[a], sides.pop(b)
                rows.append((one - other) / np.sqrt(u + v))
                stem = BRANCH_LENGTH * (not waiting)
                sides[a] = (one * v + other * u) / (u + v), u * v / (u + v) + stem
                waiting.append(a)
        return np.array(rows)
