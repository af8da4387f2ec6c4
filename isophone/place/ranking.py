"""A placed set's distance to each reference language, by every measure."""

import numpy as np

from isophone.analytics.arrays import Floats, cosine_distances, encode
from isophone.analytics.frechet import common_sample_size, frechet_distance
from isophone.analytics.placement import distance_draws, reference_error
from isophone.clips import Clips
from isophone.fitting import fid_floor, fid_sample
from isophone.marts.tables import Row
from isophone.place.frame import SETTINGS, Frame, speaker_codes
from isophone.place.word_style import WordStyle

N_DRAWS = 2000
COVERAGE = 0.9


def rank_references(clips: Clips, frame: Frame, style: WordStyle | None = None) -> list[Row]:
    """`style` is for a set of joined words."""
    vectors, centroids = clips.vectors, frame.used.centroids
    if style:
        vectors, centroids = vectors - style.shift, style.centroids(frame.used)
    coordinates, targets = frame.space.transform(vectors), frame.space.transform(centroids)
    distances = cosine_distances(coordinates.mean(axis=0, keepdims=True), targets)[0]
    draws = _draws(clips, coordinates, targets, frame)
    low, high = np.quantile(draws, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0).clip(0, 2)
    measures = {
        "distance": distances,
        # A small sample's distances lean towards 1, so the interval is stretched to hold them.
        "distance_low": np.minimum(low, distances),
        "distance_high": np.maximum(high, distances),
        "p_nearest": np.bincount(draws.argmin(axis=1), minlength=len(distances)) / N_DRAWS,
        "cosine_similarity": 1 - cosine_distances(clips.centroids, frame.used.centroids)[0],
    }
    rows = [
        {"neighbor": name, **{key: float(values[code]) for key, values in measures.items()}}
        for code, name in enumerate(frame.names)
    ]
    return _ranked([row | fid for row, fid in zip(rows, _fids(clips, frame), strict=True)])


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


def _draws(clips: Clips, coordinates: Floats, targets: Floats, frame: Frame) -> Floats:
    rng = np.random.default_rng(SETTINGS.seed)
    draws = distance_draws(
        coordinates,
        encode(speaker_codes(clips)),
        targets,
        frame.speakers_differ,
        frame.clips_differ,
        N_DRAWS,
        rng,
    )
    mean = coordinates.mean(axis=0)
    own_rows = (frame.used.codes == code for code in range(len(frame.names)))
    errors = [
        reference_error(mean, frame.coordinates[rows], encode(frame.speakers[rows]))
        for rows in own_rows
    ]
    return draws + rng.standard_normal(draws.shape) * errors


def _fids(clips: Clips, frame: Frame) -> list[Row]:
    references = [frame.references.of(name) for name in frame.names]
    counts = [len(clips), *map(len, references)]
    size = common_sample_size(counts, SETTINGS.fid_sample_size)
    if size is None or len(clips) < size:
        return [{}] * len(references)
    sample = fid_sample(clips, size, SETTINGS.seed)
    return [
        {
            "fid": frechet_distance(sample, fid_sample(reference, size, SETTINGS.seed)),
            "fid_floor": fid_floor(reference, size, SETTINGS.seed),
            "fid_sample_size": size,
        }
        for reference in references
    ]
