"""Writing files so that a failure leaves the old ones whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from isophone.base.errors import IsophoneError

DRAFT_PREFIX = ".isophone-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    target = _replaceable(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    # A file in a temporary folder gets ordinary permissions, which a temporary file does not.
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=target.parent) as drafts:
        draft = Path(drafts) / path.name
        yield draft
        _publish(draft, target)


@contextmanager
def replacing_files(folder: Path) -> Iterator[Path]:
    """A folder of drafts, which move into `folder` only once all are written.

    Files of other names in `folder` are left alone.
    """
    if folder.exists() and not folder.is_dir():
        raise IsophoneError(f"{folder} is a file, and this writes several. Name a folder.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder) as drafts:
            yield Path(drafts)
            moves = [(draft, _replaceable(folder / draft.name)) for draft in Path(drafts).iterdir()]
            for draft, target in moves:
                _publish(draft, target)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _replaceable(path: Path) -> Path:
    """Where the file really goes: a link is written through, not replaced."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise IsophoneError(f"{path} is {kind}. Name a file to write.")
    target = path.resolve()
    if _is_database(target.with_name(target.name.removesuffix(".wal"))):
        raise IsophoneError(f"Writing {path} would destroy a database. Name another file.")
    return target


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _publish(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)
