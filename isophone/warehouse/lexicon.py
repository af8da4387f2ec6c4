"""Lexical distances between ASJP word lists, for a study, a placement and the SQL function."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import scalar
from isophone.ingest.languages.shipped import DATA

# More would only enlarge the built-in table. Computed values are rounded alike, so that ingesting
# the release that the table came from changes no number.
DECIMALS = 5
SIDES = ("doculect_a", "doculect_b")
BUILT_IN = """
    select known.ldnd{loans} as ldnd, known.n_concepts{loans} as n_concepts
    from (select *, row_number() over () as position from asked) as asked
    left join read_parquet(?) as known
        on known.doculect_a = least(asked.doculect_a, asked.doculect_b)
        and known.doculect_b = greatest(asked.doculect_a, asked.doculect_b)
        and asked.doculect_a || asked.doculect_b is not null
    order by position
"""
WORD_LISTS = """
    select doculect, list((concept, form, is_loan) order by concept, synonym)
    from raw.asjp_forms
    where doculect in (select unnest([doculect_a, doculect_b]) from asked)
    group by doculect
"""


def lexical_distances(con: Connection, pairs: pa.Table, keep_loans: bool = False) -> pa.Table:
    """The pairs with their `ldnd` and `n_concepts`, which are NULL where a list is unknown.

    Distances never mix two releases, so an ingested one replaces the whole built-in table.
    """
    con.register("asked", pairs.select(SIDES))
    if scalar(con, "select 1 from raw.asjp_doculects limit 1"):
        found = _from_release(con, pairs, keep_loans)
    else:
        query = BUILT_IN.format(loans="_with_loans" * keep_loans)
        found = con.sql(query, params=[str(DATA / "ldnd.parquet")]).to_arrow_table()
    con.unregister("asked")
    return pairs.append_column("ldnd", found["ldnd"]).append_column("n_concepts", found[1])


def _from_release(con: Connection, pairs: pa.Table, keep_loans: bool) -> pa.Table:
    from isophone.analytics.languages.ldnd import Word, ldnd

    lists = dict(con.execute(WORD_LISTS).fetchall())
    names = pa.array(lists, pa.string())
    numbers = np.column_stack([pc.index_in(pairs[side], names).fill_null(-1) for side in SIDES])
    is_known = (numbers >= 0).all(axis=1)
    distances, shared = np.full(len(pairs), np.nan), np.zeros(len(pairs), np.int32)
    if is_known.any():
        words = [[Word(*word) for word in own] for own in lists.values()]
        distances[is_known], shared[is_known] = ldnd(words, numbers[is_known], keep_loans)
    rounded = pa.array(distances.round(DECIMALS), from_pandas=True)
    return pa.table({"ldnd": rounded, "n_concepts": pa.array(shared, mask=~is_known)})
