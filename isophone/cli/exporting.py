"""The command that writes files for other tools."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from isophone import exports
from isophone.cli.options import Donors, items
from isophone.ingest import cli_options as opt


def export(
    form: Annotated[str, Argument(metavar="FORMAT", help=f"{', '.join(exports.FORMATS)}.")],
    out: Annotated[Path, Option(help="The file or folder to write.")],
    db: opt.Db = opt.DEFAULT_DB,
    table: Annotated[
        str | None,
        Option(help="csv, parquet: one table, not all. geojson: languages or closest_pairs."),
    ] = None,
    measure: Annotated[
        str,
        Option(help="matrix, nexus, phylip: or raw_cosine, fid, or one of measure_distances."),
    ] = "lda_cosine",
    tree: Annotated[str, Option(help="newick, nexus: or consensus, or a family.")] = "overall",
    labels: Annotated[
        str | None,
        Option(help="name (as in newick, nexus), key (as in matrix, phylip) or plain (ASCII)."),
    ] = None,
    image_format: Annotated[str, Option(help="figures: svg, pdf or png.")] = "svg",
    width: Annotated[
        float | None, Option(help="figures: in millimetres, such as 85 for one column.")
    ] = None,
    font_size: Annotated[float, Option(help="figures: of the smallest type, in points.")] = 7,
    greyscale: Annotated[bool, Option("--greyscale", help="figures: use no colour.")] = False,
    only: Annotated[
        str | None, Option(help="figures, tables: just these, such as dendrogram,regression.")
    ] = None,
    languages: Annotated[
        str | None, Option(help="Matrices and figures: just these languages or families.")
    ] = None,
    origin: Annotated[
        str | None, Option(help="figures: the place that a dialect map shows distances from.")
    ] = None,
    include_placed: Annotated[
        bool,
        Option("--include-placed", help="Matrices, trees and geojson: the placed sets too."),
    ] = False,
    layout: Annotated[
        str | None, Option(help="tiers: elan or praat. manifest: nemo, kaldi, lhotse or csv.")
    ] = None,
    chosen_set: Annotated[
        str | None, Option("--set", help="tiers, manifest: the placed set, if there are several.")
    ] = None,
    hours: Annotated[float, Option(help="manifest: how much audio to list.")] = 2,
    donors: Donors = None,
    encoder: Annotated[str | None, Option(help="Default: that of the last build.")] = None,
    include_private: Annotated[
        bool, Option("--include-private", help="Keep speaker ids, paths and clip vectors.")
    ] = False,
) -> None:
    """Write tables, distances, trees, maps, figures, tiers or manifests for other tools."""
    paths = exports.export(
        db,
        form.lower(),
        out,
        table=table,
        measure=measure,
        encoder=encoder,
        tree=tree,
        labels=labels,
        image_format=image_format,
        include_placed=include_placed,
        width=width,
        font_size=font_size,
        greyscale=greyscale,
        only=items(only),
        languages=items(languages),
        origin=origin,
        layout=layout,
        set=chosen_set,
        hours=hours,
        donors=items(donors),
        include_private=include_private,
    )
    print(*paths, sep="\n")
