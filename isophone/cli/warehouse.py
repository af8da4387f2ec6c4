"""Commands that look into a warehouse or look after it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from isophone.api import Warehouse
from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.cli.output import Format, FormatOption, print_rows
from isophone.ingest import cli_options as opt
from isophone.ingest.encoders import CATALOGUE


def sql(
    query: Annotated[
        str | None, Argument(help="For example: \"from nearest_languages('fin')\"")
    ] = None,
    db: opt.Db = opt.DEFAULT_DB,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run read-only SQL. With no query, show the main tables and macros."""
    from isophone.warehouse.query import overview, run_query

    if query:
        run_query(db, query, lambda result: print_rows(result, form))
    else:
        print(overview())


def status(
    db: opt.Db = opt.DEFAULT_DB,
    details: Annotated[
        bool, Option("--details", help="List every corpus, language and note.")
    ] = False,
) -> None:
    """Show what is in the warehouse, and whether its marts are up to date."""
    print(Warehouse(db).status(details))


def remove(
    db: opt.Db = opt.DEFAULT_DB,
    language: Annotated[str | None, Option(help="A language or placed set.")] = None,
    corpus: Annotated[str | None, Option(help="A corpus, as `status` names it.")] = None,
    speaker: Annotated[str | None, Option(help="A speaker id.")] = None,
    measure: Annotated[str | None, Option(help="Ingested typology or distances.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Take a language, corpus or speaker out for good. Options given together narrow it."""
    from isophone.ingest.store.removal import Removal
    from isophone.warehouse.removal import still_to_remove

    if measure:
        if language or corpus or speaker:
            raise IsophoneError("--measure takes out a whole measure, so give it by itself.")
        Warehouse(db).remove_measure(measure)
        print(f"Removed {measure}.")
        return
    if matches := still_to_remove(db, Removal(language, corpus, speaker)):
        print(f"These recordings will go, with their vectors and all results from them:\n{matches}")
        if not yes:
            confirm("Remove them? This cannot be undone.", abort=True, err=True)
    Warehouse(db).remove(language=language, corpus=corpus, speaker=speaker)


def encoders(db: opt.Db = opt.DEFAULT_DB) -> None:
    """List the speech encoders."""
    print(f"{'name':24}{'size':>8}{'dimensions':>12}{'languages':>11}  licence")
    for entry in CATALOGUE:
        figures = f"{entry.size:>8}{entry.dimensions:>12}{entry.languages:>11}"
        print(f"{entry.name:24}{figures}  {entry.licence:14}{entry.note or ''}".rstrip())
    notify("--encoder also takes a Whisper or wav2vec2 classifier by hub name, or a local folder.")


def init_dbt(
    folder: Annotated[Path, Argument(help="A new folder, or one that this command made.")],
    db: opt.Db = opt.DEFAULT_DB,
) -> None:
    """Make a dbt project of your own, on top of the marts."""
    from isophone.warehouse.user_project import write_project

    write_project(db, folder)
    print(f"Add models to {folder / 'models'}, then run `dbt build` in {folder}.")
    print("It keeps the settings of the last build.")
