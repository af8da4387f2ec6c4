"""Whether sample sizes move the distances, and whether noise alone makes findings.

    python benchmarks/null_and_bias.py [--studies 20] [--seed 0] [KIND ...]

Every simulated study is ingested and built, once in the default encoder's built-in space and once
in a space that is fitted on it. Real speakers are those of the 54 languages.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from common_voice_atlas import default_atlas, real_clips, vectors_at
from numpy.random import Generator
from simulated_studies import (
    CLIP_VARIANCE,
    SPEAKER_VARIANCE,
    Population,
    Result,
    Speakers,
    as_clips,
    built,
    made_up,
    shuffled_speakers,
    sister_centres,
    true_distances,
)

from isophone.analytics.arrays import Floats, cosine_distances
from isophone.analytics.spaces.lda import Fit, Method
from isophone.analytics.spaces.selection import ranks_within
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.clips import Clips
from isophone.warehouse.spaces import atlas_space, shrinkage_of

LARGE, TEN = [2] * 100, [2] * 5
UNEVEN = [[3] * 100] * 8 + [[3] * 4] * 22
SISTERS = {
    "1,000 clips each": ([10] * 100, [10] * 100),
    "one with 10 clips": ([10] * 100, TEN),
    "both with 10 clips": (TEN, TEN),
    "two speakers each": ([100, 100], [100, 100]),
    "one speaker each": ([30], [30]),
}
LANGUAGE_SQUARE = 70  # the median of the 54 languages, in the built-in space


@dataclass(frozen=True)
class Setting:
    """A kind of space, and the studies that are drawn for it."""

    is_built_in: bool
    generators: Callable[[], list[Generator]]

    @cached_property
    def real(self) -> Clips:
        """In the built-in space these are coordinates, as they are for speakers new to it."""
        if not self.is_built_in:
            return real_clips()
        return atlas_space(default_atlas()).locate(real_clips(DEFAULT_ENCODER))

    def centres(self, n_languages: int, rng: Generator) -> Floats:
        if not self.is_built_in:
            return sister_centres(n_languages, rng)
        width = self.real.vectors.shape[1]
        return sister_centres(n_languages, rng, width) * (LANGUAGE_SQUARE / width) ** 0.5

    def made_up(self, centres: Floats, sizes: Sequence[Speakers], rng: Generator) -> Clips:
        if not self.is_built_in:
            return made_up(centres, sizes, rng, (SPEAKER_VARIANCE, CLIP_VARIANCE))
        noise, width = atlas_space(default_atlas()).noise, centres.shape[1]
        return made_up(centres, sizes, rng, (noise.voice_noise / width, noise.clip_noise / width))

    def truth(self, centres: Floats) -> Floats:
        return cosine_distances(centres, centres) if self.is_built_in else true_distances(centres)

    def built(self, studies: Sequence[Clips], with_trees: bool = False) -> list[Result]:
        studies = list(map(vectors_at, studies)) if self.is_built_in else studies
        return built(studies, self.is_built_in, with_trees)

    def null(self, sizes: Sequence[Speakers] | None) -> list[bool]:
        """Whether samples of one language, or real speakers dealt at random, make a firm group."""

        def study(rng: Generator) -> Clips:
            if sizes is None:
                return shuffled_speakers(self.real, 30, rng)
            return self.made_up(self.centres(2, rng)[[0] * len(sizes)], sizes, rng)

        results = self.built(list(map(study, self.generators())), with_trees=True)
        return [result.highest_support > 0.8 for result in results]

    def sister_bias(self, sizes: tuple[Speakers, Speakers]) -> list[float]:
        """Of four pairs of sisters, among 16 other languages of 60 clips."""
        drawn = [(self.centres(24, rng), rng) for rng in self.generators()]
        studies = [self.made_up(own, [*sizes] * 4 + [[2] * 30] * 16, rng) for own, rng in drawn]
        first = np.arange(0, 8, 2)
        return [
            mean_of((result.distances - self.truth(own))[first, first + 1])
            for (own, _), result in zip(drawn, self.built(studies), strict=True)
        ]

    def shift_when_cut(self) -> list[float]:
        """Half of the languages keep 10 clips. This is for a cut one and its cut nearest three."""
        clips, generators = self.real, self.generators()
        cuts = [rng.permutation(len(clips.names)) < len(clips.names) // 2 for rng in generators]
        studies = [
            clips[~cut[clips.codes] | (ranks_within(clips.codes, rng.random(len(clips))) < 10)]
            for cut, rng in zip(cuts, generators, strict=True)
        ]
        whole, *results = self.built([clips, *studies])
        is_near = whole.distances.argsort(axis=1).argsort(axis=1) < 3
        return [
            mean_of((result.distances - whole.distances)[is_near & np.outer(cut, cut)])
            for cut, result in zip(cuts, results, strict=True)
        ]

    def made_up_coverage(self, speakers: Speakers) -> list[tuple[float, float]]:
        drawn = [(self.centres(24, rng), rng) for rng in self.generators()]
        results = self.built([self.made_up(own, [speakers] * 24, rng) for own, rng in drawn])
        return [
            coverage(one, self.truth(own)) for (own, _), one in zip(drawn, results, strict=True)
        ]

    def real_coverage(self, n_speakers: int, clips_each: int) -> list[tuple[float, float]]:
        population = Population.of(self.real)
        centres = population.centres
        if not self.is_built_in:
            census = population.draw(400, min(clips_each, 2), np.random.default_rng(0))
            method = Method(shrinkage_of(None, False), balanced=True)
            centres = Fit(census.vectors, census.codes, method).space.transform(centres)
        studies = [population.draw(n_speakers, clips_each, rng) for rng in self.generators()]
        return [coverage(result, self.truth(centres)) for result in self.built(studies)]

    def harm_of_wrong_clips(self) -> list[tuple[float, float, float]]:
        """A tenth of each language's clips get another's label. This gives the mean change of all
        distances and of the closest 5%, and the share of the clips dropped when none is wrong."""
        clips, n, studies = self.real, len(self.real.names), []
        for rng in self.generators():
            ranks, order = ranks_within(clips.codes, rng.random(len(clips))), rng.permutation(n)
            is_wrong = ranks < np.bincount(clips.codes)[clips.codes] // 10
            labels = np.where(
                is_wrong, np.roll(order, 1)[order.argsort()][clips.codes], clips.codes
            )
            speakers = np.where(is_wrong, len(clips) + np.arange(len(clips)), clips.speaker_codes)
            seconds = clips.seconds[np.argsort(labels, kind="stable")]
            studies += [
                clips[~is_wrong],
                replace(as_clips(clips.vectors, labels, speakers), seconds=seconds),
            ]
        results, pairs, found = self.built(studies), np.triu_indices(n, 1), []
        for clean, before, after in zip(studies[::2], results[::2], results[1::2], strict=True):
            change = abs(after.distances - before.distances)[pairs]
            closest = before.distances[pairs].argsort()[: len(change) // 20]
            found.append((mean_of(change), mean_of(change[closest]), before.n_dropped / len(clean)))
        return found


def mean_of(values: Floats) -> float:
    """A pair with no distance counts in no mean."""
    return float(np.nanmean(values))


def coverage(result: Result, truth: Floats) -> tuple[float, float]:
    """The share of intervals that hold the truth: of all pairs, and of the closest 4.5%."""
    pairs = np.triu_indices(len(truth), 1)
    low, high, truth = result.low[pairs], result.high[pairs], truth[pairs]
    held = np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high))
    return mean_of(held), mean_of(held[truth.argsort()[: int(0.045 * len(held))]])


def cases() -> Iterator[tuple[str, str, Callable[[Setting], Sequence[object]]]]:
    nulls = {
        "uneven": UNEVEN,
        "four": [TEN] * 4,
        "few voices": [[8] * 4] * 12,
        "real speakers": None,
    }
    for name, sizes in nulls.items():
        yield "null", f"{name}: support over 0.8", partial(Setting.null, sizes=sizes)
    for name, pair in SISTERS.items():
        yield "bias", f"sisters, {name}: bias", partial(Setting.sister_bias, sizes=pair)
    yield "cut", "real close pairs cut to 10 clips: shift", Setting.shift_when_cut
    for name, speakers in {"100 x 2": LARGE, "5 x 2": TEN}.items():
        yield (
            "coverage",
            f"made up, {name}: all, sisters",
            partial(Setting.made_up_coverage, speakers=speakers),
        )
    for n, each in ((2, 10), (5, 10), (10, 5), (25, 2)):
        trial = partial(Setting.real_coverage, n_speakers=n, clips_each=each)
        yield "coverage", f"real speakers, {n} x {each}: all, closest", trial
    yield (
        "wrong",
        "a tenth wrong: change of all, of closest; clean clips dropped",
        Setting.harm_of_wrong_clips,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help="null, bias, cut, coverage or wrong")
    parser.add_argument("--studies", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    def generators() -> list[Generator]:
        return [np.random.default_rng([given.seed, study]) for study in range(given.studies)]

    def mean(found: Sequence[object]) -> str:
        results = np.array(found, float)
        results = results[~np.isnan(results.reshape(len(results), -1)).any(axis=1)]
        means, errors = results.mean(axis=0), results.std(axis=0, ddof=1) / len(results) ** 0.5
        pairs = zip(np.ravel(means), np.ravel(errors), strict=True)
        lacking = f" ({len(found) - len(results)} had no distance)" * (len(results) < len(found))
        return ", ".join(f"{value:.3f} ± {error:.3f}" for value, error in pairs) + lacking

    settings = [Setting(is_built_in, generators) for is_built_in in (True, False)]
    print("| Case | Built-in | Fitted |\n|---|---|---|")
    for kind, name, trial in cases():
        if kind in (given.kinds or [kind]):
            print(f"| {name} | {' | '.join(mean(trial(one)) for one in settings)} |", flush=True)


if __name__ == "__main__":
    main()
