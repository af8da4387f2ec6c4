"""Users' text files as lines, in Unicode or in a code page that is announced."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import chardet

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify

MAX_ROWS = 20_000_000
MAX_LINE_CHARACTERS = 1_000_000
SAMPLE_BYTES = 16 * 2**20
ANNOUNCED_FILES = 5  # a folder may hold thousands of transcripts
ANNOUNCED_WORDS = 4

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Code pages cannot be told apart: offered more of them, chardet reads Excel's `Hélène` as
# Windows-1250 and its `José` as Cyrillic.
RECOGNISED = ("ascii", "cp1252", *UNICODE)
ADVICE = "save it as UTF-8, or give its encoding, such as --encoding windows-1250"


class MalformedFileError(IsophoneError):
    """A file that may be the right one, but cannot be read as it stands."""


@dataclass(frozen=True)
class _EncodingChoice:
    encoding: str | None = None
    announced: set[Path] = field(default_factory=set)


_choice: ContextVar[_EncodingChoice] = ContextVar("encoding")


def with_encoding(encoding: str | None) -> Context:
    """A context to `run` a reader in. Every file it opens that is not Unicode has this encoding."""
    try:
        if encoding is not None:
            "a".encode(encoding)  # unlike codecs.lookup, this refuses `zip` and `base64` too
    except (LookupError, ValueError) as error:
        raise IsophoneError(
            f"--encoding {encoding!r} is not a known text encoding; "
            "give one such as windows-1250, windows-1251, mac-roman, gbk or shift-jis"
        ) from error
    context = copy_context()
    context.run(_choice.set, _EncodingChoice(encoding))
    return context


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, whatever ends them."""
    choice = _choice.get(_EncodingChoice())
    with reading(path), path.open("rb") as stream:
        sample = stream.read(SAMPLE_BYTES)
    found = chardet.detect(
        sample, max_bytes=SAMPLE_BYTES, include_encodings=RECOGNISED, compat_names=False
    )["encoding"]
    default = (
        "Windows-1252" if found == "cp1252" else "UTF-8"
    )  # a file that starts as ASCII may be UTF-8
    encoding = found if found in UNICODE else choice.encoding or default
    with reading(path, encoding), path.open(encoding=encoding) as text:
        if found not in (*UNICODE, "ascii"):
            _announce(path, codecs.getincrementaldecoder(encoding)().decode(sample), encoding)
        yield from bounded_lines(text, path)


def _announce(path: Path, text: str, encoding: str) -> None:
    """Show words as they were read, since only their writer can tell whether they are right."""
    announced = _choice.get(_EncodingChoice()).announced
    if path in announced or len(announced) >= ANNOUNCED_FILES or text.isascii():
        return
    announced.add(path)
    words = re.findall(r'[^\s,;|/"]{1,40}', text, re.ASCII)
    # Code pages agree on some letters, so the words with most accents are the likeliest to show it.
    accented = dict.fromkeys(word for word in words if not word.isascii())
    shown = sorted(accented, key=lambda word: -sum(not letter.isascii() for letter in set(word)))
    examples = ", ".join(map(repr, shown[:ANNOUNCED_WORDS]))
    notify(
        f"{path} is not Unicode, and was read as {encoding}, giving {examples}. "
        f"If that is wrong, {ADVICE}."
    )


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
