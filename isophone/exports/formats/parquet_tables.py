"""Marts as Parquet, with their provenance in each file's metadata."""

from pathlib import Path

import pyarrow.parquet as pq
from duckdb import DuckDBPyRelation as Relation

from isophone.exports.provenance import provenance
from isophone.exports.request import Request
from isophone.exports.tables import write_tables
from isophone.warehouse.publishing import choose_space

ROWS_AT_ONCE = 20_000


def write(request: Request) -> list[Path]:
    encoders = request.con.execute(
        "select encoder from spaces where encoder = coalesce(?, encoder) order by 1",
        [request.encoder],
    ).fetchall()
    spaces = [choose_space(request.con, encoder) for (encoder,) in encoders]
    about = dict.fromkeys(line for space in spaces for line in provenance(request, space))

    def write_rows(rows: Relation, path: Path) -> None:
        batches = rows.to_arrow_reader(ROWS_AT_ONCE)
        schema = batches.schema.with_metadata({"isophone": "\n".join(about)})
        with pq.ParquetWriter(path, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)

    return write_tables(request, ".parquet", write_rows)
