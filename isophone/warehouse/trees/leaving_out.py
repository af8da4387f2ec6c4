"""Which languages change their place in the tree when one other is left out of the space."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.leave_one_out import distances_without_each
from isophone.analytics.threads import side_by_side
from isophone.analytics.trees.clustering import merges_of, sister_groups
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.distances.matrices import Matrix, speech_matrices
from isophone.warehouse.spaces.studies import Study, studies
from isophone.warehouse.tables import Row, from_rows

# A choice of sister takes three languages besides the one that is left out.
FEWEST_LANGUAGES = 4
# A language has changed place if its old and new sister groups overlap less than this.
LEAST_OVERLAP = 0.5


def leave_one_out_table(distances: Relation, *study_inputs: Relation) -> pa.Table:
    matrices = speech_matrices(distances, FEWEST_LANGUAGES)
    return from_rows(
        "encoder varchar, left_out varchar, language varchar, sisters_before varchar[], "
        "sisters_after varchar[], overlap double",
        (
            row
            for study in studies(*study_inputs)
            if (matrix := matrices.get(study.encoder))
            for row in _changes(study, matrix)
        ),
    )


def _changes(study: Study, matrix: Matrix) -> Iterator[Row]:
    names, whole = matrix.languages, merges_of(matrix.distances)
    refits = side_by_side(
        lambda refit: merges_of(refit[1], without=refit[0]),
        enumerate(refits_without_each(study)),
        len(names),
    )
    for left_out, merges in enumerate(refits):
        leaves = range(len(names))
        before = sister_groups(whole, leaves, without=left_out)
        others = [leaf for leaf in leaves if leaf != left_out]
        for leaf, after in sorted(sister_groups(merges, others).items()):
            if before[leaf] == after:
                continue
            old, new = set(before[leaf]), set(after)
            if (overlap := len(old & new) / len(old | new)) < LEAST_OVERLAP:
                yield {
                    "encoder": study.encoder,
                    "left_out": names[left_out],
                    "language": names[leaf],
                    "sisters_before": sorted(names[sister] for sister in old),
                    "sisters_after": sorted(names[sister] for sister in new),
                    "overlap": overlap,
                }


def refits_without_each(study: Study) -> Iterator[Floats]:
    clips, settings = study.clips, study.settings
    if study.is_corrected:
        return CorrectedStudy(study, study.whiten(clips)).distances_without_each()
    if study.atlas is not None:
        # The atlas stays in every fit, and comes only with few languages, so plain refits will do.
        spaces = (study.whiten(clips[clips.codes != code]) for code in range(len(clips.names)))
        return (space.distances(clips.centroids, clips.centroids) for space in spaces)
    return distances_without_each(
        clips.vectors, clips.codes, settings.shrinkage, settings.balance_languages, study.nuisance
    )
