"""Files for other tools. A format is a module with `write(request)` and an entry in FORMATS."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from isophone.base.errors import IsophoneError


class Format(NamedTuple):
    module: str
    options: tuple[str, ...]  # those it takes, besides `encoder` and `include_private`
    needs_build: bool = True


FORMATS = {
    "csv": Format("csv_tables", ("table",)),
    "parquet": Format("parquet_tables", ("table",)),
    "matrix": Format("matrix", ("measure", "labels")),
    "nexus": Format("nexus", ("measure", "labels", "tree")),
    "newick": Format("newick", ("labels", "tree")),
    "phylip": Format("phylip", ("measure", "labels")),
    "geojson": Format("geojson", ("table",)),
    "cldf": Format("cldf", ()),
    "figures": Format("figures", ("image_format",)),
    "atlas": Format("atlas", (), needs_build=False),
}


def export(
    db: Path,
    format: str,
    out: Path,
    *,
    table: str | None = None,
    measure: str = "lda_cosine",
    encoder: str | None = None,
    tree: str = "overall",
    labels: str | None = None,
    image_format: str = "svg",
    include_private: bool = False,
) -> list[Path]:
    """Write one format to a file or folder, and return the files written."""
    from isophone.exports.request import Request, require_choice
    from isophone.ingest.store.connection import reading
    from isophone.warehouse.publishing import check_marts, choose_space, refuse_private_names

    require_choice("format", format, FORMATS)
    given = {
        "table": table is not None,
        "measure": measure != "lda_cosine",
        "tree": tree != "overall",
        "labels": labels is not None,
        "image_format": image_format != "svg",
    }
    for option in (option for option, is_given in given.items() if is_given):
        _require_option(format, option)
    with reading(db) as con:
        if FORMATS[format].needs_build:
            check_marts(con)
            choose_space(con, encoder)
            if not include_private:
                refuse_private_names(con)
        request = Request(
            db=db,
            con=con,
            out=out.expanduser(),
            table=table,
            measure=measure,
            encoder=encoder,
            tree=tree,
            labels=labels,
            image_format=image_format,
            include_private=include_private,
        )
        return import_module(f"{__name__}.formats.{FORMATS[format].module}").write(request)


def _require_option(format: str, option: str) -> None:
    """Refuse an option that the format would ignore, such as `newick --measure fid`."""
    if option not in FORMATS[format].options:
        takers = ", ".join(name for name, entry in FORMATS.items() if option in entry.options)
        raise IsophoneError(
            f"--{option.replace('_', '-')} does not apply to {format}. It is for {takers}."
        )
