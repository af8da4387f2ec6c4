"""The overall, family and consensus trees, and their agreement with Glottolog."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from operator import itemgetter

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from more_itertools import flatten, map_reduce

from isophone.analytics.arrays import Floats
from isophone.analytics.trees.clustering import (
    Clade,
    Tree,
    clade_shares,
    greedy_consensus,
    supports,
    upgma,
)
from isophone.analytics.trees.triplets import triplet_agreement
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.distances.estimates import Estimate, estimate_of
from isophone.warehouse.distances.matrices import Matrix, speech_matrices
from isophone.warehouse.distances.samples import SamplesOfSize, read_samples
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.studies import fitted_studies
from isophone.warehouse.study.groups import families_among
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of, where

FEWEST_LANGUAGES = 3
FEWEST_IN_FAMILY = 5


def nodes_table(
    distances: Relation, facts: Relation, samples: Relation, *study_inputs: Relation
) -> pa.Table:
    """Each node's row also describes its tree."""
    matrices = speech_matrices(distances, FEWEST_LANGUAGES)

    def rows() -> Iterator[Row]:
        for study, space in fitted_studies(*study_inputs):
            if matrix := matrices.get(study.encoder):
                estimate = estimate_of(study, space)
                trees = list(_upgma_trees(matrix, rows_of(facts), estimate, study.settings))
                if not _is_noise(estimate):
                    own = where(samples, encoder=study.encoder).filter("is_for_consensus")
                    trees += flatten(map(_consensus_tree, read_samples(own)))
                for row in trees:
                    yield {"encoder": study.encoder, **row}

    return from_rows(
        "encoder varchar, tree varchar, node integer, parent integer, language varchar, "
        "height double, branch_length double, position double, n_leaves integer, "
        "members varchar[], support double, "
        "kind varchar, n_replicates integer, sample_size integer",
        rows(),
    )


def _is_noise(estimate: Estimate) -> bool:
    """A tree can be drawn through any noise, and resampling that same noise would support it."""
    return isinstance(estimate, CorrectedStudy) and not estimate.languages_differ


def _upgma_trees(
    matrix: Matrix, facts: list[Row], estimate: Estimate, settings: Settings
) -> Iterator[Row]:
    names = matrix.languages
    families = sorted(families_among(names, facts).items())
    chosen = [
        ("overall", "overall", set(names)),
        *((name, "family", keys) for name, keys in families if len(keys) >= FEWEST_IN_FAMILY),
    ]
    trees = [
        upgma(matrix.distances, [leaf for leaf, name in enumerate(names) if name in members])
        for _, _, members in chosen
    ]
    supported = zip(chosen, trees, supports_of(trees, estimate, settings), strict=True)
    for (name, kind, _), tree, support in supported:
        n_replicates = settings.n_resamples if support else None
        about = {"tree": name, "kind": kind, "n_replicates": n_replicates}
        yield from ({**about, **node} for node in _nodes(tree, names, support))


def supports_of(
    trees: list[Tree], estimate: Estimate, settings: Settings
) -> list[dict[Clade, float]]:
    """Of each group that can be given one."""
    if _is_noise(estimate):
        return [{} for _ in trees]
    resamples = estimate.resampled_distances(settings.n_resamples, settings.seed)
    return [
        {clade: share for clade, share in own.items() if clade.isdisjoint(estimate.obstacles)}
        for own in supports(trees, resamples)
    ]


def tree_rows(distances: Floats, names: list[str], resamples: list[Floats]) -> list[Row]:
    """The tree of any matrix, as `tree_nodes` would hold it."""
    tree = upgma(distances)
    return list(_nodes(tree, names, supports([tree], resamples)[0]))


def _consensus_tree(samples: SamplesOfSize) -> Iterator[Row]:
    shares = clade_shares([upgma(matrix) for matrix in samples.matrices])
    tree = greedy_consensus(shares, np.mean(samples.matrices, axis=0))
    del shares[tree.clade]
    about = {"tree": "consensus", "kind": "consensus"}
    sizes = {"sample_size": samples.size, "n_replicates": len(samples.matrices)}
    yield from ({**about, **sizes, **node} for node in _nodes(tree, samples.languages, shares))


def _nodes(tree: Tree, names: list[str], support: Mapping[Clade, float]) -> Iterator[Row]:
    nodes = list(tree.walk())
    numbers = {node.leaves: number for number, (node, _) in enumerate(nodes)}
    positions: dict[tuple[int, ...], float] = {(leaf,): n for n, leaf in enumerate(tree.leaves, 1)}
    for node, _ in reversed(nodes):
        if node.children:
            places = [positions[child.leaves] for child in node.children]
            positions[node.leaves] = sum(places) / len(places)
    for node, parent in nodes:
        yield {
            "node": numbers[node.leaves],
            "parent": numbers[parent.leaves] if parent else None,
            "language": None if node.children else names[node.leaves[0]],
            "height": node.height,
            "branch_length": (parent.height - node.height) / 2 if parent else None,
            "position": positions[node.leaves],
            "n_leaves": len(node.leaves),
            "members": [names[leaf] for leaf in node.leaves],
            "support": support.get(node.clade),
        }


def agreement_table(nodes: Relation, facts: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    classified = {
        row["language"]: row["classification"]
        for row in rows_of(facts)
        if row["is_genealogical"] and row["classification"]
    }
    trees = map_reduce(
        rows_of(nodes.order("encoder, tree, node")), lambda node: (node["encoder"], node["tree"])
    )
    return from_rows(
        "encoder varchar, tree varchar, permutation_p double, agreement double, "
        "chance_agreement double, n_triplets integer, n_languages integer, n_permutations integer",
        (
            {"encoder": encoder, "tree": tree, **row, "n_permutations": recipe.n_permutations}
            for (encoder, tree), own in trees.items()
            if (row := _agreement(own, classified, recipe))
        ),
    )


def _agreement(
    nodes: list[Row], classified: dict[str, list[str]], settings: Settings
) -> Row | None:
    languages = sorted(classified.keys() & set(nodes[0]["members"]))
    if len(languages) < FEWEST_LANGUAGES:
        return None
    groups = map_reduce(
        ((name, node["node"]) for node in nodes for name in node["members"]),
        itemgetter(0),
        itemgetter(1),
    )
    agreement = triplet_agreement(
        [groups[name] for name in languages],
        [classified[name] for name in languages],
        settings.n_permutations,
        settings.seed,
    )
    return {**asdict(agreement), "n_languages": len(languages)} if agreement else None
