"""Finding and reading the files of a CLDF release: in a folder, in a zip, or downloaded."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyarrow import csv

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify

# The largest table of a release, ASJP's forms.csv, has half a million rows in 50 MB, and packs to
# a sixth of that.
MAX_FILE_BYTES, MAX_ROWS = 2**28, 1_500_000
FREE_BYTES, MAX_EXPANSION = 2**24, 50
METADATA = "-metadata.json"
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


@dataclass(frozen=True)
class Dataset:
    name: str  # in raw.releases, and the word after `isophone ingest`
    title: str
    files: tuple[str, ...]
    version_in_citation: str = "(?!)"  # a regular expression
    # The pinned release
    url: str = ""
    archive_hash: str | None = None
    languages_sha256: str = ""  # of languages.csv, with LF line ends


@dataclass(frozen=True)
class Release:
    name: str
    version: str | None
    licence: str | None
    citation: str | None


@contextmanager
def opened(dataset: Dataset, path: Path | None) -> Iterator[Traversable]:
    """The folder that holds the dataset's files. With no path, that of the pinned release."""
    source = path or dataset.url
    with ExitStack() as stack:
        local = path or _download(dataset, Path(stack.enter_context(TemporaryDirectory())))
        try:
            folder = _data_folder(_root(local, stack), dataset, str(source))
            if path is None:
                _check_pin(folder, dataset)
            yield folder
        except (OSError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise IsophoneError(
                f"Cannot read {source} as a release of {dataset.title}: {error}. "
                "Give the official CLDF folder or zip, unchanged."
            ) from error


def read_columns(
    file: Traversable, columns: Sequence[str], required: int | None = None
) -> pa.Table:
    """Every cell as text, as real words are spelt `nan`. `required` counts the leading columns."""
    with file.open("rb") as stream:
        reader = csv.open_csv(
            stream,
            parse_options=csv.ParseOptions(newlines_in_values=True),
            convert_options=csv.ConvertOptions(
                include_columns=columns,
                include_missing_columns=required is not None,
                column_types=dict.fromkeys(columns, "string"),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        batches = []
        for batch in reader:
            batches.append(batch)
            if sum(map(len, batches)) > MAX_ROWS:
                raise ValueError(f"{file.name} is over the limit of {MAX_ROWS:,} rows")
    table = pa.Table.from_batches(batches, reader.schema)
    if empty := [name for name in columns[: required or 0] if not table[name].drop_null()]:
        raise ValueError(f"{file.name} has no {empty[0]}")
    return table


def read_release(folder: Traversable, dataset: Dataset) -> Release:
    files = (file for file in folder.iterdir() if file.name.endswith(METADATA))
    metadata: dict[str, object] = next((json.loads(file.read_bytes()) for file in files), {})
    citation = _text(metadata.get("dc:bibliographicCitation"))
    licence = _text(metadata.get("dc:license"))
    version = re.search(dataset.version_in_citation, citation or "")
    return Release(
        dataset.name,
        version[1] if version else None,
        "CC BY 4.0" if licence == CC_BY else licence,
        citation,
    )


def _text(value: object) -> str | None:
    """A CLDF property is text, a list, or an object such as a licence with its name and URL."""
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, ("@value", "name", "url", "@id"))), None)
    if isinstance(value, list):
        value = "; ".join(filter(None, map(_text, value)))
    return str(value or "").strip() or None


def _root(path: Path, stack: ExitStack) -> Traversable:
    if path.is_dir():
        return path
    if path.name.endswith(METADATA):
        return path.parent
    archive = stack.enter_context(zipfile.ZipFile(path))
    sizes = [member.file_size for member in archive.infolist()]
    if sum(sizes) > max(FREE_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise ValueError(f"it unpacks to over the limit of {MAX_EXPANSION} times its size")
    if max(sizes, default=0) > MAX_FILE_BYTES:
        raise ValueError(f"it holds a file over the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return zipfile.Path(archive)


def _data_folder(root: Traversable, dataset: Dataset, source: str) -> Traversable:
    """The files are in cldf/, which an archive wraps in a folder named after the release."""
    for folders in ([root], [child for child in root.iterdir() if child.is_dir()]):
        found = [
            candidate
            for folder in folders
            for candidate in (folder, folder / "cldf")
            if all((candidate / name).is_file() for name in dataset.files)
        ]
        if len(found) > 1:
            raise IsophoneError(f"{source} holds several releases of {dataset.title}. Name one.")
        if found:
            return found[0]
    raise ValueError(f"no folder in it has {' and '.join(dataset.files)}")


def _download(dataset: Dataset, folder: Path) -> Path:
    import pooch

    notify(f"Downloading {dataset.url}")
    pooch.get_logger().setLevel("ERROR")
    try:
        return Path(pooch.retrieve(dataset.url, dataset.archive_hash, "release.zip", folder))
    except OSError as error:
        raise _not_downloaded(dataset, str(error)) from error
    except ValueError as error:
        raise _not_downloaded(dataset, "its checksum is wrong") from error


def _check_pin(folder: Traversable, dataset: Dataset) -> None:
    """Check a download by its languages.csv, since ASJP's archive has no known checksum."""
    languages = (folder / "languages.csv").read_bytes().replace(b"\r\n", b"\n")
    if sha256(languages).hexdigest() != dataset.languages_sha256:
        raise _not_downloaded(dataset, "it is not the pinned release")


def _not_downloaded(dataset: Dataset, cause: str) -> IsophoneError:
    return IsophoneError(
        f"Could not download {dataset.url} ({cause}). Try again, or fetch it yourself and run "
        f"`isophone ingest {dataset.name} PATH`."
    )
