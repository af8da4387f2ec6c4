"""Facts and lexical distances of any languages, from the models that the build gets them from."""

from collections.abc import Sequence
from itertools import combinations

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.tables import from_rows

Pair = tuple[str, str]


def language_facts(
    con: Connection, languages: Sequence[str], word_list: str = "standard"
) -> pa.Table:
    """One row for each language key, in the order given. Unknown is NULL."""
    clips = from_rows(
        "language varchar, spoken_language varchar, role varchar, is_in_study boolean, "
        "attributes map(varchar, varchar)",
        (
            {"language": key, "spoken_language": key, "role": "reference", "is_in_study": True}
            for key in languages
        ),
    )
    models = TemporaryModels(con, {"word_list": word_list}, int_clips=clips)
    facts = models.ref("int_language_facts").to_arrow_table()
    keys = facts["language"].to_pylist()
    return facts.take(pa.array(map(keys.index, languages), pa.int64()))


def lexical_distances(
    con: Connection, doculects: Sequence[str], keep_loans: bool = False
) -> pa.Table:
    """`doculect_a < doculect_b, ldnd, n_concepts` (shared), for the lists that are known."""
    pairs = list(combinations(sorted(set(filter(None, doculects))), 2))
    table = distances_of(con, pairs, keep_loans)
    return table.filter(table["n_concepts"].is_valid())


def distances_of(con: Connection, pairs: Sequence[Pair], keep_loans: bool) -> pa.Table:
    """A row for each pair, in order. `n_concepts` is NULL where a list is unknown."""
    ordered = [sorted(pair) for pair in pairs]
    asked = pa.table(
        {
            "position": pa.array(range(len(pairs)), pa.int64()),
            "doculect_a": pa.array([a for a, _ in ordered], pa.string()),
            "doculect_b": pa.array([b for _, b in ordered], pa.string()),
            "keep_loans": pa.repeat(keep_loans, len(pairs)),
        }
    )
    found = TemporaryModels(con, int_language_pairs=asked).ref("int_lexical_distances")
    return (
        con.from_arrow(asked)
        .join(found, "doculect_a, doculect_b", "left")
        .order("position")
        .select("doculect_a, doculect_b, ldnd, n_concepts")
        .to_arrow_table()
    )
