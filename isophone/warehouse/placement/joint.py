"""The placed sets and their references as one matrix, measured in one space."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats
from isophone.base.errors import IsophoneError
from isophone.warehouse.matrix import DistanceMatrix
from isophone.warehouse.placement.placing import current_placer
from isophone.warehouse.placement.reference_space import SETTINGS
from isophone.warehouse.placement.sets import together
from isophone.warehouse.project import TemporaryModels

STUDIED = "select distinct spoken_language from clips where encoder = ? and is_used"


@dataclass(frozen=True)
class JointMatrix:
    matrix: DistanceMatrix
    resamples: list[Floats]  # none if the references cannot be told apart


def placed_label(text: str) -> str:
    """A set may be labelled like one of its references."""
    return f"{text} (placed)"


def joint_matrix(con: Connection, encoder: str) -> JointMatrix:
    """Of the study's languages if there are two, and otherwise of all the references.

    The study's own distances are relative to another space, so they cannot stand beside these.
    """
    placer = current_placer(TemporaryModels(con), encoder)
    if not (placer and (found := together(placer.sets))):
        raise IsophoneError(
            f"No set has been placed among reference languages with {encoder}. "
            "Run `isophone place`, or leave out --include-placed."
        )
    space, estimate = found
    studied = {key for (key,) in con.execute(STUDIED, [encoder]).fetchall()} & set(space.names)
    facts = placer.sets[0].neighbors
    rows = {
        row: (key, facts[key]["neighbor_name"])
        for row, key in enumerate(space.names)
        if len(studied) < 2 or key in studied
    } | {
        row: (placed_label(one.language), placed_label(one.about["name"]))
        for row, one in enumerate(placer.sets, len(space.names))
    }
    labels, names = map(list, zip(*rows.values(), strict=True))
    cells = np.ix_(list(rows), list(rows))
    replicates = estimate.replicates(SETTINGS.n_resamples * space.languages_differ, SETTINGS.seed)
    return JointMatrix(
        DistanceMatrix(
            labels, names, estimate.distances[cells], "lda_cosine", encoder, len(space.names)
        ),
        [replicate[cells].clip(0, 2) for replicate in replicates],
    )
