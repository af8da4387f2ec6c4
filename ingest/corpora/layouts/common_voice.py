"""Mozilla Common Voice as downloaded: scripted or spontaneous, packed or not, in any locales."""

import posixpath
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from isophone.base.progress import notify
from isophone.ingest import archives
from isophone.ingest.corpora.files import Locator
from isophone.ingest.corpora.labels import gender_of
from isophone.ingest.corpora.listings import first_line, tab_rows
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request
from isophone.ingest.tables.cells import known
from isophone.ingest.tables.reading import Row

LICENCE = "CC0-1.0"
CITATION = "Ardila et al. 2020. Common Voice: A Massively-Multilingual Speech Corpus. LREC."

# Without --split, a locale is read from the first of these that has enough clips, or else from
# the largest. A small locale's `test` may have two clips, where `validated` has hundreds.
DEFAULT_SPLITS = ("test", "validated", "dev", "train")
ENOUGH_CLIPS = 25  # no recipe asks for more than 20, and a few may be rejected
UNVALIDATED = "other"  # the last resort: nobody has checked these clips yet
# A locale's other tables list sentences, durations or complaints, and are never opened.
SPLITS = (*DEFAULT_SPLITS, UNVALIDATED, "invalidated")
SPONTANEOUS_TABLE = re.compile(r"ss-corpus-(.+)\.tsv")
RELEASE = re.compile(r"(cv|sps)-corpus-.*?\d{4}-\d\d-\d\d|(cv-corpus|common.?voice).*", re.I)
MEMBER = re.compile(r"(.*/)?(clips/common_voice_.*|audios/spontaneous-speech-.*|validated\.tsv)")


class Locale(NamedTuple):
    folder: PurePath  # on disk, or inside the archive
    tables: Mapping[str, Path]  # readable files, under the names that Mozilla gave them
    archive: Path | None = None


def read(request: Request) -> Corpus | None:
    path = request.path
    if path.suffix == ".tsv" and _is_clip_table(path):
        split = request.split
        if not SPONTANEOUS_TABLE.fullmatch(path.name):
            request.require_split(split := path.stem)
        name = _release([path.parent])
        recordings = _recordings(Locale(path.parent, {path.name: path}), split)
    elif parts := request.parts(lambda part: _locale_folder(part) is not None):
        folders = {part: _locale_folder(part) or part for part in sorted(parts)}
        name = _release(folders.values())
        recordings = _all_recordings(_without_packed_copies(folders), request.split)
    else:
        return None
    return Corpus(name, "Common Voice", recordings, True, LICENCE, CITATION)


def _without_packed_copies(folders: Mapping[Path, PurePath]) -> list[Path]:
    """An archive often lies beside what it was unpacked to."""
    keys = {part: (_release([folder]), folder.name) for part, folder in folders.items()}
    unpacked = {key for part, key in keys.items() if part.is_dir()}
    return [part for part, key in keys.items() if part.is_dir() or key not in unpacked]


def _is_clip_table(table: Path) -> bool:
    columns = set(first_line(table).split("\t"))
    return any(
        {"client_id", column} <= columns and (table.parent / audio).is_dir()
        for column, audio in (("path", "clips"), ("audio_file", "audios"))
    )


def _tables(folder: Path) -> dict[str, Path]:
    tables = [folder / f"{split}.tsv" for split in SPLITS] + list(folder.glob("ss-corpus-*.tsv"))
    return {table.name: table for table in tables if _is_clip_table(table)}


def _locale_folder(part: Path) -> PurePath | None:
    """The folder if it is a locale, or the first locale in an archive."""
    if archives.is_archive(part):
        found = next(filter(None, map(MEMBER.fullmatch, archives.first_names(part))), None)
        return PurePosixPath(found[1] or "") if found else None
    has_audio = (part / "clips").is_dir() or (part / "audios").is_dir()
    return part if has_audio and _tables(part) else None


def _release(folders: Iterable[PurePath]) -> str:
    found = [RELEASE.match(folder.name) or RELEASE.match(folder.parent.name) for folder in folders]
    names = {match[0] if match else "Common Voice" for match in found}
    return names.pop() if len(names) == 1 else "Common Voice"


def _all_recordings(parts: Sequence[Path], split: str | None) -> Iterator[Recording]:
    for part in parts:
        if part.is_dir():
            yield from _recordings(Locale(part, _tables(part)), split)
            continue
        with tempfile.TemporaryDirectory(prefix="isophone-") as scratch:
            for locale in _packed_locales(part, split, Path(scratch)):
                yield from _recordings(locale, split)


def _packed_locales(archive: Path, split: str | None, scratch: Path) -> list[Locale]:
    """Copy out the tables that may be needed, and no audio."""
    wanted = [f"{name}.tsv" for name in ([split] if split else (*DEFAULT_SPLITS, UNVALIDATED))]
    tables: dict[str, dict[str, Path]] = defaultdict(dict)
    for number, member in enumerate(archives.members(archive)):
        folder, name = posixpath.split(member.name)
        is_spontaneous = SPONTANEOUS_TABLE.fullmatch(name)
        if not (is_spontaneous or name in wanted):
            continue
        table = tables[folder][name] = scratch / f"{number}.tsv"
        member.copy_to(table)
        # Mozilla names an archive after its one locale, so the rest need not be decompressed.
        has_one_locale = archive.name.endswith(f"-{posixpath.basename(folder)}.tar.gz")
        if (
            has_one_locale
            and name == wanted[0]
            and (split or _count(tab_rows(table)) == ENOUGH_CLIPS)
        ):
            break
    return [Locale(PurePosixPath(folder), found, archive) for folder, found in tables.items()]


def _recordings(locale: Locale, split: str | None) -> Iterator[Recording]:
    spontaneous = next(filter(None, map(SPONTANEOUS_TABLE.fullmatch, locale.tables)), None)
    if spontaneous:
        label, last_resort = spontaneous[1], "all"
        rows_of = partial(_spontaneous_rows, locale.tables[spontaneous[0]])
    else:
        # The earliest archives have no folder, and are named after their locale.
        label = locale.folder.name or Path(locale.archive or "").name.split(".")[0]
        rows_of, last_resort = partial(_scripted_rows, locale), UNVALIDATED
    chosen = split or _default_split(rows_of) or last_resort
    if not any(rows_of(chosen)):
        notify(f"{label} has no {split or 'usable'} clips, and is left out")
        return
    if not split and chosen != DEFAULT_SPLITS[0]:
        notify(f"{label} has under {ENOUGH_CLIPS} test clips, so it is read as --split {chosen}")
    table = spontaneous[0] if spontaneous else f"{chosen}.tsv"
    locate = Locator(Path(locale.folder))
    yield from (_recording(locale, table, row, label, locate) for row in rows_of(chosen))


def _default_split(rows_of: Callable[[str], Iterator[Row]]) -> str | None:
    counts = {}
    for split in DEFAULT_SPLITS:
        counts[split] = _count(rows_of(split))
        if counts[split] == ENOUGH_CLIPS:
            break
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _count(rows: Iterable[Row]) -> int:
    """Counting stops at enough, since a table may have millions of rows."""
    return len(list(islice(rows, ENOUGH_CLIPS)))


def _scripted_rows(locale: Locale, split: str) -> Iterator[Row]:
    if table := locale.tables.get(f"{split}.tsv"):
        yield from tab_rows(table)


def _spontaneous_rows(table: Path, split: str) -> Iterator[Row]:
    # A ragged row's split is unknown, so it is reported whichever was asked for.
    return (row for row in tab_rows(table) if row.problem or _in_split(row, split))


def _in_split(row: Row, split: str) -> bool:
    """Spontaneous Speech gives a split to validated recordings alone."""
    own = row.cells.get("split")
    return split in ("all", own) or (split == "validated" and own in ("train", "dev", "test"))


def _recording(locale: Locale, table: str, row: Row, label: str, locate: Locator) -> Recording:
    line, cells, problem = row
    folder, column = ("audios", "audio_file") if "audio_file" in cells else ("clips", "path")
    name = cells.get(column)
    problem = problem or (None if name else f"line {line} has no {column}")
    if problem:
        where = str(locale.archive or locale.folder / table)
        return Recording(where, label, attributes=cells, problem=f"{table}, {problem}")
    # The first releases name a clip without its extension.
    file = f"{locale.folder}/{folder}/{name}{'' if '.' in str(name) else '.mp3'}"
    return Recording(
        str(locale.archive) if locale.archive else locate(file),
        known(cells.get("locale")) or label,
        known(cells.get("client_id")),
        gender_of(cells.get("gender")),
        attributes=cells,
        member=posixpath.normpath(file) if locale.archive else None,
    )
