"""Users' text files as lines, in Unicode or in one code page."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import partial
from pathlib import Path

import chardet

from isophone.base.errors import IsophoneError

MAX_ROWS = 20_000_000
MAX_LINE_CHARACTERS = 1_000_000
SAMPLE_BYTES = 16 * 2**20
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ADVICE = "save it as UTF-8, or give its encoding, such as --encoding windows-1250"

# Code pages cannot be told apart: offered several, chardet reads Excel's `José` as Cyrillic.
_code_page = ContextVar("code page", default="cp1252")


class MalformedFileError(IsophoneError):
    """A file that may be the right one, but cannot be read as it stands."""


def with_encoding(encoding: str | None) -> Context:
    """A context to `run` a reader in. Every file it opens that is not Unicode has this encoding."""
    context = copy_context()
    if encoding is not None:
        context.run(_code_page.set, encoding)
    try:
        context.run(_encoding_of, b"a")
    except ValueError as error:
        raise IsophoneError(
            f"--encoding {encoding!r} is not a known text encoding; "
            "give one such as windows-1250, windows-1251, mac-roman, gbk or shift-jis"
        ) from error
    return context


def _encoding_of(sample: bytes) -> str:
    """A file that starts as ASCII may go on as UTF-8."""
    page = _code_page.get()
    found = chardet.detect(
        sample,
        max_bytes=SAMPLE_BYTES,
        compat_names=False,
        include_encodings=("ascii", *UNICODE, page),
        no_match_encoding=page,
    )["encoding"]
    return "utf-8" if found == "ascii" else found or page


def encoding_of(path: Path) -> str:
    with reading(path), path.open("rb") as stream:
        return _encoding_of(stream.read(SAMPLE_BYTES))


def text_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a text file, whatever ends them."""
    encoding = encoding or encoding_of(path)
    with reading(path, encoding), path.open(encoding=encoding) as text:
        yield from bounded_lines(text, path)


def bounded_lines(text: io.TextIOBase, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise IsophoneError(
                f"{path}, line {number} is over the limit of {MAX_LINE_CHARACTERS:,} characters; "
                "check that this is the right file"
            )
        if number > MAX_ROWS:
            raise too_many_rows(path)
        yield line


def too_many_rows(path: Path) -> IsophoneError:
    return IsophoneError(f"{path} is over the limit of {MAX_ROWS:,} rows; split it")


@contextmanager
def reading(path: Path, encoding: str = "UTF-8") -> Iterator[None]:
    """Turn the ways a file can be unreadable into a message."""
    try:
        yield
    except UnicodeError as error:
        raise MalformedFileError(f"{path} is not text in {encoding}; {ADVICE}") from error
    except OSError as error:
        raise IsophoneError(f"cannot read {path}: {error.strerror or error}") from error
