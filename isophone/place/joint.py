"""The placed sets and their references as one matrix."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection as Connection
from more_itertools import flatten

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.resampling import resampled
from isophone.base.errors import IsophoneError
from isophone.place.inputs import read_inputs
from isophone.place.measuring import SETTINGS, Measurement
from isophone.place.placing import Placer
from isophone.warehouse.encoders import encoder_row
from isophone.warehouse.matrix import DistanceMatrix
from isophone.warehouse.spaces import has_enough_clips

STUDIED = "select distinct spoken_language from clips where encoder = ? and is_used"


@dataclass(frozen=True)
class JointMatrix:
    matrix: DistanceMatrix
    resamples: list[Floats]


def placed_label(text: str) -> str:
    """A set may be labelled like one of its references."""
    return f"{text} (placed)"


def joint_matrix(con: Connection, encoder: str) -> JointMatrix:
    """Of the study's languages if there are two, and otherwise of all the references."""
    inputs = read_inputs(con, encoder_row(con, encoder))
    placer = Placer(inputs)
    references = placer.references.without(set(flatten(inputs.shared.values())))
    references = references[has_enough_clips(references)]
    if not (placer.has_references and len(inputs.sets) and len(references)):
        raise IsophoneError(
            f"No set has been placed among reference languages with {encoder}. "
            "Run `isophone place`, or leave out --include-placed."
        )
    measured = Measurement(placer.space, references, inputs.sets)
    if measured.references_differ is False:
        raise IsophoneError("The references cannot be told apart, so nothing lies among them.")
    studied = {key for (key,) in con.execute(STUDIED, [encoder]).fetchall()} & set(references.names)
    rows = {
        number: (key, inputs.facts[key]["name"])
        for number, key in enumerate(references.names)
        if len(studied) < 2 or key in studied
    } | {
        number: (placed_label(key), placed_label(inputs.facts[key]["name"]))
        for key, number in measured.numbers.items()
    }
    numbers = np.array([number for number in rows if measured.has_direction[number]], int)
    labels, names = ([rows[number][side] for number in numbers] for side in (0, 1))
    distances, space = np.nan_to_num(measured.distances[np.ix_(numbers, numbers)]), placer.space
    return JointMatrix(
        DistanceMatrix(labels, names, distances, "lda_cosine", encoder, space.size, space.name),
        list(resampled(distances, measured.samples(numbers), SETTINGS.n_resamples, SETTINGS.seed)),
    )
