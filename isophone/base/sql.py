"""Small helpers for running and writing SQL."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection


def scalar(con: Connection, query: str, parameters: object = None) -> Any:
    """The first value of a query's first row, or None if it has no rows."""
    rows = con.execute(query, parameters).fetchall()
    return rows[0][0] if rows else None


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: str) -> str:
    """For where SQL takes no parameter, or is shown to a reader."""
    return "'" + text.replace("'", "''") + "'"


def has_relation(con: Connection, name: str, schema: str = "main") -> bool:
    query = "select 1 from information_schema.tables where table_schema = ? and table_name = ?"
    return bool(scalar(con, query, [schema, name]))
