"""How close a placed set's nearest reference is. Sounding alike is all that this claims."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.spaces.fitting import FEWEST_SECONDS
from isophone.warehouse.tables import Row

CLOSE, LOOSE, NOTHING_CLOSE = "close match", "loose match", "nothing close"
TOO_LITTLE, UNCALIBRATED = "too little audio", "uncalibrated"
NO_DIFFERENCES = "references do not differ"

FEWEST_TO_CALIBRATE = 10
FEWEST_CLIPS_FOR_CLOSE = 3
FAR_SHARE = 0.8  # of known languages find a neighbour nearer than `Limits.far`
# The lead that is asked for on top, wherever the calibration did not cover the case.
CAUTION = 0.1


class Limits(NamedTuple):
    lead: float  # the least `lead_of` for a close match
    far: float  # from this distance on, nothing is close


class Evidence(NamedTuple):
    n_clips: int
    duration_s: float
    is_unusual: bool  # a word list, or recorded worse than the references


def rival_of(ranking: Sequence[Row]) -> Row | None:
    """The nearest reference of another family, or branch of Indo-European, than the first's."""
    classified = [row for row in ranking if row["subfamily"]]
    return next((row for row in classified if row["subfamily"] != classified[0]["subfamily"]), None)


def lead_of(ranking: Sequence[Row]) -> float:
    """How far the whole of the nearest language's interval lies before its rival.

    A hub draws sets of many families because it lies among many, so it has no lead. Nor has a
    sample so small, on either side, that its interval is wide.
    """
    rival = rival_of(ranking)
    return min(rival["distance"] if rival else 1, 1) - ranking[0]["distance_high"]


def match_of(ranking: Sequence[Row], limits: Limits, evidence: Evidence) -> str:
    if evidence.duration_s < FEWEST_SECONDS:
        return TOO_LITTLE
    if ranking[0]["distance"] >= limits.far:
        return NOTHING_CLOSE
    is_close = (
        evidence.n_clips >= FEWEST_CLIPS_FOR_CLOSE
        and ranking[0]["distance_high"] < limits.far
        and lead_of(ranking) >= limits.lead + CAUTION * evidence.is_unusual
    )
    return CLOSE if is_close else LOOSE


def judge(
    ranking: Sequence[Row], references: ReferenceSpace, limits: Limits | None, evidence: Evidence
) -> tuple[str, float | None]:
    """The verdict, and the share of the references that have a nearer neighbour than the set.

    `limits` come with an encoder's atlas. Without them, the references are the only yardstick.
    """
    if not references.languages_differ:
        return NO_DIFFERENCES, None
    if len(references.names) < FEWEST_TO_CALIBRATE:
        return unjudged(evidence), None
    nearest = references.nearest_distances
    limits = limits or Limits(CAUTION, float(np.quantile(nearest, FAR_SHARE)))
    return match_of(ranking, limits, evidence), float((nearest < ranking[0]["distance"]).mean())


def unjudged(evidence: Evidence) -> str:
    return TOO_LITTLE if evidence.duration_s < FEWEST_SECONDS else UNCALIBRATED
