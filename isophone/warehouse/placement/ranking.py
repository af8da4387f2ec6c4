"""A placed set's distance to each reference language, by every measure."""

from collections.abc import Container, Iterator

import numpy as np

from isophone.analytics.arrays import Floats, cosine_distances, row_chunks
from isophone.analytics.distances.frechet import common_sample_size, frechet_distance
from isophone.warehouse.distances.fid import fid_sample, floor_samples
from isophone.warehouse.placement.reference_space import SETTINGS, ReferenceSpace
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row, rows_from

N_REPLICATES = 500


def rank_references(clips: Clips, references: ReferenceSpace) -> list[Row]:
    estimate = references.estimate([clips])
    nearest = []

    def replicates() -> Iterator[Floats]:
        for replicate in estimate.replicates(N_REPLICATES, SETTINGS.seed):
            nearest.append(replicate[-1, :-1].argmin())
            yield replicate

    low, high = estimate.intervals(replicates())
    measures = {
        "distance": estimate.distances[-1, :-1],
        "distance_low": low[-1, :-1],
        "distance_high": high[-1, :-1],
        "p_nearest": np.bincount(nearest, minlength=len(references.names)) / N_REPLICATES,
        "cosine_similarity": 1 - cosine_distances(clips.centroids, references.used.centroids)[0],
    }
    rows = [
        {"neighbor": name, **{key: float(values[code]) for key, values in measures.items()}}
        for code, name in enumerate(references.names)
    ]
    return _ranked([row | fid for row, fid in zip(rows, _fids(clips, references), strict=True)])


def rank_class_vectors(clips: Clips, classes: dict[str, Floats]) -> list[Row]:
    """With no reference audio there is no space, and so no interval."""
    distances = cosine_distances(clips.centroids, np.array(list(classes.values())))[0]
    return _ranked(
        [
            {"neighbor": name, "distance": distance, "cosine_similarity": 1 - distance}
            for name, distance in zip(classes, distances.tolist(), strict=True)
        ]
    )


def rank_donors(clips: Clips, references: ReferenceSpace, audible: Container[str]) -> list[Row]:
    """Each reference clip's distance to the set, if its audio is here and it is no stray."""
    has_audio = np.array([clip in audible for clip in references.clips.ids], bool)
    donors, space = references.clips[has_audio & ~references.is_stray], references.space
    distances = np.empty(len(donors))
    for rows in row_chunks(len(donors)):
        distances[rows] = space.distances(donors.vectors[rows], clips.centroids)[:, 0]
    return rows_from(clip_id=donors.ids, distance=distances)


def _ranked(rows: list[Row]) -> list[Row]:
    rows.sort(key=lambda row: (row["distance"], row["neighbor"]))
    return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]


def _fids(clips: Clips, references: ReferenceSpace) -> list[Row]:
    languages = [references.clips.of(name) for name in references.names]
    size = common_sample_size([len(clips), *map(len, languages)], SETTINGS.fid_sample_size)
    if size is None or len(clips) < size:
        return [{}] * len(languages)
    sample = fid_sample(clips, size, SETTINGS.seed).vectors

    def scores(language: Clips) -> Row:
        halves = [half.vectors for half in floor_samples(language, size, SETTINGS.seed)]
        return {
            "fid": frechet_distance(sample, fid_sample(language, size, SETTINGS.seed).vectors),
            "fid_floor": frechet_distance(*halves) if halves else None,
            "fid_sample_size": size,
        }

    return [scores(language) if len(language) >= size else {} for language in languages]
