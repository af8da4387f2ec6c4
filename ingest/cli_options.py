"""Command-line options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from isophone.ingest.encoders import DEFAULT_ENCODER

DEFAULT_DB = Path("isophone.duckdb")

Db = Annotated[Path, Option("--db", envvar="ISOPHONE_DB", help="The warehouse file.")]
Corpus = Annotated[
    Path, Argument(help="A folder, manifest, archive or audio file. Its layout is recognised.")
]
Language = Annotated[
    str | None, Option("--language", help="The language of recordings that have no label.")
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        help="A name from `isophone encoders`, a hub name or a folder. "
        f"Default: the warehouse's own, else {DEFAULT_ENCODER}.",
    ),
]
Name = Annotated[str | None, Option("--name", help="The corpus's name, if not its folder's.")]
Split = Annotated[
    str | None, Option("--split", help="A split. Common Voice uses test, unless that is tiny.")
]
Tiers = Annotated[
    list[str] | None, Option("--tier", help="An ELAN or Praat tier to use; may be repeated.")
]
Encoding = Annotated[
    str | None,
    Option("--encoding", help="The encoding of text that is not Unicode. Default: windows-1252."),
]
MaxClips = Annotated[
    int | None,
    Option("--max-clips-per-language", min=1, help="Sample this many recordings across speakers."),
]
JoinWords = Annotated[
    bool, Option("--join-words/--no-join-words", help="Join single words into utterances.")
]
Prune = Annotated[
    bool, Option("--prune", help="Forget recordings and labels that this corpus no longer lists.")
]
Device = Annotated[
    str, Option("--device", help="auto, cpu, mps, cuda:N, or several GPUs as cuda:0,cuda:1.")
]
Scheduler = Annotated[
    str | None, Option("--scheduler", help="The address of a Dask scheduler to embed on.")
]
Release = Annotated[
    Path | None, Argument(help="A CLDF folder or zip. Default: download the pinned release.")
]
