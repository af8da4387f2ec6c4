"""Commands that place recordings among the reference languages."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from isophone.api import Warehouse
from isophone.base.progress import notify
from isophone.cli.options import Donors, items
from isophone.cli.output import Format, FormatOption, print_rows
from isophone.cli.reporting import WithAudio, report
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
    top: Annotated[
        int | None, Option(min=1, help="Neighbours to list for each set. CSV and JSON have all.")
    ] = None,
    details: Annotated[
        bool,
        Option("--details", help="Add the other measures, the encoder's guesses and all notes."),
    ] = False,
    plot: Annotated[
        Path | None, Option(help="Draw the ranking and the t-SNE map to a PNG, SVG or PDF file.")
    ] = None,
    page: Annotated[
        Path | None, Option("--report", help="Write a plain page with a map to an HTML file.")
    ] = None,
    with_audio: WithAudio = False,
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
        with_audio=with_audio,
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
        print(describe(result, top, details))
    else:
        print_rows(duckdb.from_arrow(result.placements), form)
        for about in result.placed_sets.to_pylist():
            sentences = [about["summary"], *about["caveats"], *about["notes"]]
            summary = " ".join([f"{about['language']}:", *sentences])
            notify("\n".join(filter(None, [summary, strays_of(result, about)])))
        if pairs := between_sets(result, (top or 10) * len(result.placed_sets)):
            notify(pairs)


def demo(db: opt.Db = opt.DEFAULT_DB) -> None:
    """Load the atlas of real speech, place some synthetic speech in it, and write the report."""
    from isophone.demo import load_and_place
    from isophone.place.text import describe

    warehouse = Warehouse(db)
    result = load_and_place(warehouse)
    warehouse.build()
    print("The study is the built-in atlas of real speech, which the table `sources` credits.")
    print_findings(warehouse)
    print("\nThis set is synthetic speech, made just now by eSpeak NG.")
    print(describe(result, top=3), end="\n\n")
    print(f"{db} now holds the atlas. For a study of your own languages alone, use another --db.")
    report(db)
