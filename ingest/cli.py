"""The `isophone ingest` commands. Each imports its work when run, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from isophone.base.progress import notify
from isophone.ingest import cli_options as opt
from isophone.ingest.options import IngestOptions

app = Typer(help="Put recordings or reference data into the warehouse.", no_args_is_help=True)
MeasureName = Annotated[str, Option(help="What to call this measure in the results.")]


def _finish(db: Path, summary: object) -> None:
    from isophone.ingest.store.connection import reading
    from isophone.ingest.store.freshness import Freshness, freshness, freshness_message

    print(summary)
    with reading(db) as con:
        if freshness(con) is not Freshness.FRESH:
            notify(freshness_message(con))


@app.command()
def audio(
    corpus: opt.Corpus,
    db: opt.Db = opt.DEFAULT_DB,
    language: opt.Language = None,
    encoder: opt.Encoder = None,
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
    """Embed what is new in a corpus."""
    from isophone.ingest.pipeline import ingest_audio

    options = IngestOptions(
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
    _finish(db, ingest_audio(db, corpus, options))


@app.command()
def embeddings(
    file: Annotated[Path, Argument(help="A table of `language` and `embedding` or `D1`..`Dn`.")],
    encoder: Annotated[str, Option(help="A name for the model that made the vectors.")],
    db: opt.Db = opt.DEFAULT_DB,
    name: opt.Name = None,
    encoding: opt.Encoding = None,
) -> None:
    """Load vectors that were made elsewhere."""
    from isophone.ingest.precomputed import ingest_embeddings
    from isophone.ingest.tables.text_files import with_encoding

    _finish(db, with_encoding(encoding).run(ingest_embeddings, db, file, encoder, name))


@app.command()
def atlas(
    file: Annotated[
        Path | None, Argument(help="A file from `export atlas`. Default: the built-in atlas.")
    ] = None,
    db: opt.Db = opt.DEFAULT_DB,
    encoder: Annotated[
        str | None, Option(help="The atlas's encoder, if it is not the warehouse's own.")
    ] = None,
    place_only: Annotated[
        bool, Option("--place-only", help="Use it for `place`, and keep it out of the study.")
    ] = False,
) -> None:
    """Load reference languages that come as vectors, with no audio."""
    from isophone.ingest.atlas_import import ingest_atlas

    _finish(db, ingest_atlas(db, file, encoder, place_only))


@app.command()
def glottolog(path: opt.Release = None, db: opt.Db = opt.DEFAULT_DB) -> None:
    """Use an official Glottolog release for families and coordinates."""
    from isophone.ingest.reference_data import ingest_glottolog

    _finish(db, ingest_glottolog(db, path))


@app.command()
def asjp(path: opt.Release = None, db: opt.Db = opt.DEFAULT_DB) -> None:
    """Use an official ASJP release for lexical distances."""
    from isophone.ingest.reference_data import ingest_asjp

    _finish(db, ingest_asjp(db, path))


@app.command()
def overrides(
    file: Annotated[Path, Argument(help="A table of `language` and the facts to set.")],
    db: opt.Db = opt.DEFAULT_DB,
    encoding: opt.Encoding = None,
) -> None:
    """Set a language's name, glottocode, coordinates or word list yourself."""
    from isophone.ingest.reference_data import ingest_overrides
    from isophone.ingest.tables.text_files import with_encoding

    _finish(db, with_encoding(encoding).run(ingest_overrides, db, file))


@app.command()
def typology(
    path: Annotated[Path, Argument(help="A CLDF StructureDataset, or languages by features.")],
    name: MeasureName,
    db: opt.Db = opt.DEFAULT_DB,
    encoding: opt.Encoding = None,
) -> None:
    """Compare the languages by their phonemes or features too."""
    from isophone.ingest.reference_data import ingest_measure
    from isophone.ingest.tables.text_files import with_encoding

    _finish(db, with_encoding(encoding).run(ingest_measure, db, path, name, is_typology=True))


@app.command()
def distances(
    file: Annotated[Path, Argument(help="A square table, or a row for each pair of languages.")],
    name: MeasureName,
    db: opt.Db = opt.DEFAULT_DB,
    encoding: opt.Encoding = None,
) -> None:
    """Compare the languages by distances of your own too."""
    from isophone.ingest.reference_data import ingest_measure
    from isophone.ingest.tables.text_files import with_encoding

    _finish(db, with_encoding(encoding).run(ingest_measure, db, file, name, is_typology=False))
