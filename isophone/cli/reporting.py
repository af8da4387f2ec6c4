"""The `isophone report` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from isophone.api import Warehouse
from isophone.ingest import cli_options as opt

WithAudio = Annotated[
    bool,
    Option("--with-audio", help="Put some of your own clips in the page. It then holds voices."),
]


def report(
    db: opt.Db = opt.DEFAULT_DB,
    out: Annotated[
        Path | None, Option(help="The HTML file. Default: named after the warehouse, beside it.")
    ] = None,
    encoder: Annotated[str | None, Option(help="Default: that of the last build.")] = None,
    include_private: Annotated[
        bool, Option("--include-private", help="Allow a build whose units are speakers or files.")
    ] = False,
    with_audio: WithAudio = False,
) -> None:
    """Write one HTML file of findings and figures, which opens offline."""
    file = Warehouse(db).report(
        out, encoder=encoder, include_private=include_private, with_audio=with_audio
    )
    print(f"The report is in {file}")
