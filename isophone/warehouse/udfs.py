"""Giving a connection the functions of `analytics.udfs`, and those that read reference data.

Every `isophone sql` imports this module, so each function loads its libraries when it is called.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Connection
from duckdb.func import FunctionNullHandling, PythonUDFType

from isophone.analytics.udfs import FUNCTIONS, LDND_DECIMALS
from isophone.base.sql import scalar

LANGUAGE = (
    "struct(language varchar, name varchar, is_known bool, glottocode varchar, "
    "base_language varchar)"
)
WORD_LISTS = """
    select doculect, list((concept, form, is_loan) order by concept, synonym)
    from raw.asjp_forms
    where doculect in (select unnest(?::varchar[]))
    group by doculect
"""

Pair = tuple[str, str]


def register_udfs(con: Connection) -> None:
    # Connections to one file within a process share their functions. dbt connects anew for every
    # model, and trying a function is far quicker than listing them all. A failed try would abort
    # the caller's transaction, so it is made on a spare connection, which closes with the caller's.
    spare = con.cursor()
    try:
        spare.execute("describe select frechet_distance(null, null)").fetchall()
        spare.close()
    except CatalogException:
        _create_functions(spare)


def _create_functions(con: Connection) -> None:
    con.create_function("built_in_file", _built_in_file, ["varchar"], "varchar")
    con.create_function("resolve_language", _resolve_language, ["varchar"], LANGUAGE)
    on_arrow_arrays = FUNCTIONS | {
        "ldnd": (_ldnd(con, keep_loans=False), ["varchar", "varchar"], "double"),
        "ldnd_with_loans": (_ldnd(con, keep_loans=True), ["varchar", "varchar"], "double"),
    }
    for name, (function, parameters, result) in on_arrow_arrays.items():
        con.create_function(
            name,
            function,
            [*parameters],
            result,
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )


def _built_in_file(name: str) -> str:
    from isophone.ingest.languages.shipped import DATA

    return str(DATA / name)


def _resolve_language(label: str) -> dict[str, Any]:
    from isophone.ingest.languages.labels import resolve_label

    found = resolve_label(label)
    facts = ("name", "is_known", "glottocode", "base_language")
    return {"language": found.key, **{fact: getattr(found, fact) for fact in facts}}


def _ldnd(spare: Connection, keep_loans: bool) -> Callable[[Any, Any], Any]:
    """The distances of the model `int_lexical_distances`, which is too slow to run for each batch.

    The calling connection is busy with the query, so the lists are read through a spare one.
    """

    def ldnd(first: Any, second: Any) -> Any:
        import pyarrow as pa

        # No list has an empty name, so a pair with NULL in it finds nothing.
        names = zip(first.fill_null("").to_pylist(), second.fill_null("").to_pylist(), strict=True)
        pairs = [(min(pair), max(pair)) for pair in names]
        # DuckDB calls from several threads, and a connection serves one at a time.
        with spare.cursor() as con:
            if scalar(con, "select 1 from raw.asjp_doculects limit 1"):
                found = _ldnd_from_release(con, set(pairs), keep_loans)
            else:
                found = _built_in_ldnd(keep_loans)
        return pa.array(map(found.get, pairs), pa.float64(), from_pandas=True)

    return ldnd


def _ldnd_from_release(con: Connection, pairs: set[Pair], keep_loans: bool) -> dict[Pair, float]:
    import numpy as np

    from isophone.analytics.languages.ldnd import Word, ldnd

    lists = con.execute(WORD_LISTS, [list({name for pair in pairs for name in pair})]).fetchall()
    numbers = {name: number for number, (name, _) in enumerate(lists)}
    known = [(a, b) for a, b in pairs if a in numbers and b in numbers]
    if not known:
        return {}
    distances, _ = ldnd(
        [[Word(*word) for word in words] for _, words in lists],
        np.array([(numbers[a], numbers[b]) for a, b in known]),
        keep_loans,
    )
    return dict(zip(known, distances.round(LDND_DECIMALS).tolist(), strict=True))


@cache
def _built_in_ldnd(keep_loans: bool) -> dict[Pair, float]:
    import pyarrow.parquet as pq

    table = pq.ParquetFile(_built_in_file("ldnd.parquet")).read()
    pairs = zip(table["doculect_a"].to_pylist(), table["doculect_b"].to_pylist(), strict=True)
    distances = table["ldnd_with_loans" if keep_loans else "ldnd"].to_pylist()
    return dict(zip(pairs, distances, strict=True))
