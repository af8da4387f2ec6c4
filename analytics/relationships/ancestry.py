"""Distances on a classification, and testing two other distances whatever they owe to it.

A lineage is a language's groups, from the largest down to the language itself.
docs/methods/controls.md explains the test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from more_itertools import map_reduce
from scipy import linalg, sparse

from isophone.analytics.arrays import Codes, Floats, encode
from isophone.analytics.relationships.controls import without
from isophone.analytics.relationships.permutation import p_value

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

    def contrasts(self) -> sparse.csr_array:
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
        return sparse.csr_array(np.array(rows))


class AncestryTest:
    """For the pairs (`first`, `second`) of a classification's languages, which need not be all."""

    def __init__(self, tree: Classification, first: Codes, second: Codes) -> None:
        present = np.unique([first, second])
        self._sides = present.searchsorted(first), present.searchsorted(second)
        self._contrasts = Classification([tree.lineages[n] for n in present]).contrasts()
        # A pair's distance on the tree is a term for each language, and one for where they part.
        groups = len(present) + encode(tree.lowest_groups[first, second])
        terms = np.column_stack([*self._sides, groups]).ravel()
        self._design = sparse.csr_array(
            (np.ones(len(terms)), terms, np.arange(0, len(terms) + 1, 3))
        )
        products = (self._design.T @ self._design).toarray()
        self.freedom = len(first) - len(products) + 1
        # The terms overlap, and a trace of ridge picks one of the equal fits.
        self._factor = linalg.cho_factor(products + 1e-8 * np.eye(len(products)))

    def residuals(self, values: Floats) -> Floats:
        """What no lengths of the tree's branches could account for, column by column."""
        return values - self._design @ linalg.cho_solve(self._factor, self._design.T @ values)

    def p_value(self, pair: Floats, controls: Floats, r: float, n_draws: int, seed: int) -> float:
        """Two-sided, for the two columns of `pair`. Evidence against the sign of `r` is none."""
        left = self.residuals(pair)
        # Distances level off along a tree, and two that both do so would agree for that alone.
        on_tree = pair - left - pair.mean(axis=0)
        others = self.residuals(np.column_stack([on_tree.prod(axis=1), controls]))
        a, b = map(self._between_contrasts, without(left, others).T)
        products = a * b * np.sign(r)
        np.fill_diagonal(products, 0)
        products = (products / (np.abs(products).sum() or 1)).astype(np.float32)
        flips = np.random.default_rng(seed).choice(
            np.array([-1, 1], np.float32), (n_draws, len(products))
        )
        # Fitting the tree has left fewer independent residuals than there are pairs.
        widening = np.sqrt(len(pair) / max(self.freedom - others.shape[1], 1))
        by_chance = ((flips @ products) * flips).sum(axis=1) * widening
        return min(2 * p_value(products.sum(), by_chance), 1.0)

    def _between_contrasts(self, values: Floats) -> Floats:
        square = np.zeros((self._contrasts.shape[1],) * 2)
        square[self._sides] = values
        return self._contrasts @ (self._contrasts @ (square + square.T)).T
