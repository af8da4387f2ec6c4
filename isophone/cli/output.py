"""Printing rows as a table, CSV or JSON."""

import codecs
import io
import json
import math
import shutil
import sys
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from isophone.base.csv_text import write_csv

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

TABLE_BORDERS = str.maketrans("─│┌┬┐├┼┤└┴┘·…", "-|+++++++++.~")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[Format, Option("--format", help="How to print the rows.")]


def tolerate_any_console() -> None:
    """Escape what the console's encoding lacks, where Python would stop with an error."""
    codecs.register_error("console", _in_ascii)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="console")


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end].translate(TABLE_BORDERS)
    return lacking.encode("ascii", "backslashreplace").decode(), error.end


def print_rows(relation: "Relation", form: Format) -> None:
    if form is Format.TABLE:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 100_000
        relation.show(max_rows=10_000, max_width=width, max_col_width=200)
    elif form is Format.CSV:
        # Windows redirects in its code page, and CSV has no escapes for the letters that it lacks.
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")
        write_csv(sys.stdout, relation.columns, relation.fetchall())
    else:
        rows = [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]
        is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
        print(json.dumps(_plain(rows), ensure_ascii=not is_utf8, indent=1, default=str))


def _plain(value: object) -> object:
    """JSON has no decimals, NaN or infinity."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
