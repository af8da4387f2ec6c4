"""NeighborNet's time and memory, beside SciPy's solver on the full design matrix.

    python benchmarks/neighbornet_speed.py

The targets are 2 s for 106 languages, and 60 s and 1 GB for 300. The peer only finds the weights
for our order, and is run where its matrix of n⁴/4 entries is small enough.
"""

import time
import tracemalloc
from itertools import combinations

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform

from isophone.analytics.arrays import Floats
from isophone.analytics.trees.neighbornet import neighbor_net

MOST_FOR_PEER = 54


def family_distances(n: int) -> Floats:
    """Cosine distances of points that are scattered about a dozen centres."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(12, 50))[rng.integers(12, size=n)] + rng.normal(size=(n, 50))
    return squareform(pdist(points, "cosine"))


def peer_seconds(ordered: Floats) -> float:
    start, taxa = time.perf_counter(), np.arange(len(ordered))
    sides = [(i <= taxa) & (taxa < j) for i, j in combinations(range(1, len(taxa) + 1), 2)]
    design = np.column_stack([pdist(side[:, None], "hamming") for side in sides])
    nnls(design, squareform(ordered))
    return time.perf_counter() - start


def main() -> None:
    print("| Languages | Splits | Fit | Seconds | Peak MB | Times faster than the dense solver |")
    print("|---|---|---|---|---|---|")
    for n in (54, 106, 300, 844):
        distances = family_distances(n)
        tracemalloc.start()
        start = time.perf_counter()
        network = neighbor_net(distances, [f"{row:03}" for row in range(n)])
        seconds = time.perf_counter() - start
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert network is not None
        ordered = distances[np.ix_(network.order, network.order)]
        ratio = f"{peer_seconds(ordered) / seconds:.0f}" if n <= MOST_FOR_PEER else ""
        figures = f"{network.fit:.3f} | {seconds:.2f} | {peak / 1e6:.0f} | {ratio}"
        print(f"| {n} | {len(network.weights)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
