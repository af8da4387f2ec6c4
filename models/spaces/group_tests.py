import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Codes, encode, rows_by_group
from isophone.analytics.spaces.permanova import permanova, precisions
from isophone.warehouse.clips import matrix, texts
from isophone.warehouse.tables import Row, from_rows, settings_of, where

YEARS = re.compile(r"(^|_)(age|year|born|birth)")
MOST_AGES = 5  # with more, they are years and not the numbers of age groups


def model(dbt: Any, session: Any) -> pa.Table:
    settings = settings_of(dbt.ref("int_settings"))
    traits, speakers = dbt.ref("int_speaker_traits"), dbt.ref("speaker_coordinates")

    def rows() -> Iterator[Row]:
        for encoder, factor in sorted(traits.select("encoder, factor").distinct().fetchall()):
            chosen = where(traits, encoder=encoder, factor=factor)
            own = chosen.join(speakers, "encoder, language, speaker")
            # In this order, the speakers' names change no shuffle.
            own = own.order("language, coordinates[1]").select("language, value, coordinates")
            if not len(table := own.to_arrow_table()):
                continue
            languages, values = texts(table["language"]), texts(table["value"])
            points = matrix(table["coordinates"])
            for members in rows_by_group(encode(languages)):
                kept, groups = _groups(factor, values[members])
                # A column in which most speakers are alone, such as their names, has no groups.
                if len(set(groups)) < 2 or kept.mean() < 0.5:
                    continue
                if not np.ptp(used := points[members[kept]], axis=0).any():
                    continue
                effect, p = permanova(
                    used, groups, precisions(used), settings.n_permutations, settings.seed
                )
                key = {"encoder": encoder, "language": languages[members[0]], "factor": factor}
                sizes = {"n_groups": len(set(groups)), "n_speakers": len(groups)}
                yield key | sizes | {"effect": round(effect, 9), "permutation_p": p}

    return from_rows(
        "encoder varchar, language varchar, factor varchar, n_groups integer, n_speakers integer, "
        "effect double, permutation_p double",
        rows(),
    )


def _groups(factor: str, values: np.ndarray) -> tuple[np.ndarray, Codes]:
    """Which speakers are not alone in their group, and their groups. Ages are cut into thirds."""
    if YEARS.search(factor) and len(set(values)) > MOST_AGES:
        with suppress(ValueError):  # as for Common Voice's "twenties"
            years = values.astype(float)
            values = np.searchsorted(np.quantile(years, [1 / 3, 2 / 3]), years)
    groups = encode(values)
    kept = np.bincount(groups)[groups] > 1
    return kept, encode(groups[kept])
