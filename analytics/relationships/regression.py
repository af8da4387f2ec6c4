"""Speech distance against geography and vocabulary, as in Törö, Suni and Šimko (2025)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from isophone.analytics.arrays import Floats


def transformed(speech: Floats, km: Floats, ldnd: Floats) -> tuple[Floats, Floats, Floats]:
    """The paper's corrections for skew."""
    return np.exp(speech), np.sqrt(km), np.exp(ldnd)


def pearson(x: Floats, y: Floats) -> float | None:
    """None where it is undefined, or is ±1 by construction."""
    if len(x) < 3 or not (np.ptp(x) > 0 and np.ptp(y) > 0):
        return None
    x, y = x - x.mean(), y - y.mean()
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))


def naive_p(t: float, freedom: int) -> float:
    """Two-sided, as if pairs were independent. They are not, so it is too small."""
    return float(2 * stdtr(freedom, -abs(t)))


@dataclass(frozen=True)
class Regression:
    """Terms are in the order intercept, geography, lexicon, interaction."""

    coefficients: Floats
    standard_errors: Floats
    freedom: int
    adjusted_r_squared: float

    @property
    def combined_r(self) -> float:
        return float(np.sqrt(max(self.adjusted_r_squared, 0)))


class Design:
    """Least squares of any speech distances on geo * lex, all as transformed values."""

    def __init__(self, geo: Floats, lex: Floats) -> None:
        self._terms = np.array([np.ones(len(geo)), geo, lex, geo * lex])
        self._freedom = len(geo) - len(self._terms)
        self._is_usable = self._freedom > 0 and np.linalg.matrix_rank(self._terms.T) == 4
        if self._is_usable:
            self._inverse = np.linalg.pinv(self._terms.T)
            self._spreads = (self._inverse**2).sum(axis=1)

    def fit(self, speech: Floats) -> Regression | None:
        """None if the pairs cannot support it."""
        if not (self._is_usable and np.ptp(speech) > 0):
            return None
        coefficients = self._inverse @ speech
        variance = ((speech - coefficients @ self._terms) ** 2).sum() / self._freedom
        errors, explained = np.sqrt(variance * self._spreads), 1 - variance / speech.var(ddof=1)
        return Regression(coefficients, errors, self._freedom, float(explained))
