"""Whether a placement's intervals are honest, by placing a few real speakers of each language.

    python benchmarks/placement_calibration.py [ENCODER]

The speakers are those of Common Voice, in the built-in space, and the references are the other
languages. The truth is the placement of all the language's other speakers.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from common_voice_atlas import default_atlas, real_clips

from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.place.measuring import Measurement
from isophone.warehouse.clips import Clips
from isophone.warehouse.spaces import atlas_space, has_enough_clips

FEWEST_CLIPS, FEWEST_OTHERS, SETS_PER_LANGUAGE = 3, 5, 3


def splits(real: Clips, n_speakers: int) -> Iterator[tuple[Clips, Clips]]:
    for clips in real.by_language():
        speakers, counts = np.unique(clips.speakers, return_counts=True)
        speakers = speakers[np.argsort(-counts, kind="stable")]
        for first in range(0, SETS_PER_LANGUAGE * n_speakers, n_speakers):
            placed = np.isin(clips.speakers, speakers[first : first + n_speakers])
            if placed.sum() >= FEWEST_CLIPS and len(speakers) - n_speakers >= FEWEST_OTHERS:
                yield clips[placed], clips[~placed]


def trials(encoder: str, n_speakers: int) -> Iterator[tuple[float, float, float, bool]]:
    """The share of intervals that hold, of all and of the nearest five; and for the nearest, its
    `p_nearest` and whether it is."""
    atlas, pairs = default_atlas(encoder), list(splits(real_clips(encoder), n_speakers))
    sets = [
        replace(part, languages=np.full(len(part), f"{number:04} {side}", object))
        for number, pair in enumerate(pairs)
        for side, part in enumerate(pair)
    ]
    references = atlas.clips[has_enough_clips(atlas.clips)]
    own_languages = {
        f"{number:04} {side}": references.ids[references.languages == part.names[0]]
        for number, pair in enumerate(pairs)
        for side, part in enumerate(pair)
    }
    measured = Measurement(atlas_space(atlas), references, sum(sets[1:], sets[0]), own_languages)
    for number in range(len(pairs)):
        ranking, others = (measured.ranking(f"{number:04} {side}") for side in (0, 1))
        if ranking and others:
            truth = {row["neighbor"]: row["distance"] for row in others}
            held = [
                r["distance_low"] <= truth[r["neighbor"]] <= r["distance_high"] for r in ranking
            ]
            chance = ranking[0]["p_nearest"]
            yield (
                np.mean(held),
                np.mean(held[:5]),
                chance,
                ranking[0]["neighbor"] == others[0]["neighbor"],
            )


def main(encoder: str = DEFAULT_ENCODER) -> None:
    for n_speakers in (1, 2, 5):
        results = np.array(list(trials(encoder, n_speakers)))
        every, nearest = results[:, :2].mean(axis=0)
        print(f"{n_speakers} speaker(s), {len(results)} sets")
        print(f"  90% intervals cover {every:.0%} of all distances, {nearest:.0%} of the top five")
        for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 1)):
            band = results[(results[:, 2] > low) & (results[:, 2] <= high)]
            said, found = band[:, 2:].mean(axis=0)
            print(f"  p_nearest {low} to {high}: said {said:.0%}, was {found:.0%} of {len(band)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
