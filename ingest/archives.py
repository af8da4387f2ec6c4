"""Reading tar and zip archives member by member, within limits on what they expand to."""

import bz2
import errno
import gzip
import lzma
import posixpath
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from isophone.base.errors import IsophoneError
from isophone.base.progress import progress_bar

MAX_MEMBERS = 20_000_000
MAX_MEMBER_BYTES = 16 * 2**30
MAX_EXPANSION = 100  # times the archive's size; recorded speech packs to a third at best
FREE_BYTES = 256 * 2**20  # any archive may expand to this much
MAX_HEADER_BYTES = 16 * 2**20

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".tar": lambda packed: packed,
    ".tar.gz": gzip.open,
    ".tgz": gzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
}
# zipfile raises RuntimeError for a password, and for a kind of compression that it lacks.
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error),
    *(EOFError, OSError, RuntimeError),
)


class Member(NamedTuple):
    """A regular file in an archive. Its name is only a key: nothing is ever written under it."""

    archive: Path
    name: str
    open: Callable[[], Any]  # valid until the next member is reached

    def copy_to(self, file: Path) -> None:
        with undamaged(self.archive), self.open() as source, file.open("wb") as target:
            shutil.copyfileobj(source, target)


class ExpansionLimit:
    """Counts what an archive expands to, and refuses it at the first member past a limit."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._bytes = max(FREE_BYTES, MAX_EXPANSION * archive.stat().st_size)
        self._members = MAX_MEMBERS

    def count_member(self, size: int) -> None:
        self._bytes -= size
        self._members -= 1
        if size > MAX_MEMBER_BYTES:
            raise _refusal(self._archive, f"holds a file of over {MAX_MEMBER_BYTES // 2**30} GiB")
        if self._bytes < 0:
            raise _refusal(self._archive, f"expands to over {MAX_EXPANSION} times its size")
        if self._members < 0:
            raise _refusal(self._archive, f"holds over {MAX_MEMBERS:,} files")


def is_hidden(name: str) -> bool:
    """Made by a system or an office program, not by the user."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "$RECYCLE.BIN", "@eaDir")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_DECOMPRESSORS)) and path.is_file()


def members(archive: Path) -> Iterator[Member]:
    """The regular files in their stored order. Links, devices and hidden files are passed over."""
    read = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    with undamaged(archive):
        for written, open_member in read(archive, ExpansionLimit(archive)):
            name = posixpath.normpath(written.replace("\\", "/"))
            if not any(map(is_hidden, name.split("/"))):
                yield Member(archive, name, open_member)


def first_names(archive: Path) -> list[str]:
    """Enough member names to tell which corpus an archive holds."""
    with closing(members(archive)) as found:  # type: ignore[type-var]
        return [member.name for member in islice(found, 20)]


def _zip_members(archive: Path, limit: ExpansionLimit) -> Iterator[tuple[str, Callable[[], Any]]]:
    with zipfile.ZipFile(archive) as opened:
        # zipfile stops at a member's stated size, so the sum of those is a true bound.
        for entry in opened.infolist():
            limit.count_member(entry.file_size)
        for entry in opened.infolist():
            if entry.external_attr >> 28 in (0, 0o10) and not entry.is_dir():
                yield entry.filename, partial(opened.open, entry)


def _tar_members(archive: Path, limit: ExpansionLimit) -> Iterator[tuple[str, Callable[[], Any]]]:
    decompress = next(f for end, f in _DECOMPRESSORS.items() if archive.name.lower().endswith(end))
    megabytes = round(archive.stat().st_size / 1e6)
    with (
        archive.open("rb") as packed,
        decompress(packed) as stream,
        tarfile.TarFile(fileobj=(reads := _SmallHeaders(archive, stream))) as opened,  # type: ignore[arg-type]
        progress_bar(f"Reading {archive.name}", megabytes, "MB") as bar,
    ):
        while entry := opened.next():
            opened.members.clear()  # type: ignore[attr-defined]  # or it keeps millions
            limit.count_member(entry.size)
            bar.update(round(packed.tell() / 1e6) - bar.n)
            if entry.isreg():
                reads.room = entry.size + MAX_HEADER_BYTES
                yield entry.name, partial(opened.extractfile, entry)
            reads.room = MAX_HEADER_BYTES


class _SmallHeaders:
    """tarfile reads an extended header into memory whole, at whatever size the header claims."""

    def __init__(self, archive: Path, stream: IO[bytes]) -> None:
        self._archive = archive
        self._stream = stream
        self.seek = stream.seek
        self.tell = stream.tell
        self.room = MAX_HEADER_BYTES  # a total, since newer Pythons read a header in pieces

    def read(self, size: int) -> bytes:
        self.room -= size
        if size < 0 or self.room < 0:
            raise _refusal(self._archive, f"has a header of over {MAX_HEADER_BYTES // 2**20} MiB")
        return self._stream.read(size)


def _refusal(archive: Path, what: str) -> IsophoneError:
    return IsophoneError(
        f"{archive} {what}, which is past the limit; if you trust it, unpack it yourself"
    )


@contextmanager
def undamaged(archive: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise  # the fault of the disk that we unpack to
        raise IsophoneError(
            f"cannot unpack {archive} ({error}); download it again, or unpack it yourself"
        ) from error
