"""Files for other tools. A format is a module with `write(request)` and an entry in FORMATS."""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from isophone.base.errors import IsophoneError
from isophone.exports.options import Options

OLDEST_FORMAT = 2  # of a warehouse that can be exported as it is


class Format(NamedTuple):
    module: str
    options: tuple[str, ...]  # those it takes, besides `encoder` and `include_private`
    needs_build: bool = True


FORMATS = {
    "csv": Format("csv_tables", ("table",)),
    "parquet": Format("parquet_tables", ("table",)),
    "matrix": Format("matrix", ("measure", "labels", "languages", "include_placed")),
    "nexus": Format("nexus", ("measure", "labels", "languages", "tree", "include_placed")),
    "newick": Format("newick", ("labels", "tree", "include_placed")),
    "phylip": Format("phylip", ("measure", "labels", "languages", "include_placed")),
    "geojson": Format("geojson", ("table", "include_placed")),
    "cldf": Format("cldf", ()),
    "figures": Format(
        "figures",
        ("image_format", "width", "font_size", "greyscale", "only", "languages", "origin"),
    ),
    "tables": Format("journal_tables", ("only",)),
    "study": Format("study", ()),
    "atlas": Format("atlas", (), needs_build=False),
    "tiers": Format("tiers", ("layout", "set"), needs_build=False),
    "manifest": Format("manifest", ("layout", "set", "hours", "donors")),
}


def export(db: Path, format: str, out: Path, **given: Any) -> list[Path]:
    """Write one format to a file or folder, and return the files written."""
    from isophone.exports.request import Request, require_choice
    from isophone.ingest.store.connection import check_format, reading
    from isophone.ingest.store.freshness import build_command
    from isophone.warehouse.publishing import check_marts, choose_space, refuse_private_names

    require_choice("format", format, FORMATS)
    options, defaults = Options(**given), asdict(Options())
    for option, value in given.items():
        if option not in ("encoder", "include_private") and value not in (defaults[option], []):
            _require_option(format, option)
    with reading(db) as con:
        if FORMATS[format].needs_build:
            check_marts(con)
            choose_space(con, options.encoder)
            if not options.include_private:
                refuse_private_names(con)
        if check_format(con, db) < OLDEST_FORMAT:
            raise IsophoneError(f"{db} has an older format. `{build_command(con)}` upgrades it.")
        request = Request(db=db, con=con, out=out.expanduser(), **given)
        return import_module(f"{__name__}.formats.{FORMATS[format].module}").write(request)


def _require_option(format: str, option: str) -> None:
    """Refuse an option that the format would ignore, such as `newick --measure fid`."""
    if option not in FORMATS[format].options:
        takers = ", ".join(name for name, entry in FORMATS.items() if option in entry.options)
        raise IsophoneError(
            f"--{option.replace('_', '-')} does not apply to {format}. It is for {takers}."
        )
