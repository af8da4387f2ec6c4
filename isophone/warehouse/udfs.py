"""Giving a connection the functions of `analytics.udfs`, with the reference data that they need.

Every `isophone sql` imports this module, so each function loads its libraries when it is called.
"""

from collections.abc import Callable
from typing import Any

from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.udfs import Lookups, create_functions


def register_udfs(con: Connection) -> None:
    # Connections to one file within a process share their functions. dbt connects anew for every
    # model, and trying a function is far quicker than listing them all. A failed try would abort
    # the caller's transaction, so it is made on a spare connection, which closes with the caller's.
    spare = con.cursor()
    try:
        spare.execute("describe select frechet_distance(null, null)").fetchall()
        spare.close()
    except CatalogException:
        ldnd, ldnd_with_loans = _ldnd(spare, False), _ldnd(spare, True)
        create_functions(spare, Lookups(_built_in_file, _resolve_language, ldnd, ldnd_with_loans))


def _built_in_file(name: str) -> str:
    from isophone.ingest.languages.shipped import DATA

    return str(DATA / name)


def _resolve_language(label: str) -> dict[str, Any]:
    from isophone.ingest.languages.labels import resolve_label

    found = resolve_label(label)
    facts = ("name", "is_known", "glottocode", "base_language")
    return {"language": found.key, **{fact: getattr(found, fact) for fact in facts}}


def _ldnd(spare: Connection, keep_loans: bool) -> Callable[[Any, Any], Any]:
    """The calling connection is busy with the query, so the lists are read through a spare one."""

    def ldnd(first: Any, second: Any) -> Any:
        from isophone.warehouse.languages.lookups import distances_of

        pairs = list(zip(first.to_pylist(), second.to_pylist(), strict=True))
        # DuckDB calls from several threads, and a connection serves one at a time.
        with spare.cursor() as con:
            return distances_of(con, pairs, keep_loans)["ldnd"]

    return ldnd
