"""The speakers of each language or set, as the resampling takes them."""

import numpy as np
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.distances.resampling import Samples
from isophone.warehouse.clips import matrix

COLUMNS = """
    n_speakers, square, axes_factor * own_weight as own_weight,
    axes_factor * (1 - own_weight) * language_noise as borrowed
"""


def samples_of(speakers: Relation, samples: Relation) -> Samples:
    """From one encoder's `speaker_coordinates` and `int_samples`, in the order of the languages."""
    own = samples.order("language").select(COLUMNS).fetchnumpy()
    # In this order, the speakers' names change no draw.
    rows = speakers.join(samples, "language", "semi").order("language, coordinates[1]")
    coordinates = matrix(rows.select("coordinates").to_arrow_table()["coordinates"])
    return Samples(np.split(coordinates, own.pop("n_speakers").cumsum()[:-1]), **own)
