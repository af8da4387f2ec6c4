from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Floats, encode, group_means
from isophone.warehouse.clips import Texts, matrix, texts
from isophone.warehouse.tables import Row, from_rows, where


def model(dbt: Any, session: Any) -> pa.Table:
    clips = dbt.ref("int_clips").filter("role = 'reference'")
    axes = dbt.ref("int_clip_axes").join(clips, "encoder, clip_id").filter("len(shares) > 0")

    def rows() -> Iterator[Row]:
        for encoder, method in sorted(axes.select("encoder, method").distinct().fetchall()):
            own = where(axes, encoder=encoder, method=method).order("clip_id")
            table = own.select("scores, shares, gender, person").to_arrow_table()
            labels = texts(table["gender"]), texts(table["person"])
            for index, scores in enumerate(matrix(table["scores"]).T):
                share = table["shares"][0][index].as_py()
                about = {"encoder": encoder, "method": method, "component": index + 1}
                yield about | {"variance_share": share} | _gender_tests(scores, *labels)

    return from_rows(
        "encoder varchar, method varchar, component integer, variance_share double, "
        "speaker_p double, speaker_ks double, ks_statistic double, clip_p double, "
        "n_female integer, n_male integer",
        rows(),
    )


def _gender_tests(scores: Floats, genders: Texts, speakers: Texts) -> Row:
    """On clips, as in the paper, and on speakers' means, since one voice's clips are alike."""
    sides = [np.equal(genders, gender) for gender in ("female", "male")]
    row: Row = {"n_female": sides[0].sum(), "n_male": sides[1].sum()}
    if not all(side.any() for side in sides):
        return row
    from scipy.stats import ks_2samp  # a second to import

    row["ks_statistic"], row["clip_p"] = ks_2samp(*(scores[side] for side in sides))
    named = [side & speakers.astype(bool) for side in sides]
    if all(side.any() for side in named):
        means = [group_means(scores[s, None], encode(speakers[s].astype(str)))[:, 0] for s in named]
        row["speaker_ks"], row["speaker_p"] = ks_2samp(*means)
    return row
