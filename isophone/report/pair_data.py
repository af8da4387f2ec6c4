"""Every measure of every pair, packed for the page. data/pairs.js unpacks it."""

import base64
import gzip
import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Floats
from isophone.ingest.measures.records import title_of
from isophone.report.study import Study
from isophone.warehouse import comparisons
from isophone.warehouse.tables import Row, square_of

SPEECH = """
    select language_a, language_b, lda_cosine, lda_cosine_low, lda_cosine_high, raw_cosine, fid
    from language_distances where encoder = $encoder and language_a < language_b
"""
PREDICTED = """
    select language_a, language_b, predicted_lda_cosine
    from regression_residuals where encoder = $encoder
"""
MEASURES = "select distinct measure from measure_distances order by 1"
MEASURE = """
    select language_a, language_b, distance, shared
    from measure_distances where measure = $measure and language_a < language_b
"""
MANY_PAIRS = 25_000


def packed_pairs(study: Study) -> tuple[Row, str]:
    """Columns of whole numbers, with a place for each pair in the upper triangle."""
    keys = sorted(row["language"] for row in study.analysed)
    upper = np.triu_indices(len(keys), 1)
    # With many pairs, a digit or two more than the page shows is all that it has room for.
    digits = 3 if len(upper[0]) > MANY_PAIRS else 7
    scales, blocks, texts = {}, [], {}
    for name, table, column in _columns(study):
        if pa.types.is_string(table[column].type):
            encoded = table[column].combine_chunks().dictionary_encode()
            table, texts[name] = table.set_column(3, column, encoded.indices), encoded.dictionary
        values = square_of(table, column, keys)[upper]
        if not np.isnan(values).all():
            is_exact = pa.types.is_integer(table[column].type) or name == "geographic_km"
            scales[name] = (
                1 if is_exact else 10.0 ** round(digits - np.log10(np.nanmax(abs(values)) + 1e-9))
            )
            blocks.append(_planes(values * scales[name]))
    return {
        "keys": keys,
        "scales": scales,
        "texts": {name: own.to_pylist() for name, own in texts.items()},
        "titles": {row["measure"]: title_of(row["measure"]) for row in study.rows(MEASURES)},
        "unusual": comparisons.UNUSUAL_SHARE,
        "fewest": comparisons.FEWEST_PAIRS_TO_JUDGE,
    }, _packed(b"".join(blocks))


def _columns(study: Study) -> Iterator[tuple[str, pa.Table, str]]:
    for table in map(study.unkept, (SPEECH, PREDICTED)):
        yield from ((column, table, column) for column in table.column_names[2:])
    for name in (row["measure"] for row in study.rows(MEASURES)):
        table = study.unkept(MEASURE, measure=name)
        yield from ((name, table, "distance"), (f"{name}:shared", table, "shared"))


def _planes(values: Floats) -> bytes:
    """All the lowest bytes first, and so on, which compresses well. The lowest bit means known."""
    numbers = np.where(np.isnan(values), 0, 2 * values.round() + 1).astype("<i4")
    return numbers.view(np.uint8).reshape(-1, 4).T.tobytes()


def packed_json(value: object) -> str:
    return _packed(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
