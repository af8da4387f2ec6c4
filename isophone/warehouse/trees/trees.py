"""The overall, family and consensus trees, and their agreement with Glottolog."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.stability import consensus_plan
from isophone.analytics.trees.clustering import Clade, Tree, clade_shares, greedy_consensus, upgma
from isophone.analytics.trees.triplets import triplet_agreement
from isophone.warehouse.distances.corrected import CorrectedStudy
from isophone.warehouse.distances.estimates import Estimate, estimate_of
from isophone.warehouse.distances.matrices import Matrix, speech_matrices
from isophone.warehouse.distances.stability import DisjointSamples
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.studies import fitted_studies
from isophone.warehouse.study.groups import families_among
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of

FEWEST_LANGUAGES = 3
FEWEST_IN_FAMILY = 5


def nodes_table(distances: Relation, facts: Relation, *study_inputs: Relation) -> pa.Table:
    """Each node's row also describes its tree."""
    matrices = speech_matrices(distances, FEWEST_LANGUAGES)

    def rows() -> Iterator[Row]:
        for study, space in fitted_studies(*study_inputs):
            if matrix := matrices.get(study.encoder):
                estimate = estimate_of(study, space)
                trees = list(_upgma_trees(matrix, rows_of(facts), estimate, study.settings))
                if not _is_noise(estimate):
                    trees += _consensus_tree(DisjointSamples.of(study))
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
    resamples = list(estimate.resampled_distances(settings.n_resamples, settings.seed))
    for name, kind, members in [
        ("overall", "overall", set(names)),
        *((name, "family", keys) for name, keys in families if len(keys) >= FEWEST_IN_FAMILY),
    ]:
        leaves = [leaf for leaf, language in enumerate(names) if language in members]
        tree, support = supported_tree(matrix.distances, leaves, estimate, resamples)
        about = {"tree": name, "kind": kind, "n_replicates": len(resamples) if support else None}
        yield from ({**about, **node} for node in _nodes(tree, names, support))


def supported_tree(
    distances: Floats, leaves: list[int], estimate: Estimate, resamples: list[Floats]
) -> tuple[Tree, dict[Clade, float]]:
    """The tree of some of the languages, and the support of each group that can be given one."""
    tree = upgma(distances, leaves)
    if _is_noise(estimate):
        return tree, {}
    support = _support(tree, resamples).items()
    return tree, {clade: share for clade, share in support if clade.isdisjoint(estimate.obstacles)}


def tree_rows(distances: Floats, names: list[str], resamples: list[Floats]) -> list[Row]:
    """The tree of any matrix, as `tree_nodes` would hold it."""
    tree = upgma(distances)
    return list(_nodes(tree, names, _support(tree, resamples) if resamples else {}))


def _support(tree: Tree, resamples: list[Floats]) -> dict[Clade, float]:
    shares = clade_shares([upgma(resample, sorted(tree.leaves)) for resample in resamples])
    return {clade: shares.get(clade, 0.0) for clade in tree.clades() - {tree.clade}}


def _consensus_tree(pool: DisjointSamples) -> Iterator[Row]:
    if plan := consensus_plan(pool.size):
        matrices = pool.distances(*plan)
        shares = clade_shares([upgma(matrix) for matrix in matrices])
        tree = greedy_consensus(shares, np.mean(matrices, axis=0))
        del shares[tree.clade]
        about = {"tree": "consensus", "kind": "consensus"}
        sizes = {"sample_size": plan[0], "n_replicates": plan[1]}
        yield from ({**about, **sizes, **node} for node in _nodes(tree, pool.languages, shares))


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
    agreement = triplet_agreement(
        [[node["node"] for node in nodes if name in node["members"]] for name in languages],
        [classified[name] for name in languages],
        settings.n_permutations,
        settings.seed,
    )
    return {**asdict(agreement), "n_languages": len(languages)} if agreement else None
