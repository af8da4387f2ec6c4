"""Whether sample sizes move the distances, and whether noise alone makes findings.

    python benchmarks/null_and_bias.py [--studies 20] [--seed 0] [CASE ...]

Every simulated study goes the way that a build does: outlier filter, fit, distances, intervals and
support. The peer is the plain cosine between centroids, with a tenth of the clips dropped.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from common_voice_atlas import real_clips
from numpy.random import Generator
from simulated_studies import (
    DIMENSIONS,
    Population,
    Speakers,
    as_clips,
    made_up,
    shuffled_speakers,
    sister_centres,
    true_distances,
)

from isophone.analytics.arrays import Floats
from isophone.analytics.spaces.selection import ranks_within
from isophone.analytics.trees.clustering import upgma
from isophone.warehouse.distances.estimates import estimate_of
from isophone.warehouse.distances.samples import refitted_distances
from isophone.warehouse.placement.ranking import rank_references
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.placement.verdict import Evidence, judge
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import fit, used_clips
from isophone.warehouse.spaces.studies import Study
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.trees.trees import supports_of

DEFAULT = Settings(min_clips=2)
PLAIN = Settings(min_clips=2, correct_noise=False, outlier_share=0.1)
LARGE, TEN = [2] * 100, [2] * 5
UNEVEN = [[3] * 100] * 8 + [[3] * 4] * 22
SISTERS = {
    "1,000 clips each": ([10] * 100, [10] * 100),
    "one with 10 clips": ([10] * 100, TEN),
    "both with 10 clips": (TEN, TEN),
    "two speakers each": ([100, 100], [100, 100]),
    "one speaker each": ([30], [30]),
}


def study_of(clips: Clips, settings: Settings) -> Study:
    return Study("simulated", settings, used_clips(clips, settings), None)


def distances(clips: Clips, settings: Settings) -> Floats:
    return refitted_distances(study_of(clips, settings))


def highest_support(clips: Clips, settings: Settings) -> float:
    study = study_of(clips, settings)
    estimate = estimate_of(study, study.fit(study.clips))
    (support,) = supports_of([upgma(refitted_distances(study))], estimate, settings)
    return max(support.values(), default=0)


def structureless(sizes: Sequence[Speakers], rng: Generator) -> Clips:
    return made_up(np.zeros((len(sizes), DIMENSIONS)), sizes, rng)


def sister_bias(sizes: tuple[Speakers, Speakers], settings: Settings, rng: Generator) -> float:
    """Of four pairs of sisters, among 16 other languages of 60 clips."""
    centres, first = sister_centres(24, rng), np.arange(0, 8, 2)
    found = distances(made_up(centres, [*sizes] * 4 + [[2] * 30] * 16, rng), settings)
    return float((found - true_distances(centres))[first, first + 1].mean())


def shift_when_cut(clips: Clips, whole: Floats, settings: Settings, rng: Generator) -> float:
    """Half of the languages keep 10 clips. This is for a cut one and its cut nearest three."""
    n = len(clips.names)
    is_cut = rng.permutation(n) < n // 2
    kept = ~is_cut[clips.codes] | (ranks_within(clips.codes, rng.random(len(clips))) < 10)
    is_near = whole.argsort(axis=1).argsort(axis=1) <= 3
    pairs = is_near & np.outer(is_cut, is_cut) & ~np.eye(n, dtype=bool)
    return float((distances(clips[kept], settings) - whole)[pairs].mean())


def coverage(clips: Clips, truth: Floats, settings: Settings) -> tuple[float, float]:
    """The share of intervals that hold the truth: of all pairs, and of the closest 4.5%."""
    study, pairs = study_of(clips, settings), np.triu_indices(len(truth), 1)
    low, high = estimate_of(study, study.fit(study.clips)).intervals()
    held = ((low <= truth) & (truth <= high))[pairs]
    return held.mean(), held[truth[pairs].argsort()[: int(0.045 * len(held))]].mean()


def population_truth(population: Population, clips_each: int, rng: Generator) -> Floats:
    census = population.draw(400, min(clips_each, 2), rng)
    return true_distances(fit(census, DEFAULT).transform(population.centres))


def verdicts_among_noise(real: Clips, rng: Generator) -> list[str]:
    """Real speakers are dealt into 20 references and 8 sets."""
    dealt = shuffled_speakers(real, 28, rng)
    references = ReferenceSpace(dealt[dealt.codes < 20])
    sets = (dealt.of(name) for name in dealt.names[20:])
    return [
        judge(
            [row | {"subfamily": None} for row in rank_references(own, references)],
            references,
            limits=None,
            evidence=Evidence(len(own), 5.0 * len(own), is_unusual=False),
        )[0]
        for own in sets
    ]


def harm_of_wrong_clips(clips: Clips, settings: Settings, rng: Generator) -> Floats:
    """A tenth of each language's clips get the next one's label, in a random order of languages.

    This gives the mean change of all distances and of the closest 5%, against leaving those clips
    out, and the share of the other clips that the filter drops when they are left out.
    """
    n, ranks = len(clips.names), ranks_within(clips.codes, rng.random(len(clips)))
    is_wrong = ranks < np.bincount(clips.codes)[clips.codes] // 10
    order = rng.permutation(n)
    labels = np.where(is_wrong, np.roll(order, 1)[order.argsort()][clips.codes], clips.codes)
    speakers = np.where(is_wrong, len(clips) + np.arange(len(clips)), clips.speaker_codes)
    clean, pairs = study_of(clips[~is_wrong], settings), np.triu_indices(n, 1)
    before = refitted_distances(clean)[pairs]
    change = abs(distances(as_clips(clips.vectors, labels, speakers), settings)[pairs] - before)
    dropped = 1 - len(clean.clips) / (~is_wrong).sum()
    return np.array([change.mean(), change[before <= np.quantile(before, 0.05)].mean(), dropped])


Trial = Callable[[Settings, Generator], object]


def cases() -> Iterator[tuple[str, str, Trial]]:
    real = real_clips()
    for name, sizes in {"uneven": UNEVEN, "four": [TEN] * 4, "few voices": [[8] * 4] * 12}.items():
        yield "null", f"{name}: support over 0.8", _with_support(sizes)
    yield (
        "null",
        "real speakers shuffled: support over 0.8",
        lambda s, rng: highest_support(shuffled_speakers(real, 30, rng), s) > 0.8,
    )
    for name, pair in SISTERS.items():
        yield "bias", f"sisters, {name}: bias", _with_sisters(pair)
    whole = {s.correct_noise: distances(real, s) for s in (DEFAULT, PLAIN)}
    yield (
        "cut",
        "real close pairs cut to 10 clips: shift",
        lambda s, rng: shift_when_cut(real, whole[s.correct_noise], s, rng),
    )
    yield "coverage", "made up, 100 x 2: all, sisters", _with_made_up_intervals(LARGE)
    yield "coverage", "made up, 5 x 2: all, sisters", _with_made_up_intervals(TEN)
    for n_speakers, clips_each in ((5, 10), (10, 5), (25, 2)):
        trial = _with_real_intervals(Population.of(real), n_speakers, clips_each)
        yield "coverage", f"real speakers, {n_speakers} x {clips_each}: all, closest", trial
    yield (
        "wrong",
        "a tenth wrong: change of all, of closest; clean clips dropped",
        lambda s, rng: harm_of_wrong_clips(real, s, rng),
    )


def _with_support(sizes: Sequence[Speakers]) -> Trial:
    return lambda settings, rng: highest_support(structureless(sizes, rng), settings) > 0.8


def _with_sisters(sizes: tuple[Speakers, Speakers]) -> Trial:
    return lambda settings, rng: sister_bias(sizes, settings, rng)


def _with_made_up_intervals(speakers: Speakers) -> Trial:
    def trial(settings: Settings, rng: Generator) -> object:
        centres = sister_centres(24, rng)
        return coverage(made_up(centres, [speakers] * 24, rng), true_distances(centres), settings)

    return trial


def _with_real_intervals(population: Population, n_speakers: int, clips_each: int) -> Trial:
    truth = cache(lambda: population_truth(population, clips_each, np.random.default_rng(0)))
    return lambda s, rng: coverage(population.draw(n_speakers, clips_each, rng), truth(), s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help="null, bias, cut, coverage, wrong or place")
    parser.add_argument("--studies", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    def generators() -> Iterator[Generator]:
        return (np.random.default_rng([given.seed, study]) for study in range(given.studies))

    def mean(trial: Trial, settings: Settings) -> str:
        results = np.array([trial(settings, rng) for rng in generators()], float)
        means, errors = results.mean(axis=0), results.std(axis=0, ddof=1) / len(results) ** 0.5
        pairs = zip(np.ravel(means), np.ravel(errors), strict=True)
        return ", ".join(f"{value:.3f} ± {error:.3f}" for value, error in pairs)

    print("| Case | Default | Plain |\n|---|---|---|")
    for kind, name, trial in cases():
        if kind in (given.kinds or [kind]):
            print(f"| {name} | {mean(trial, DEFAULT)} | {mean(trial, PLAIN)} |", flush=True)
    if "place" in (given.kinds or ["place"]):
        real = real_clips()
        print(Counter(one for rng in generators() for one in verdicts_among_noise(real, rng)))


if __name__ == "__main__":
    main()
