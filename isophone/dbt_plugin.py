"""What every dbt connection gets, whether `isophone build` or plain `dbt build` opened it."""

from pathlib import Path

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.warehouse import create_raw_schema, scalar, upgrade
from isophone.udfs import register_udfs


class Plugin(BasePlugin):
    def configure_connection(self, conn: Connection) -> None:
        file = scalar(
            conn, "select path from duckdb_databases() where database_name = current_database()"
        )
        # Run before any ingest, dbt has just made a blank file, which later commands would refuse.
        if not scalar(conn, "select count(*) from information_schema.tables"):
            create_raw_schema(conn)
        upgrade(conn, Path(file))
        register_udfs(conn)
