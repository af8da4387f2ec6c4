"""What the vectors say about each language's sample, for `quality_findings`."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, unit_rows
from isophone.analytics.spaces.cohesion import split_half_correlation, two_clusters
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.spaces.studies import Study, fitted_studies
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row, from_rows

# A correlation over fewer other languages is mostly noise.
FEWEST_OTHERS = 5


def cohesion_table(*study_inputs: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language varchar, separation double, smaller_share double, "
        "split_half_correlation double",
        (
            {"encoder": study.encoder, **row}
            for study, space in fitted_studies(*study_inputs)
            for row in _cohesion(study, space)
        ),
    )


def _cohesion(study: Study, space: Space) -> Iterator[Row]:
    fitted = study.with_atlas(study.clips)
    directions = unit_rows(space.transform(fitted.centroids))
    for name in study.clips.names:
        own = study.clips.of(name)
        points = space.transform(own.vectors)
        row: Row = {"language": name}
        # A part that leans towards another language shows best on the discriminants alone.
        leaning = space.n_discriminants > 0 and two_clusters(points[:, : space.n_discriminants])
        if clusters := leaning or two_clusters(points):
            row |= {"separation": clusters.separation, "smaller_share": clusters.smaller_share}
        others = np.delete(directions, fitted.names.index(name), axis=0)
        if len(others) >= FEWEST_OTHERS and len(own) > 1 and space.n_discriminants > 1:
            row["split_half_correlation"] = split_half_correlation(
                points, _independent_groups(own), others, study.settings.seed
            )
        yield row


def _independent_groups(clips: Clips) -> Codes:
    """Speakers where all are known and there are several; otherwise single clips."""
    known, speakers = clips.known_speakers()
    return speakers if len(known) == len(clips) and speakers.any() else np.arange(len(clips))
