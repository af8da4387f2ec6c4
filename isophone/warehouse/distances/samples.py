"""The distances of disjoint samples of the clips, for stability and the consensus tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import cast

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce
from scipy.spatial.distance import squareform

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.noise import Sample
from isophone.analytics.distances.stability import (
    common_pool,
    consensus_plan,
    profile_correlations,
    stability_plan,
)
from isophone.analytics.spaces.selection import ranks_within, seeded_draws
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.distances.matrices import speech_matrices
from isophone.warehouse.spaces.fitting import measure, whiten
from isophone.warehouse.spaces.studies import Study, studies
from isophone.warehouse.study.clips import Clips, with_speakers
from isophone.warehouse.tables import Row, from_rows

# A correlation takes three other languages.
FEWEST_LANGUAGES = 4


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
        return measure(atlas, whiten(atlas, settings, self.study.nuisance), settings)


def refitted_distances(study: Study) -> Floats:
    space = study.whiten(study.clips)
    if study.is_corrected:
        return CorrectedStudy(study, space).distances
    return space.distances(study.clips.centroids, study.clips.centroids)


def samples_table(distances: Relation, *study_inputs: Relation) -> pa.Table:
    """A sample serves both uses where it can, since each takes a fit of its own."""
    matrices = speech_matrices(distances, FEWEST_LANGUAGES)
    return from_rows(
        "encoder varchar, sample_size integer, sample integer, is_for_stability boolean, "
        "is_for_consensus boolean, languages varchar[], distances double[]",
        (
            {"encoder": study.encoder, **row}
            for study in studies(*study_inputs)
            if study.encoder in matrices
            for row in _samples(DisjointSamples.of(study))
        ),
    )


def _samples(pool: DisjointSamples) -> Iterator[Row]:
    stability, consensus = stability_plan(pool.size), consensus_plan(pool.size)
    for size in sorted(stability | consensus):
        for_stability, for_consensus = stability.get(size, 0), consensus.get(size, 0)
        for sample, matrix in enumerate(pool.distances(size, max(for_stability, for_consensus))):
            yield {
                "sample_size": size,
                "sample": sample,
                "is_for_stability": sample < for_stability,
                "is_for_consensus": sample < for_consensus,
                "languages": pool.languages,
                "distances": squareform(matrix, checks=False),
            }


@dataclass(frozen=True)
class SamplesOfSize:
    encoder: str
    size: int
    languages: list[str]
    matrices: list[Floats]


def read_samples(samples: Relation) -> Iterator[SamplesOfSize]:
    """From rows of `int_sample_distances`."""
    table = samples.order("encoder, sample_size, sample").to_arrow_table()
    keys = zip(table["encoder"].to_pylist(), table["sample_size"].to_pylist(), strict=True)
    for (encoder, size), rows in map_reduce(enumerate(keys), itemgetter(1), itemgetter(0)).items():
        matrices = [squareform(table["distances"][row].values.to_numpy()) for row in rows]
        yield SamplesOfSize(encoder, size, table["languages"][rows[0]].as_py(), matrices)


def stability_table(samples: Relation) -> pa.Table:
    return from_rows(
        "encoder varchar, language varchar, sample_size integer, correlation double, "
        "n_samples integer, n_languages integer",
        (
            {
                "encoder": own.encoder,
                "language": language,
                "correlation": r,
                "sample_size": own.size,
                "n_samples": len(own.matrices),
                "n_languages": len(own.languages),
            }
            for own in read_samples(samples.filter("is_for_stability"))
            for language, r in zip(own.languages, profile_correlations(own.matrices), strict=True)
        ),
    )
