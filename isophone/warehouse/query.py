"""Read-only SQL on a warehouse, with the UDFs registered."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyRelation as Relation

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness, freshness, freshness_message
from isophone.warehouse.udfs import register_udfs


@contextmanager
def running(db: Path, query: str, parameters: object = None) -> Iterator[Relation]:
    """The query's result, to be fetched before the block ends."""
    with reading(db) as con:
        state = freshness(con)
        if state in (Freshness.STALE, Freshness.OUTDATED, Freshness.MIXED):
            notify(freshness_message(con))
        register_udfs(con)
        try:
            result = con.sql(query, params=parameters)
            # A statement such as COPY has no result.
            yield con.sql("select true as done") if result is None else result
        except duckdb.Error as error:
            remedy = f"\n{freshness_message(con)}" if state is Freshness.ABSENT else ""
            raise IsophoneError(f"{error}{remedy}") from error
