"""The correlation of two distances given others, and the variance that each accounts for.

The arrays have a row for each pair of languages.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from isophone.analytics.arrays import Codes, Floats

LEVEL = 0.9


class Correlation(NamedTuple):
    r: float
    r_low: float
    r_high: float


def without(values: Floats, controls: Floats) -> Floats:
    """What is left of each column after least squares on the controls and a constant."""
    values, controls = values - values.mean(axis=0), controls - controls.mean(axis=0)
    lengths = np.linalg.norm(controls, axis=0)
    controls = controls[:, lengths > 1e-6] / lengths[lengths > 1e-6]
    # Controls may repeat each other.
    inverse = np.linalg.pinv(controls.T @ controls, 1e-10, hermitian=True)
    return values - controls @ (inverse @ (controls.T @ values))


def correlation(x: Floats, y: Floats, first: Codes, second: Codes) -> Correlation:
    """Pearson's r, with a jackknife interval from leaving out each language with all its pairs."""
    terms = np.array([np.ones(len(x)), x, y, x * x, y * y, x * y])
    size = max(first.max(), second.max()) + 1
    own = np.array([np.bincount(first, t, size) + np.bincount(second, t, size) for t in terms])
    totals = terms.sum(axis=1)
    whole, others = _fisher_z(totals), _fisher_z(totals[:, None] - own[:, own[0] > 0])
    freedom = len(others) - 1
    reach = np.nan_to_num(
        stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(freedom * others.var()), nan=9
    )
    return Correlation(*np.tanh([whole, whole - reach, whole + reach]).tolist())


def _fisher_z(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        r = (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))
    return np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))


def variance_shares(response: Floats, measures: Floats) -> tuple[Floats, Floats, float]:
    """Each measure's R² alone, what it adds to all the others, and the R² of them all."""
    correlations = np.corrcoef(response, measures.T)
    with_response, among = correlations[0, 1:], correlations[1:, 1:]

    def explained(kept: Codes) -> float:
        inverse = np.linalg.pinv(among[np.ix_(kept, kept)], 1e-10, hermitian=True)
        return float(with_response[kept] @ inverse @ with_response[kept])

    everything = np.arange(len(among))
    total = explained(everything)
    own = [max(total - explained(np.delete(everything, n)), 0) for n in everything]
    return with_response**2, np.array(own), total
