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
    return float(np.corrcoef(x, y)[0, 1])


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


def regress(speech: Floats, geo: Floats, lex: Floats) -> Regression | None:
    """Least squares of speech ~ geo * lex on transformed values; None if they cannot support it."""
    design = np.column_stack([np.ones(len(geo)), geo, lex, geo * lex])
    freedom = len(design) - design.shape[1]
    if freedom < 1 or not np.ptp(speech) > 0 or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    inverse = np.linalg.pinv(design)
    coefficients = inverse @ speech
    variance = ((speech - design @ coefficients) ** 2).sum() / freedom
    errors = np.sqrt(variance * (inverse**2).sum(axis=1))
    return Regression(coefficients, errors, freedom, float(1 - variance / speech.var(ddof=1)))
