"""The `isophone` command."""

from typer import Typer

from isophone.cli import exporting, placing, reporting, studying, warehouse
from isophone.cli.failures import GroupWithoutTracebacks
from isophone.ingest import cli as ingest

app = Typer(
    cls=GroupWithoutTracebacks,
    help="A DuckDB warehouse of how languages sound. Try `isophone demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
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
