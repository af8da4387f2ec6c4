import csv
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from isophone.analytics.trees import split_weights
from isophone.analytics.trees.neighbornet import neighbor_net
from isophone.analytics.trees.outline import outline


def names(n):
    return [f"{row:03}" for row in range(n)]


def cosines(n, seed=0):
    return squareform(pdist(np.random.default_rng(seed).normal(size=(n, 8)), "cosine"))


def splits_of(distances, labels):
    net = neighbor_net(distances, labels)
    sides = zip(net.starts, net.stops, strict=True)
    members = [frozenset(labels[row] for row in net.order[start:stop]) for start, stop in sides]
    return dict(zip(members, net.weights, strict=True))


def distances_of(splits, labels):
    return sum(
        weight * np.not_equal.outer(*[[label in side for label in labels]] * 2)
        for side, weight in splits.items()
    )


def runs(n):
    return [frozenset(names(n)[i:j]) for i, j in combinations(range(1, n + 1), 2)]


@pytest.mark.parametrize("name", ["circular", "germanic"])
def test_it_returns_the_splits_that_other_programs_do(data, name):
    def table(kind):
        text = (data / "oracles" / f"neighbornet_{name}_{kind}.csv").read_text()
        return list(csv.reader(text.splitlines()))[1:]

    matrix = table("distances")
    found = splits_of(np.array([row[1:] for row in matrix], float), [row[0] for row in matrix])
    expected = {frozenset(row[0].split()): float(row[1]) for row in table("splits")}
    assert found == pytest.approx(expected, abs=1e-6)


def test_an_additive_matrix_gives_its_tree_and_says_so():
    labels = list("abcde")
    tree = {"bcde": 0.3, "b": 0.1, "c": 0.7, "d": 0.2, "e": 0.4, "bd": 0.25, "bde": 0.05}
    tree = {frozenset(side): weight for side, weight in tree.items()}
    distances = distances_of(tree, labels)
    assert splits_of(distances, labels) == pytest.approx(tree)
    network = neighbor_net(distances, labels)
    assert network.is_tree
    assert network.fit == pytest.approx(1)
    assert not neighbor_net(cosines(8), names(8)).is_tree


@pytest.mark.parametrize("seed", range(5))
def test_any_tree_or_circular_system_is_recovered(seed):
    rng, labels = np.random.default_rng(seed), names(25)
    clades = [frozenset([label]) for label in labels[1:]]
    tree = list(clades)
    while len(clades) > 1:
        clades.append(clades.pop(rng.integers(len(clades))) | clades.pop(0))
        tree.append(clades[-1])
    for sides in (tree, runs(25)):
        splits = {side: rng.uniform(0.1, 1) for side in sides}
        assert splits_of(distances_of(splits, labels), labels) == pytest.approx(splits)


@pytest.mark.parametrize("seed", range(6))
def test_weights_match_scipys_solver_on_the_full_design(seed):
    distances, labels = cosines(18, seed), names(18)
    design = np.column_stack([squareform(distances_of({run: 1.0}, labels)) for run in runs(18)])
    if seed % 2:  # nearly circular, so that most splits have weight
        rng = np.random.default_rng(seed)
        distances = squareform(design @ rng.random(153) + rng.normal(size=153))
    weights = split_weights.split_weights(distances)[1:, 1:][np.triu_indices(18, 1)]
    assert weights == pytest.approx(nnls(design, squareform(distances))[0], abs=1e-7)


@pytest.mark.parametrize("distances", [cosines(40), cosines(12).round(), 1 - np.eye(6)])
def test_row_order_changes_nothing_even_with_ties(distances):
    labels = names(len(distances))
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = splits_of(distances[np.ix_(order, order)], [labels[row] for row in order])
    assert shuffled == splits_of(distances, labels)


@pytest.mark.parametrize("n", range(5, 30))
def test_the_last_digits_of_the_distances_change_no_split(n):
    noise = np.random.default_rng(n).uniform(0, 1e-10, (n, n))
    moved = cosines(n) * (1 + noise + noise.T)
    assert splits_of(moved, names(n)).keys() == splits_of(cosines(n), names(n)).keys()


def test_290_languages_fit_in_bounded_memory():
    tracemalloc.start()
    network = neighbor_net(cosines(290), names(290))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sorted(network.order) == list(range(290))
    assert peak < 200e6


def test_too_many_splits_are_refused(monkeypatch):
    monkeypatch.setattr(split_weights, "MOST_SPLITS", 20)
    assert neighbor_net(cosines(30), names(30)) is None


def test_cutting_a_splits_edges_parts_its_taxa():
    network = neighbor_net(cosines(20), names(20))
    drawing = outline(network)
    a, b, splits = np.array(drawing.edges).T
    lengths = np.linalg.norm(drawing.points[a] - drawing.points[b], axis=1)
    assert lengths == pytest.approx(network.weights[splits])
    for split, (start, stop) in enumerate(zip(network.starts, network.stops, strict=True)):
        kept = splits != split
        graph = coo_array((lengths[kept], (a[kept], b[kept])), shape=(len(drawing.points),) * 2)
        parts = connected_components(graph, directed=False)[1][drawing.taxon_vertices]
        assert np.flatnonzero(parts != parts[0]).tolist() == list(range(start, stop))
