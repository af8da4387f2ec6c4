"""Whether a placement's confidence is honest, by placing held-out speakers of Common Voice.

    python benchmarks/placement_calibration.py

A language is taken out of the references, and one or a few of its speakers are placed. The truth
is the placement of all its other speakers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from common_voice_atlas import ENCODER, real_clips

from isophone.warehouse.placement.ranking import rank_references
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.study.atlas import BuiltInAtlas
from isophone.warehouse.study.clips import Clips

FOLDS = 9
FEWEST_CLIPS = 3
SETS_PER_LANGUAGE = 3


class Trial(NamedTuple):
    coverage: float
    coverage_of_nearest_five: float
    p_nearest: float
    is_nearest: bool


def trials(atlas: Clips, n_speakers: int) -> Iterator[Trial]:
    nuisance = BuiltInAtlas(ENCODER, "decoder").nuisance
    for fold in range(FOLDS):
        references = ReferenceSpace(atlas[atlas.codes % FOLDS != fold], nuisance)
        for language in atlas.names[fold::FOLDS]:
            clips = atlas.of(language)
            speakers, counts = np.unique(clips.speakers, return_counts=True)
            speakers = speakers[np.argsort(-counts, kind="stable")]
            for first in range(0, SETS_PER_LANGUAGE * n_speakers, n_speakers):
                placed = np.isin(clips.speakers, speakers[first : first + n_speakers])
                if placed.sum() >= FEWEST_CLIPS and len(speakers) - n_speakers >= 5:
                    yield trial(clips[placed], clips[~placed], references)


def trial(placed: Clips, others: Clips, references: ReferenceSpace) -> Trial:
    distances = references.estimate([others]).distances[-1, :-1]
    truth = dict(zip(references.names, distances, strict=True))
    ranking = rank_references(placed, references)
    covered = [r["distance_low"] <= truth[r["neighbor"]] <= r["distance_high"] for r in ranking]
    is_nearest = truth[ranking[0]["neighbor"]] == distances.min()
    return Trial(np.mean(covered), np.mean(covered[:5]), ranking[0]["p_nearest"], is_nearest)


def main() -> None:
    atlas = real_clips()
    for n_speakers in (1, 2, 5):
        results = np.array(list(trials(atlas, n_speakers)))
        every, nearest = results[:, :2].mean(axis=0)
        print(f"{ENCODER}, {n_speakers} speaker(s), {len(results)} sets")
        print(f"  90% intervals cover {every:.0%} of all distances, {nearest:.0%} of the top five")
        for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 1)):
            band = results[(results[:, 2] > low) & (results[:, 2] <= high)]
            said, found = band[:, 2:].mean(axis=0)
            print(f"  p_nearest {low} to {high}: said {said:.0%}, was {found:.0%} of {len(band)}")


if __name__ == "__main__":
    main()
