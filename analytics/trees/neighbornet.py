"""NeighborNet (Bryant and Moulton 2004): a circular order of taxa, and weighted splits of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.trees.split_weights import circular_distances, split_weights


@dataclass(frozen=True)
class Network:
    """Split i parts the taxa `order[starts[i]:stops[i]]` from the rest, with `order[0]`."""

    order: Codes
    starts: Codes
    stops: Codes
    weights: Floats
    fit: float  # the share of the squared distances that the splits account for

    @property
    def is_tree(self) -> bool:
        """Whether no two splits cross."""
        starts, stops = self.starts[:, None], self.stops[:, None]
        return not ((starts < self.starts) & (self.starts < stops) & (stops < self.stops)).any()


def neighbor_net(distances: Floats, labels: Sequence[str]) -> Network | None:
    """None if the network has more splits than fit in bounded memory."""
    # Some steps are ties by construction, so the rows are first put in an order of their own.
    canonical = np.lexsort((np.array(labels), *np.sort(distances, axis=1).T))
    cycle = canonical[circular_order(distances[np.ix_(canonical, canonical)])]
    order = np.roll(cycle, -cycle.tolist().index(labels.index(min(labels))))
    ordered = distances[np.ix_(order, order)]
    weights = split_weights(ordered)
    if weights is None:
        return None
    starts, stops = np.nonzero(weights)
    unexplained = ((ordered - circular_distances(weights)) ** 2).sum()
    fit = 1 - unexplained / (ordered**2).sum() if unexplained else 1
    return Network(order, starts, stops, weights[starts, stops], float(fit))


def circular_order(distances: Floats) -> list[int]:
    """Join chains of taxa end to end. Each is stood for by a node for either end."""
    nodes, between = np.array(distances, float), np.array(distances, float)
    chains = [[taxon] for taxon in range(len(nodes))]
    ends = [[taxon] for taxon in range(len(nodes))]
    while len(chains) > 1:
        first, second = _closest_clusters(between)
        x, y = _closest_nodes(nodes, ends, first, second)
        if ends[first][-1] != x:
            chains[first].reverse()
            ends[first].reverse()
        if ends[second][0] != y:
            chains[second].reverse()
            ends[second].reverse()
        chains[first] += chains.pop(second)
        ends[first] += ends.pop(second)
        while len(ends[first]) > 2:
            _reduce(nodes, *ends[first][:3])
            del ends[first][1]
        between = np.delete(np.delete(between, second, axis=0), second, axis=1)
        between[first] = between[:, first] = _to_clusters(nodes[ends[first]], ends).mean(axis=0)
        between[first, first] = 0
    return chains[0]


def _closest_clusters(between: Floats) -> list[int]:
    """By neighbour joining's Q, on the mean distances between clusters of one or two nodes."""
    totals = between.sum(axis=1)
    criterion = (len(between) - 2) * between - np.add.outer(totals, totals)
    np.fill_diagonal(criterion, np.inf)
    return sorted(_first_lowest(criterion))


def _closest_nodes(
    nodes: Floats, clusters: list[list[int]], first: int, second: int
) -> tuple[int, int]:
    """The same criterion again, with the two chosen clusters taken apart."""
    xs, ys = clusters[first], clusters[second]
    others = [cluster for index, cluster in enumerate(clusters) if index not in (first, second)]
    rows = _to_clusters(nodes[xs + ys], [*([node] for node in xs + ys), *others])
    of_xs, of_ys = np.split(rows.sum(axis=1), [len(xs)])
    criterion = (rows.shape[1] - 2) * nodes[np.ix_(xs, ys)] - of_xs[:, None] - of_ys
    x, y = _first_lowest(criterion)
    return xs[x], ys[y]


def _first_lowest(criterion: Floats) -> tuple[int, int]:
    """The row and the column. Rounding must not be what breaks a tie."""
    is_tied = criterion <= (lowest := criterion.min()) + 1e-12 * abs(lowest)
    return divmod(int(is_tied.argmax()), criterion.shape[1])


def _to_clusters(rows: Floats, clusters: list[list[int]]) -> Floats:
    heads, tails = ([cluster[end] for cluster in clusters] for end in (0, -1))
    return (rows[:, heads] + rows[:, tails]) / 2


def _reduce(nodes: Floats, x: int, y: int, z: int) -> None:
    """Replace three linked nodes by two, which take the rows of the outer ones."""
    apart = (nodes[x, y] + nodes[x, z] + nodes[y, z]) / 3
    outer = [x, z]
    rows = (2 * nodes[outer] + nodes[y]) / 3
    rows[:, outer] = [[0, apart], [apart, 0]]
    nodes[outer], nodes[:, outer] = rows, rows.T
