"""Testing two distances whatever they owe to a classification.

docs/methods/controls.md explains the test.
"""

import numpy as np
from scipy import linalg, sparse

from isophone.analytics.arrays import Codes, Floats, encode
from isophone.analytics.relationships.ancestry import Classification
from isophone.analytics.relationships.controls import without
from isophone.analytics.relationships.permutation import p_value


class AncestryTest:
    """For the pairs (`first`, `second`) of a classification's languages, which need not be all."""

    def __init__(self, tree: Classification, first: Codes, second: Codes) -> None:
        present = np.unique([first, second])
        self._sides = present.searchsorted(first), present.searchsorted(second)
        own = Classification([tree.lineages[n] for n in present])
        self._contrasts = sparse.csr_array(own.contrasts())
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
