"""Commands that place recordings among the reference languages."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from isophone.api import Warehouse
from isophone.base.progress import notify
from isophone.cli.options import Donors, items
from isophone.cli.output import Format, FormatOption, print_rows
from isophone.cli.reporting import report
from isophone.cli.studying import print_findings
from isophone.ingest import cli_options as opt


def place(
    recordings: Annotated[
        Path, Argument(help="A file or flat folder is one set; folders or a manifest, several.")
    ],
    db: opt.Db = opt.DEFAULT_DB,
    language: Annotated[
        str | None,
        Option(help="A name for the set, which reports will show. It changes no result."),
    ] = None,
    encoder: opt.Encoder = None,
    form: FormatOption = Format.TABLE,
    top: Annotated[int, Option(min=1, help="Neighbours in the table. CSV and JSON have all.")] = 10,
    plot: Annotated[
        Path | None, Option(help="Draw the ranking and the t-SNE map to a PNG, SVG or PDF file.")
    ] = None,
    page: Annotated[
        Path | None, Option("--report", help="Write a plain page with a map to an HTML file.")
    ] = None,
    donors: Donors = None,
    split: opt.Split = None,
    tiers: opt.Tiers = None,
    encoding: opt.Encoding = None,
    max_clips_per_language: opt.MaxClips = None,
    join_words: opt.JoinWords = True,
    device: opt.Device = "auto",
) -> None:
    """Find which reference languages some recordings sound like, and how sure that is."""
    import duckdb

    from isophone.place.text import between_sets, describe, strays_of

    result = Warehouse(db).place(
        recordings,
        encoder=encoder,
        plot=plot,
        report=page,
        donors=items(donors),
        language=language,
        split=split,
        tiers=tiers or (),
        encoding=encoding,
        max_clips_per_language=max_clips_per_language,
        join_words=join_words,
        device=device,
    )
    if form is Format.TABLE:
        print(describe(result, top))
    else:
        print_rows(duckdb.from_arrow(result.placements), form)
        for about in result.placed_sets.to_pylist():
            summary = " ".join([f"{about['language']}:", about["summary"], *about["caveats"]])
            notify("\n".join(filter(None, [summary, strays_of(result, about)])))
        if pairs := between_sets(result, top):
            notify(pairs)


def demo(db: opt.Db = opt.DEFAULT_DB) -> None:
    """Load the atlas of real speech, place some synthetic speech in it, and write the report."""
    from isophone.demo import load_and_place
    from isophone.place.text import describe

    warehouse = Warehouse(db)
    result = load_and_place(warehouse)
    warehouse.build()
    print(
        "These languages are the built-in atlas. Their vectors were computed beforehand from real "
        "speech,\nwhich the table `sources` credits."
    )
    print_findings(warehouse)
    print("\nThese sets are synthetic speech, made just now by eSpeak NG.\n")
    print(describe(result, top=3), end="\n\n")
    print(f"{db} now holds the atlas. For a study of your own languages alone, use another --db.")
    report(db)
