"""How often the 90% intervals of `language_distances` hold the true distance.

    python benchmarks/interval_coverage.py [--studies 40] [--recipe paper]

The population of a language is the mean vectors of its real speakers in the atlas. A simulated
study draws speakers from it with replacement, and goes the whole way that a build does: outlier
filter, fit, intervals. A drawn speaker is either that one vector, or shares 50 clips with the
others, each the vector plus the real deviation of some clip from its speaker's mean.

The true distance is between the populations' centroids. It is measured twice: in the space that
the study fitted, which is what the interval claims, and in the space that the population gives.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats, cosine_distances, group_means
from isophone.analytics.spaces.lda import Space
from isophone.ingest.atlas import atlas_named
from isophone.warehouse.distances.intervals import speaker_sample
from isophone.warehouse.settings import Settings, resolve_settings
from isophone.warehouse.spaces.fitting import used_clips
from isophone.warehouse.spaces.studies import Study
from isophone.warehouse.study.atlas import atlas_clips
from isophone.warehouse.study.clips import Clips

ENCODER = "whisper-base"
CLIPS_IN_LANGUAGE = 50


@dataclass(frozen=True)
class Population:
    speakers: Floats
    languages: Codes  # of each speaker
    clip_deviations: Floats

    @classmethod
    def of_atlas(cls) -> "Population":
        atlas = atlas_named(ENCODER)
        clips, codes = atlas_clips(atlas).known_speakers()
        means, counts = group_means(clips.vectors, codes), np.bincount(codes)[codes]
        scale = np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
        deviations = ((clips.vectors - means[codes]) * scale)[counts > 1]
        languages = clips.codes[np.unique(codes, return_index=True)[1]]
        return cls(means, languages, deviations)

    def study(
        self, n_speakers: int, clips_each: int, settings: Settings, rng: np.random.Generator
    ) -> Study:
        own = [np.flatnonzero(self.languages == code) for code in np.unique(self.languages)]
        drawn = np.concatenate([rng.choice(rows, n_speakers) for rows in own])
        speakers = np.repeat(np.arange(len(drawn)), clips_each)
        vectors = self.speakers[drawn[speakers]]
        if clips_each > 1:
            vectors += rng.choice(self.clip_deviations, len(vectors))
        numbers = (np.arange(len(vectors)), self.languages[drawn[speakers]], speakers)
        labels = [np.array([f"{number:06}" for number in column], object) for column in numbers]
        clips = Clips(labels[0], labels[1], labels[2], vectors.astype(np.float32))
        return Study(ENCODER, settings, used_clips(clips, settings), None)

    def distances(self, space: Space) -> Floats:
        centroids = space.transform(group_means(self.speakers, self.languages))
        centred = centroids - centroids.mean(axis=0)
        return cosine_distances(centred, centred)


def coverage(n_speakers: int, clips_each: int, n_studies: int, recipe: str = "default") -> Floats:
    """Rows: in the study's space, in the population's. Columns: all pairs, the closest 5%."""
    population, rng = Population.of_atlas(), np.random.default_rng(0)
    settings = resolve_settings({"recipe": recipe, "min_clips": 2})
    census = population.study(200, min(clips_each, 2), settings, rng)
    pairs = np.triu_indices(len(census.clips.names), 1)
    ideal = population.distances(census.fit(census.clips))[pairs]
    closest = ideal <= np.quantile(ideal, 0.05)
    shares = []
    for _ in range(n_studies):
        study = population.study(n_speakers, clips_each, settings, rng)
        space = study.fit(study.clips)
        low, high = (bound[pairs] for bound in speaker_sample(study, space).intervals())
        truths = np.array([population.distances(space)[pairs], ideal])
        held = (low <= truths) & (truths <= high)
        given = ~np.isnan(low)
        shares.append([held[:, chosen].mean(axis=1) for chosen in (given, given & closest)])
    return np.mean(shares, axis=0).T


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage of the 90% intervals, by simulation.")
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    arguments = parser.parse_args()
    print("| Speakers | Clips each | All pairs | Closest 5% | Population's space: all | Closest |")
    print("|---|---|---|---|---|---|")
    for n_speakers in (5, 10, 25):
        # Plain LDA needs more clips than dimensions.
        alone = [1] if arguments.recipe == "default" else []
        for clips_each in (*alone, CLIPS_IN_LANGUAGE // n_speakers):
            shares = coverage(n_speakers, clips_each, arguments.studies, arguments.recipe)
            cells = " | ".join(f"{share:.1%}" for share in shares.ravel())
            print(f"| {n_speakers} | {clips_each} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
