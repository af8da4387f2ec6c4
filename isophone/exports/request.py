"""What a format is asked to write, and where."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection as Connection

from isophone.base.atomic_files import replacing, replacing_files
from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.exports.options import Options
from isophone.warehouse.publishing import Space, choose_space

if TYPE_CHECKING:
    from isophone.place.joint import JointMatrix

# Whoever types one of these expects a file, not a folder of that name.
FILE_SUFFIXES = {".csv", ".json", ".parquet", ".pdf", ".png", ".svg", ".tsv", ".xlsx", ".zip"}


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    db: Path
    con: Connection
    out: Path

    @cached_property
    def space(self) -> Space:
        """Of the encoder asked for, else of the default one."""
        space = choose_space(self.con, self.encoder)
        if not self.include_placed:
            return space
        own = self.joint.matrix
        return replace(
            space, recipe="default", unit="language", space_size=own.space_size, name=own.space,
            languages_differ=True,
        )  # fmt: skip

    @cached_property
    def joint(self) -> "JointMatrix":
        """The placed sets among their references."""
        from isophone.place.joint import joint_matrix

        if (self.measure, self.tree) != (Options.measure, Options.tree) or self.languages:
            raise IsophoneError(
                "Placed sets have only lda_cosine and the overall tree. Leave out --measure, "
                "--tree and --languages, or --include-placed."
            )
        return joint_matrix(self.con, choose_space(self.con, self.encoder).encoder)

    def file(self, name: str) -> Path:
        """`out`, or a file called `name` in it if it is a folder."""
        return self.out / name if self.out.is_dir() else self.out

    def save_text(self, text: str, name: str) -> list[Path]:
        path = self.file(name)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
        return [path]

    def save_folder(self, fill: Callable[[Path], object]) -> list[Path]:
        """Move into the folder `out` whatever `fill` writes in the one that it is given."""
        if self.out.suffix.lower() in FILE_SUFFIXES and not self.out.is_dir():
            raise IsophoneError(
                f"This writes a folder of files, not one {self.out.suffix} file. "
                f"Name a folder, such as {self.out.with_suffix('')}."
            )
        with replacing_files(self.out) as drafts:
            fill(drafts)
            return sorted(self.out / draft.name for draft in drafts.iterdir())


def require_choice(kind: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise IsophoneError(
            f"There is no {kind} {value!r}. Choose from: {listed(list(choices), 60)}."
        )
