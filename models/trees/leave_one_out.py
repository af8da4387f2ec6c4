from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Floats, centred, cosine_distances, rows_by_group
from isophone.analytics.spaces.lda import Fit, Method
from isophone.analytics.threads import side_by_side
from isophone.analytics.trees.clustering import merges_of, sister_groups
from isophone.warehouse.clips import Clips, read_clips
from isophone.warehouse.pairs import Matrix, speech_matrices
from isophone.warehouse.spaces import refitting_method
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of, where

# A choice of sister takes three languages besides the one that is left out.
FEWEST_LANGUAGES = 4
# A language has changed place if its old and new sister groups overlap less than this.
LEAST_OVERLAP = 0.5


def model(dbt: Any, session: Any) -> pa.Table:
    settings, vectors = settings_of(dbt.ref("int_settings")), dbt.ref("int_used_vectors")
    matrices = speech_matrices(dbt.ref("int_measured_pairs"), FEWEST_LANGUAGES)
    encoders = [row for row in rows_of(dbt.ref("int_encoders")) if row["encoder"] in matrices]
    samples = dbt.ref("int_samples").filter("has_direction and centre_share > 0").order("language")

    def without_each(encoder: Row) -> Iterable[Floats]:
        name = encoder["encoder"]
        if method := refitting_method(encoder, settings):
            return _refitted(read_clips(where(vectors, encoder=name)), method)
        if own := where(samples, encoder=name).select("square, centre_share").fetchall():
            return _recentred(matrices[name].distances, *np.transpose(own))
        return repeat(matrices[name].distances, len(matrices[name].languages))

    return from_rows(
        "encoder varchar, left_out varchar, language varchar, sisters_before varchar[], "
        "sisters_after varchar[], overlap double",
        (
            row | {"encoder": encoder["encoder"]}
            for encoder in encoders
            for row in _changes(matrices[encoder["encoder"]], without_each(encoder))
        ),
    )


def _refitted(clips: Clips, method: Method) -> Iterator[Floats]:
    fit = Fit(clips.vectors, clips.codes, method)
    for rows in rows_by_group(clips.codes):
        points = fit.without(rows).transform(clips.centroids)
        yield cosine_distances(points, points)


def _recentred(distances: Floats, squares: Floats, shares: Floats) -> Iterator[Floats]:
    """On the same axes, from the centre of the others."""
    products = (1 - distances) * np.sqrt(np.outer(squares, squares))
    for left_out, share in enumerate(shares):
        weights = np.where(np.arange(len(shares)) == left_out, 0, shares) / (shares.sum() - share)
        moved = centred(products, weights)
        scales = np.maximum(np.diag(moved), 1e-12) ** -0.5
        moved *= -scales
        moved *= scales[:, None]
        yield np.add(moved, 1, out=moved)


def _changes(matrix: Matrix, refits: Iterable[Floats]) -> Iterator[Row]:
    names, whole = matrix.languages, merges_of(matrix.distances)
    leaves = range(len(names))
    trees = side_by_side(
        lambda one: merges_of(one[1], without=one[0]), enumerate(refits), len(names)
    )
    for left_out, merges in enumerate(trees):
        before = sister_groups(whole, leaves, without=left_out)
        others = [leaf for leaf in leaves if leaf != left_out]
        for leaf, after in sorted(sister_groups(merges, others).items()):
            if before[leaf] == after:
                continue
            old, new = set(before[leaf]), set(after)
            if (overlap := len(old & new) / len(old | new)) < LEAST_OVERLAP:
                yield {
                    "left_out": names[left_out],
                    "language": names[leaf],
                    "sisters_before": sorted(names[sister] for sister in old),
                    "sisters_after": sorted(names[sister] for sister in new),
                    "overlap": overlap,
                }
