"""Commands that turn a corpus into distances."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from isophone.api import Warehouse
from isophone.base.errors import IsophoneError
from isophone.cli.options import items
from isophone.cli.reporting import report
from isophone.ingest import cli_options as opt

Recipe = Annotated[str, Option(help="default, or paper to follow Törö et al. (2025).")]
Unit = Annotated[
    str | None, Option(help="Columns to compare in place of language: village, or language,gender.")
]


def run(
    corpus: opt.Corpus,
    db: opt.Db = opt.DEFAULT_DB,
    language: opt.Language = None,
    encoder: opt.Encoder = None,
    recipe: Recipe = "default",
    unit: Unit = None,
    name: opt.Name = None,
    split: opt.Split = None,
    tiers: opt.Tiers = None,
    encoding: opt.Encoding = None,
    max_clips_per_language: opt.MaxClips = None,
    join_words: opt.JoinWords = True,
    prune: opt.Prune = False,
    device: opt.Device = "auto",
    scheduler: opt.Scheduler = None,
) -> None:
    """Ingest a corpus, build the marts and write the report."""
    from isophone.warehouse.settings import resolve_settings

    resolve_settings({"recipe": recipe})  # before the hours of embedding, not after
    warehouse = Warehouse(db)
    summary = warehouse.ingest(
        corpus,
        encoder=encoder,
        name=name,
        language=language,
        split=split,
        tiers=tiers or (),
        encoding=encoding,
        max_clips_per_language=max_clips_per_language,
        join_words=join_words,
        device=device,
        prune=prune,
        scheduler=scheduler,
    )
    print(summary)
    warehouse.build(recipe=recipe, encoder=summary.encoder, **({"unit": unit} if unit else {}))
    print_findings(warehouse)
    report(db)


def build(
    db: opt.Db = opt.DEFAULT_DB,
    recipe: Recipe = "default",
    unit: Unit = None,
    languages: Annotated[
        str | None, Option(help="Study these languages or families only: fi,Italic,Basque")
    ] = None,
    groups: Annotated[
        list[str] | None,
        Option("--group", help="A group for distance_correlations: NAME=Germanic,-afr"),
    ] = None,
    others: Annotated[
        list[str] | None, Option("--set", help="Any other setting: NAME=VALUE, such as seed=1.")
    ] = None,
    study: Annotated[
        Path | None, Option(help="Repeat the build that `export study` wrote to this file.")
    ] = None,
) -> None:
    """Build the marts with dbt."""
    warehouse = Warehouse(db)
    if study:
        if recipe != "default" or unit or languages or groups or others:
            raise IsophoneError("--study has every setting, so give no other beside it.")
        differences = warehouse.repeat(study)
        print_findings(warehouse)
        opening = f"This differs from {study}:" if differences else f"This repeats {study} exactly."
        print(opening, *differences, sep="\n  ")
        return
    settings: dict[str, Any] = {"recipe": recipe, **_assignments(others, "--set")}
    settings["groups"] = {
        name: items(terms) for name, terms in _assignments(groups, "--group").items()
    }
    if unit:
        settings["unit"] = unit
    if languages:
        settings["languages"] = items(languages)
    warehouse.build(**settings)
    print_findings(warehouse)


def print_findings(warehouse: Warehouse) -> None:
    from isophone.warehouse.status import findings

    print(findings(warehouse.path))


def _assignments(texts: list[str] | None, option: str) -> dict[str, str]:
    if bad := [text for text in texts or () if "=" not in text]:
        raise IsophoneError(f"{option} takes NAME=VALUE, and {bad[0]!r} has no '='.")
    pairs = (text.split("=", 1) for text in texts or ())
    return {name.strip(): value.strip() for name, value in pairs}
