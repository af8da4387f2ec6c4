"""A placed set's distance to each reference language, by every measure."""

import numpy as np

from isophone.analytics.arrays import Floats, cosine_distances, encode
from isophone.analytics.distances.frechet import common_sample_size, frechet_distance
from isophone.analytics.placement.uncertainty import distance_draws, reference_error
from isophone.warehouse.distances.fid import fid_sample, floor_samples
from isophone.warehouse.placement.reference_space import SETTINGS, ReferenceSpace, speaker_codes
from isophone.warehouse.placement.word_style import WordStyle
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row

N_DRAWS = 2000
COVERAGE = 0.9


def rank_references(
    clips: Clips, references: ReferenceSpace, style: WordStyle | None = None
) -> list[Row]:
    """`style` is for a set of joined words."""
    vectors, centroids = clips.vectors, references.used.centroids
    if style:
        vectors, centroids = vectors - style.shift, style.centroids(references.used)
    coordinates, targets = (
        references.space.transform(vectors),
        references.space.transform(centroids),
    )
    distances = cosine_distances(coordinates.mean(axis=0, keepdims=True), targets)[0]
    draws = _draws(clips, coordinates, targets, references)
    low, high = np.quantile(draws, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0).clip(0, 2)
    measures = {
        "distance": distances,
        # A small sample's distances lean towards 1, so the interval is stretched to hold them.
        "distance_low": np.minimum(low, distances),
        "distance_high": np.maximum(high, distances),
        "p_nearest": np.bincount(draws.argmin(axis=1), minlength=len(distances)) / N_DRAWS,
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


def _ranked(rows: list[Row]) -> list[Row]:
    rows.sort(key=lambda row: (row["distance"], row["neighbor"]))
    return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]


def _draws(
    clips: Clips, coordinates: Floats, targets: Floats, references: ReferenceSpace
) -> Floats:
    rng = np.random.default_rng(SETTINGS.seed)
    draws = distance_draws(
        coordinates,
        encode(speaker_codes(clips)),
        targets,
        references.speaker_variation,
        references.clip_variation,
        N_DRAWS,
        rng,
    )
    mean = coordinates.mean(axis=0)
    own_rows = (references.used.codes == code for code in range(len(references.names)))
    errors = [
        reference_error(mean, references.coordinates[rows], encode(references.speakers[rows]))
        for rows in own_rows
    ]
    return draws + rng.standard_normal(draws.shape) * errors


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

    return [scores(language) for language in languages]
