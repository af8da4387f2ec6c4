"""What the user asked to have read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.files import SEARCH_DEPTH, audio_under, is_audio, listing, words_of


@dataclass(frozen=True)
class Request:
    path: Path  # absolute
    language: str | None = None  # for recordings that state none
    split: str | None = None
    tiers: tuple[str, ...] = ()
    used: set[Path] = field(default_factory=set)  # the lists, transcripts and corpora read

    def at(self, path: Path) -> "Request":
        return replace(self, path=path)

    def named(self, is_wanted: Callable[[str], object]) -> list[Path]:
        """The file that was asked for, or the folder's files whose names are wanted."""
        if not self.path.is_dir():
            return [self.path]
        return [self.path / name for name in listing(self.path)[0] if is_wanted(name)]

    def aliases(self, lists_of: Callable[["Request"], list[Path]]) -> list[Path]:
        """The lists that this folder is read through, or the folder that only this list reads."""
        if self.path.is_dir():
            return lists_of(self)
        try:
            return [self.path.parent] if lists_of(self.at(self.path.parent)) == [self.path] else []
        except IsophoneError:  # the folder cannot be read as a whole
            return []

    def parts(self, is_part: Callable[[Path], bool]) -> list[Path]:
        """The files or folders, such as locales, that a published corpus is made of.

        There are none if other audio lies among them: reading only the parts would lose it.
        """
        found: list[Path] = []

        def search(path: Path, depth: int) -> bool:
            if is_part(path):
                found.append(path)
                return True
            if not path.is_dir():
                return True
            if not depth:
                return not any(audio_under(path))
            files, folders = listing(path)
            if any(is_audio(str(path / name)) for name in files):
                return False
            # Folders first, so that an archive beside plain recordings is never opened.
            return all(search(path / name, depth - 1) for name in folders + files)

        return found if search(self.path, SEARCH_DEPTH) else []

    def in_split(self, names: Iterable[str]) -> bool:
        """Whether a file or row known by these names is wanted."""
        if self.split is None:
            return True
        same = {"dev", "validation", "valid"}
        wanted = same if self.split.lower() in same else {self.split.lower()}
        return any(wanted & {name.lower(), *words_of(name)} for name in names)

    def require_split(self, *names: str) -> None:
        """Refuse a split that something known by these names does not have."""
        if not self.in_split(names):
            raise IsophoneError(f"{self.path} has no split {self.split!r}; leave out --split")
