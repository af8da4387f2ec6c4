"""Refitting the space on less: small samples of the clips, or all languages but one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.leave_one_out import distances_without_each
from isophone.analytics.distances.noise import Sample
from isophone.analytics.distances.stability import common_pool, profile_correlations, stability_plan
from isophone.analytics.spaces.selection import ranks_within, seeded_draws
from isophone.analytics.trees.clustering import sister_groups, upgma
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.distances.matrices import Matrix, speech_matrices
from isophone.warehouse.spaces.fitting import fit, measure
from isophone.warehouse.spaces.studies import Study, studies
from isophone.warehouse.study.clips import Clips, with_speakers
from isophone.warehouse.tables import Row, from_rows

# A correlation takes three other languages, and so does a choice of sister with one left out.
FEWEST_LANGUAGES = 4
# A language has changed place if its old and new sister groups overlap less than this.
LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class DisjointSamples:
    """Equally many clips of each language that has enough, to deal into disjoint samples."""

    study: Study
    languages: list[str]
    size: int
    ranks: Codes  # each clip's random rank in its language; -1 if the language has too few

    @classmethod
    def of(cls, study: Study) -> "DisjointSamples":
        clips = study.clips
        counts = np.bincount(clips.codes)
        size = common_pool(counts, FEWEST_LANGUAGES)
        ranks = ranks_within(clips.codes, seeded_draws(clips.ids, study.settings.seed))
        languages = [name for name, count in zip(clips.names, counts, strict=True) if count >= size]
        return cls(study, languages, size, np.where(counts[clips.codes] >= size, ranks, -1))

    def distances(self, sample_size: int, n_samples: int) -> list[Floats]:
        """A matrix for each sample, in a space that no other sample has helped to fit."""
        samples = (self.study.clips[self.ranks // sample_size == n] for n in range(n_samples))
        if self.study.atlas is not None and self.study.is_corrected:
            return list(map(self._in_the_atlas, samples))
        return [refitted_distances(replace(self.study, clips=sample)) for sample in samples]

    def _in_the_atlas(self, clips: Clips) -> Floats:
        """A few clips hardly change the atlas's space, so one fit serves for every sample."""
        sample = self._atlas.with_unfitted(with_speakers(list(map(clips.of, clips.names))))
        n, own = len(sample.centroids), slice(-len(clips.names), None)
        return CorrectedDistances(sample, np.full(n, 1 / n)).distances[own, own]

    @cached_property
    def _atlas(self) -> Sample:
        atlas, settings = cast(Clips, self.study.atlas), self.study.settings
        return measure(atlas, fit(atlas, settings, self.study.nuisance), settings)


def refitted_distances(study: Study) -> Floats:
    space = study.fit(study.clips)
    if study.is_corrected:
        return CorrectedStudy(study, space).distances
    return space.distances(study.clips.centroids, study.clips.centroids)


def _with_matrices(distances: Relation, *study_inputs: Relation) -> Iterator[tuple[Study, Matrix]]:
    matrices = speech_matrices(distances, FEWEST_LANGUAGES)
    for study in studies(*study_inputs):
        if matrix := matrices.get(study.encoder):
            yield study, matrix


def stability_table(*inputs: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language varchar, sample_size integer, correlation double, "
        "n_samples integer, n_languages integer",
        (
            row
            for study, _ in _with_matrices(*inputs)
            for row in _stability(DisjointSamples.of(study))
        ),
    )


def _stability(pool: DisjointSamples) -> Iterator[Row]:
    for size, n_samples in stability_plan(pool.size).items():
        correlations = profile_correlations(pool.distances(size, n_samples))
        sizes = {"sample_size": size, "n_samples": n_samples, "n_languages": len(pool.languages)}
        for language, correlation in zip(pool.languages, correlations, strict=True):
            yield {
                "encoder": pool.study.encoder,
                "language": language,
                "correlation": correlation,
                **sizes,
            }


def leave_one_out_table(*inputs: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, left_out varchar, language varchar, sisters_before varchar[], "
        "sisters_after varchar[], overlap double",
        (row for study, matrix in _with_matrices(*inputs) for row in _changes(study, matrix)),
    )


def _changes(study: Study, matrix: Matrix) -> Iterator[Row]:
    names, tree = matrix.languages, upgma(matrix.distances)
    for left_out, distances in enumerate(refits_without_each(study)):
        before = sister_groups(tree, without=left_out)
        for leaf, after in sorted(sister_groups(upgma(distances, sorted(before))).items()):
            overlap = len(before[leaf] & after) / len(before[leaf] | after)
            if overlap < LEAST_OVERLAP:
                yield {
                    "encoder": study.encoder,
                    "left_out": names[left_out],
                    "language": names[leaf],
                    "sisters_before": sorted(names[sister] for sister in before[leaf]),
                    "sisters_after": sorted(names[sister] for sister in after),
                    "overlap": overlap,
                }


def refits_without_each(study: Study) -> Iterator[Floats]:
    clips, settings = study.clips, study.settings
    if study.is_corrected:
        return CorrectedStudy(study, study.fit(clips)).distances_without_each()
    if study.atlas is not None:
        # The atlas stays in every fit, and comes only with few languages, so plain refits will do.
        spaces = (study.fit(clips[clips.codes != code]) for code in range(len(clips.names)))
        return (space.distances(clips.centroids, clips.centroids) for space in spaces)
    return distances_without_each(
        clips.vectors, clips.codes, settings.shrinkage, settings.balance_languages, study.nuisance
    )
