"""Choosing the tables, columns and files of a CSV or Parquet export."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from duckdb import ConstantExpression, SQLExpression
from duckdb import DuckDBPyRelation as Relation

from isophone.base.atomic_files import replacing
from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.base.sql import quoted, scalar
from isophone.exports.privacy import private_columns
from isophone.exports.request import Request, require_choice
from isophone.ingest.store.freshness import LOG

VECTORS = "clip_vectors"
VECTORS_QUERY = """
    select encoder, clip_id, vector_name, vector from raw.embeddings
    semi join clips using (encoder, clip_id)
"""
IS_MART = f"""
    select table_name, table_name in (select relation from {LOG}) from information_schema.tables
    where table_schema = 'main' and table_catalog = current_database()
    order by table_name
"""

Writer = Callable[[Relation, Path], None]


def write_tables(request: Request, suffix: str, write: Writer) -> list[Path]:
    """Write one table to a file, or any number into a folder."""
    is_mart = dict(request.con.execute(IS_MART).fetchall())
    out = request.out
    names_file = out.suffix.lower() == suffix or (request.table and out.suffix)
    if names_file and not out.is_dir():
        rows = _rows(request, request.table or _main_table(request), is_mart)
        with replacing(out) as draft:
            write(rows, draft)
        return [out]

    def fill(folder: Path) -> None:
        for name in [request.table] if request.table else _all_marts(request, is_mart):
            write(_rows(request, name, is_mart), folder / f"{quote(name, safe=' ')}{suffix}")

    return request.save_folder(fill)


def _main_table(request: Request) -> str:
    only_placed = request.space.n_languages < 2 and scalar(request.con, "from placements limit 1")
    table = "placements" if only_placed else "language_distances"
    notify(f"Writing {table}. Use --table for another, or name a folder for all.")
    return table


def _all_marts(request: Request, is_mart: dict[str, bool]) -> list[str]:
    """A user's table can hide private data in ways that no check sees, so it must be asked for."""
    if own := [name for name in is_mart if not is_mart[name]]:
        notify(f"Your own tables are written only when --table names one: {listed(own)}.")
    marts = [name for name in is_mart if is_mart[name]]
    if request.include_private:
        return [*marts, VECTORS]
    if leftover := next(request.out.glob(f"{VECTORS}.*"), None):
        raise IsophoneError(
            f"{leftover} is left from an export with --include-private, so this folder would "
            "not be safe to share. Name another folder, or clear this one."
        )
    return marts


def _rows(request: Request, table: str, is_mart: dict[str, bool]) -> Relation:
    require_choice("table", table, is_mart | {VECTORS: True})
    if table in is_mart:
        rows = request.con.sql(f"from main.{quoted(table)}")
    elif request.include_private:
        rows = request.con.sql(VECTORS_QUERY)
    else:
        raise IsophoneError("Clip vectors are private. Add --include-private to write them.")
    if request.encoder and "encoder" in rows.columns:
        encoder = SQLExpression("encoder")
        rows = rows.filter(encoder.isnull() | (encoder == ConstantExpression(request.encoder)))
    if request.include_private:
        return rows
    private = private_columns(request.con, table, is_mart[table])
    if len(private) == len(rows.columns):
        raise IsophoneError(f"Every column of {table} is private. Add --include-private.")
    if private:
        notify(f"{table}: left out {', '.join(private)}, which --include-private keeps.")
    return rows.select(", ".join(quoted(name) for name in rows.columns if name not in private))
