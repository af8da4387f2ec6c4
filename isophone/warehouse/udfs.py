"""Giving a connection the functions of `analytics.udfs`, and those that read reference data.

Every `isophone sql` imports this module, so each function loads its libraries when it is called.
"""

from collections.abc import Callable
from typing import Any

from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Connection
from duckdb.func import FunctionNullHandling, PythonUDFType

from isophone.analytics.udfs import FUNCTIONS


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
    functions = FUNCTIONS | {
        "ldnd": (_ldnd(con, keep_loans=False), ["varchar", "varchar"], "double"),
        "ldnd_with_loans": (_ldnd(con, keep_loans=True), ["varchar", "varchar"], "double"),
    }
    for name, (function, parameters, result) in functions.items():
        con.create_function(
            name,
            function,
            [*parameters],
            result,
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )


def _ldnd(spare: Connection, keep_loans: bool) -> Callable[[Any, Any], Any]:
    """The calling connection is busy with the query, so the lists are read through a spare one."""

    def ldnd(first: Any, second: Any) -> Any:
        import pyarrow as pa

        from isophone.warehouse.lexicon import lexical_distances

        # DuckDB calls from several threads, and a connection serves one at a time.
        with spare.cursor() as con:
            pairs = pa.table({"doculect_a": first, "doculect_b": second})
            return lexical_distances(con, pairs, keep_loans)["ldnd"]

    return ldnd
