"""How likely a placed set is to be of its nearest reference's family, and the name for that."""

import math
from collections.abc import Sequence

from isophone.warehouse.spaces import FEWEST_SECONDS
from isophone.warehouse.tables import Row

CLOSE, LOOSE, NOTHING_CLOSE = "close match", "loose match", "nothing close"
TOO_LITTLE, UNCALIBRATED = "too little audio", "uncalibrated"
NO_DIFFERENCES = "references do not differ"
LEAST_CHANCES = {CLOSE: 0.8, LOOSE: 0.5, NOTHING_CLOSE: 0.0}


def ranks_languages(about: Row) -> bool:
    """Whether to say how surely one is nearest. With nothing close, that would pass for a find."""
    return about["verdict"] in (CLOSE, LOOSE, UNCALIBRATED)


def rival_of(ranking: Sequence[Row]) -> Row | None:
    """The nearest reference of another family, or branch of Indo-European, than the first's."""
    classified = [row for row in ranking if row["subfamily"]]
    return next((row for row in classified if row["subfamily"] != classified[0]["subfamily"]), None)


def evidence_of(ranking: Sequence[Row]) -> dict[str, float]:
    """The terms of the logistic regression that scripts/atlas/calibrate.py fits.

    The lead is how far the whole of the nearest language's interval lies before its rival. A hub
    lies among many families, so it has none. Nor has a sample whose interval is wide.
    """
    first, rival = ranking[0], rival_of(ranking)
    return {
        "intercept": 1,
        "lead": min(rival["distance"] if rival else 1, 1) - first["distance_high"],
        "distance": first["distance"],
    }


def chance_of_family(ranking: Sequence[Row], weights: Row) -> float:
    terms = evidence_of(ranking)
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in terms.items())))


def verdict_of(chance: float | None, duration_s: float) -> str:
    if duration_s < FEWEST_SECONDS:
        return TOO_LITTLE
    if chance is None:
        return UNCALIBRATED
    return next(verdict for verdict, least in LEAST_CHANCES.items() if chance >= least)
