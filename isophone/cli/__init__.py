"""The `isophone` command."""

import atexit
import gc
from typing import Annotated

from typer import Exit, Option, Typer

from isophone.cli import exporting, placing, reporting, studying, warehouse
from isophone.cli.failures import GroupWithoutTracebacks
from isophone.ingest import cli as ingest

# Python's last search for garbage takes half a second once torch or dbt is loaded, and frees
# nothing that the end of the process would not.
atexit.register(gc.freeze)

app = Typer(
    cls=GroupWithoutTracebacks,
    help="A DuckDB warehouse of how languages sound. Try `isophone demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"isophone {version('isophone')}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for command in (
    placing.demo,
    placing.place,
    studying.run,
    studying.build,
    warehouse.sql,
    reporting.report,
    exporting.export,
    warehouse.status,
    warehouse.remove,
    warehouse.encoders,
    warehouse.init_dbt,
):
    app.command()(command)
app.add_typer(ingest.app, name="ingest")
