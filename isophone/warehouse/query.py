"""Read-only SQL on a warehouse, with the UDFs registered."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypeVar

import duckdb
from duckdb import DuckDBPyRelation as Relation

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.sql import literal
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness, freshness, freshness_message
from isophone.warehouse.project import project_folder
from isophone.warehouse.udfs import register_udfs

T = TypeVar("T")
MACROS = ("nearest_languages", "nearest_clips", "language_clusters", "explain_pair")


def run_query(
    db: Path, query: str, use: Callable[[Relation], T], parameters: object = None
) -> list[T]:
    """What `use` makes of each statement's result. As in DuckDB, the parameters are the last's."""
    with reading(db) as con:
        state = freshness(con)
        if state in (Freshness.STALE, Freshness.OUTDATED, Freshness.MIXED):
            notify(freshness_message(con))
        register_udfs(con)
        try:
            statements, results = con.extract_statements(query), []
            for one in statements:
                given = parameters if one is statements[-1] else None
                result = con.sql(_with_warehouses(one.query), params=given)
                if result is not None and result.columns != ["Success"]:
                    results.append(use(result))
            # A statement such as COPY has no result.
            return results or [use(con.sql("select true as done"))]
        except duckdb.Error as error:
            remedy = f"\n{freshness_message(con)}" if state is Freshness.ABSENT else ""
            raise IsophoneError(f"{error}{remedy}") from error


def _with_warehouses(statement: str) -> str:
    """DuckDB does not tell the macro in `other.explain_pair(...)` whose it is, so this does."""
    text, starts = statement.encode(), [start for start, _ in duckdb.tokenize(statement)]
    tokens = [text[a:b].decode() for a, b in pairwise([*starts, len(text)])]
    words = [token.strip().strip('"').lower() for token in tokens]
    for n in range(2, len(words) - 1):
        if words[n] in MACROS and (words[n - 1], words[n + 1]) == (".", "("):
            owner = words[n - 4] if words[n - 3 : n - 1] == [".", "main"] else words[n - 2]
            depths = accumulate({"(": 1, ")": -1}.get(word, 0) for word in words[n + 1 :])
            end = n + 1 + list(depths).index(0)
            if owner != "main" and "warehouse" not in words[n:end]:
                tokens[end] = f"{', ' * (end > n + 2)}warehouse := {literal(owner)}{tokens[end]}"
    return "".join(tokens)


def overview() -> str:
    """The page that `dbt docs` opens on, without the tags around it."""
    page = (project_folder() / "models" / "overview.md").read_text(encoding="utf-8")
    return "\n".join(page.splitlines()[1:-1])
