"""What every dbt connection gets, whether `isophone build` or plain `dbt build` opened it."""

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection as Connection

from isophone.base.sql import scalar
from isophone.ingest.store.connection import create_raw_schema, upgrade
from isophone.ingest.store.freshness import warehouse_path
from isophone.warehouse.udfs import register_udfs


class Plugin(BasePlugin):
    def configure_connection(self, conn: Connection) -> None:
        # Run before any ingest, dbt has just made a blank file, which later commands would refuse.
        if not scalar(conn, "select count(*) from duckdb_tables()"):
            create_raw_schema(conn)
        upgrade(conn, warehouse_path(conn))
        register_udfs(conn)
