"""How often each test finds a link between two traits that evolved along Glottolog's tree.

    python benchmarks/ancestry_simulation.py [RUNS]

The languages are the 54 of Common Voice. The traits are independent, or one has half of the other
added to it. The peer is a plain Mantel test.
"""

import sys
from collections.abc import Callable, Sequence

import numpy as np
from common_voice_atlas import calibrate, real_clips
from numpy.random import Generator
from scipy.spatial.distance import pdist

from isophone.analytics.arrays import Floats
from isophone.analytics.relationships.ancestry import Classification, Lineage
from isophone.analytics.relationships.permutation import PairTest
from isophone.warehouse.comparisons import classification_of
from isophone.warehouse.controls import TREE, Measures, controlled
from isophone.warehouse.settings import Settings

SETTINGS = Settings(n_permutations=199)
PLANTED = 0.5
Lengths = Callable[[int, Generator], float]  # of a branch, by its depth

# The branches' lengths, the number of dimensions of each trait, and the distance between two.
CASES: dict[str, tuple[Lengths, int, str]] = {
    "equal branches, one number": (lambda depth, rng: 1, 1, "euclidean"),
    "equal branches, 30 numbers": (lambda depth, rng: 1, 30, "euclidean"),
    "long deep branches, 16 numbers by cosine": (lambda depth, rng: 0.5**depth, 16, "cosine"),
    "random branches, 8 numbers": (lambda depth, rng: rng.exponential(), 8, "euclidean"),
    "random branches, 40 binary features": (lambda depth, rng: rng.exponential(), 40, "hamming"),
}


def real_tree() -> Classification:
    facts = calibrate.built_in_facts(real_clips().names)
    return classification_of([facts[name] for name in real_clips().names])


def evolved(lineages: Sequence[Lineage], lengths: Lengths, size: int, rng: Generator) -> Floats:
    """Two traits by Brownian motion, on the same branches."""
    paths = [
        [tuple(lineage[:depth]) for depth in range(1, len(lineage) + 1)] or [(str(number),)]
        for number, lineage in enumerate(lineages)
    ]
    steps = {
        branch: rng.normal(size=(2, size)) * np.sqrt(lengths(len(branch) - 1, rng))
        for branch in dict.fromkeys(branch for path in paths for branch in path)
    }
    return np.array([sum(steps[branch] for branch in path) for path in paths]).swapaxes(0, 1)


def rates(tree: Classification, case: str, effect: float, runs: int, seed: int = 1) -> Floats:
    """The share of runs with p ≤ 0.05: alone, given ancestry, and by a plain Mantel test."""
    lengths, size, metric = CASES[case]
    rng, (first, second) = np.random.default_rng(seed), np.triu_indices(len(tree.lineages), 1)
    mantel, found = PairTest.of(first, second, SETTINGS.n_permutations, seed), []
    measures = Measures(first, second, np.empty(0), {}, np.empty(0), tree)
    for _ in range(runs):
        one, other = evolved(tree.lineages, lengths, size, rng)
        traits = (trait - trait.mean(axis=0) for trait in (one, other + effect * one))
        speech, trait = (pdist(t > 0 if metric == "hamming" else t, metric) for t in traits)
        measures.speech, measures.others = speech, {"trait": trait}
        rows = [controlled(measures, "trait", controls, SETTINGS) for controls in ([], [TREE])]
        plain = mantel.run(speech, trait)
        found.append([*(row["permutation_p"] for row in rows if row), plain[1] if plain else 1])
    return (np.array(found) <= 0.05).mean(axis=0)


def main(runs: str = "400") -> None:
    tree = real_tree()
    for case in CASES:
        null, planted = rates(tree, case, 0, int(runs)), rates(tree, case, PLANTED, int(runs) // 4)
        print(
            f"{case}: false positives {null[0]:.1%} alone, {null[1]:.1%} given ancestry, "
            f"{null[2]:.1%} by Mantel; planted effect found {planted[1]:.0%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
