"""The two measures of Dang et al. (2025), which take the encoder's vectors as they are."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from isophone.analytics.arrays import Floats, cosines
from isophone.analytics.distances.frechet import Gaussians, common_sample_size
from isophone.place.measuring import SETTINGS, Measurement
from isophone.warehouse.fid import fid_floor, fid_sample
from isophone.warehouse.tables import Row


class RawMeasures:
    """What is worked out for a reference serves for every set."""

    def __init__(self, measured: Measurement) -> None:
        self._clips = measured.clips
        self._used = [
            clips[np.isin(clips.ids, points.ids)]
            for clips, points in zip(measured.clips, measured.points, strict=True)
        ]
        self._means = np.array([one.vectors.mean(axis=0, dtype=float) for one in self._used])
        self._of_size = cache(self._fitted)

    def between(self, own: int, others: Sequence[int]) -> list[Row]:
        """From one sample of the measurement to some others."""
        similarities = cosines(self._means[[own]], self._means[list(others)])[0].tolist()
        counts = [len(self._used[own]), *(len(self._clips[number]) for number in others)]
        size, fids = common_sample_size(counts, SETTINGS.fid_sample_size), {}
        if size and counts[0] >= size:
            numbers, gaussians, floors = self._of_size(size)
            sample = Gaussians([fid_sample(self._used[own], size, SETTINGS.seed)])
            fids = {
                number: {"fid": fid, "fid_floor": floor, "fid_sample_size": size}
                for number, fid, floor in zip(
                    numbers, gaussians.distances(sample), floors, strict=True
                )
            }
        return [
            {"cosine_similarity": similarity, **fids.get(number, {})}
            for number, similarity in zip(others, similarities, strict=True)
        ]

    def _fitted(self, size: int) -> tuple[list[int], Gaussians, list[float | None]]:
        large = {number: clips for number, clips in enumerate(self._clips) if len(clips) >= size}
        floors = (fid_floor(clips, size, SETTINGS.seed) for clips in large.values())
        samples = [fid_sample(clips, size, SETTINGS.seed) for clips in large.values()]
        return list(large), Gaussians(samples), [None if np.isnan(f) else f for f in floors]


def class_ranking(mean: Floats, labels: list[Row]) -> list[Row]:
    """By the encoder's own vector for each language. Where two labels mean one, the first does."""
    classes = {
        row["language"]: row["class_vector"] for row in reversed(labels) if row["class_vector"]
    }
    if not classes:
        return []
    similarities = cosines(mean, np.array(list(classes.values())))[0].tolist()
    rows = [
        {"neighbor": name, "distance": 1 - similarity, "cosine_similarity": similarity}
        for name, similarity in zip(classes, similarities, strict=True)
    ]
    return sorted(rows, key=lambda row: (row["distance"], row["neighbor"]))
