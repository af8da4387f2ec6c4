"""Tests on distance matrices that shuffle languages, since pairs are not independent."""

from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, row_chunks
from isophone.analytics.threads import side_by_side

VALUES_AT_ONCE = 200_000


def shuffles(n: int, n_permutations: int, seed: int) -> Codes:
    return np.random.default_rng(seed).permuted(np.tile(np.arange(n), (n_permutations, 1)), axis=1)


def p_value(observed: float, by_chance: Floats) -> float:
    """The observed order counts as one of the shuffles, and so does a tie within rounding."""
    return float((1 + (by_chance >= observed - 1e-10).sum()) / (1 + len(by_chance)))


@dataclass(frozen=True)
class PairTest:
    """The two languages of each pair, and the shuffles of them. Not every pair need be present."""

    first: Codes
    second: Codes
    orders: Codes

    @classmethod
    def of(cls, first: Codes, second: Codes, n_permutations: int, seed: int) -> "PairTest":
        return cls(
            first, second, shuffles(max(first.max(), second.max()) + 1, n_permutations, seed)
        )

    def run(
        self, response: Floats, tested: Floats, *controls: Floats
    ) -> tuple[float, float] | None:
        """The (partial) correlation of `response` with `tested`, and its two-sided p value.

        With no controls this is Mantel's test. With controls, their residuals are shuffled
        (Freedman and Lane 1983). Several columns in `tested` give their multiple correlation.
        None if either side is left with no variation.
        """
        known = np.linalg.qr(np.column_stack([np.ones(len(response)), *controls]))[0]
        residuals, novel = (side - known @ (known.T @ side) for side in (response, tested))
        for left, whole in ((residuals, response), (novel, tested)):
            if np.linalg.norm(left) <= 1e-9 * np.linalg.norm(whole):
                return None
        directions = np.vstack([known.T, np.linalg.qr(novel.reshape(len(novel), -1))[0].T]).copy()

        def explained(rows: Floats) -> Floats:
            of_known, of_tested = np.split((directions @ rows.T) ** 2, [known.shape[1]])
            left = np.einsum("ij,ij->i", rows, rows) - of_known.sum(axis=0)
            return of_tested.sum(axis=0) / np.maximum(left, 1e-300)

        # A missing pair that a shuffle brings in has the residuals' mean, which is zero.
        n = self.orders.shape[1]
        square = np.zeros((n, n))
        square[self.first, self.second] = square[self.second, self.first] = residuals
        cells = n * self.first + self.second

        def shuffled(rows: slice) -> Floats:
            squares = (
                square.take(order, axis=0).take(order, axis=1) for order in self.orders[rows]
            )
            return explained(np.array([one.take(cells) for one in squares]))

        chunks = row_chunks(len(self.orders), max(VALUES_AT_ONCE // n**2, 1))
        by_chance = list(side_by_side(shuffled, chunks, n))
        observed = min(explained(residuals[None])[0], 1)
        sign = np.sign(residuals @ novel) if novel.ndim == 1 else 1
        return float(sign * np.sqrt(observed)), p_value(observed, np.concatenate(by_chance))
