from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.resampling import resampled
from isophone.analytics.trees.clustering import clade_shares, greedy_consensus, supports, upgma
from isophone.analytics.trees.nodes import node_rows
from isophone.warehouse.groups import families_among
from isophone.warehouse.pairs import Matrix, SamplesOfSize, read_samples, speech_matrices
from isophone.warehouse.samples import samples_of
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of, where

FEWEST_LANGUAGES = 3
FEWEST_IN_FAMILY = 5


def model(dbt: Any, session: Any) -> pa.Table:
    """Each node's row also describes its tree."""
    settings, facts = settings_of(dbt.ref("int_settings")), rows_of(dbt.ref("int_language_facts"))
    matrices = speech_matrices(dbt.ref("int_measured_pairs"), FEWEST_LANGUAGES)
    speakers, samples = (
        dbt.ref("speaker_coordinates"),
        dbt.ref("int_samples").filter("has_direction"),
    )
    disjoint = dbt.ref("int_sample_distances").filter("is_for_consensus")

    def rows(encoder: str, matrix: Matrix) -> Iterator[Row]:
        resamples: Iterable[Floats] = ()
        if settings.correct_noise:
            own = samples_of(where(speakers, encoder=encoder), where(samples, encoder=encoder))
            resamples = resampled(matrix.distances, own, settings.n_resamples, settings.seed)
        yield from _upgma_trees(matrix, facts, resamples, settings.n_resamples)
        for dealt in read_samples(where(disjoint, encoder=encoder)):
            yield from _consensus_tree(dealt, matrix)

    return from_rows(
        "encoder varchar, tree varchar, node integer, parent integer, language varchar, "
        "height double, branch_length double, position double, n_leaves integer, "
        "members varchar[], support double, "
        "kind varchar, n_replicates integer, sample_size integer",
        (row | {"encoder": name} for name, own in matrices.items() for row in rows(name, own)),
    )


def _upgma_trees(
    matrix: Matrix, facts: list[Row], resamples: Iterable[Floats], n_resamples: int
) -> Iterator[Row]:
    names = matrix.languages
    families = sorted(families_among(set(names), facts).items())
    chosen = [
        ("overall", "overall", set(names)),
        *((name, "family", keys) for name, keys in families if len(keys) >= FEWEST_IN_FAMILY),
    ]
    trees = [
        upgma(matrix.distances, [leaf for leaf, name in enumerate(names) if name in members])
        for _, _, members in chosen
    ]
    for (name, kind, _), tree, shares in zip(
        chosen, trees, supports(trees, resamples), strict=True
    ):
        about = {"tree": name, "kind": kind, "n_replicates": n_resamples if shares else None}
        yield from (about | node for node in node_rows(tree, names, shares))


def _consensus_tree(samples: SamplesOfSize, matrix: Matrix) -> Iterator[Row]:
    shares = clade_shares([upgma(distances) for distances in samples.matrices])
    tree = greedy_consensus(shares, matrix.among(samples.languages))
    del shares[tree.clade]
    about = {"tree": "consensus", "kind": "consensus"}
    sizes = {"sample_size": samples.size, "n_replicates": len(samples.matrices)}
    yield from (node | about | sizes for node in node_rows(tree, samples.languages, shares))
