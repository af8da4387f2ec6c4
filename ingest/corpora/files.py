"""Finding audio files, and the files that manifests mean."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from isophone.base.errors import IsophoneError
from isophone.base.text import composed
from isophone.ingest.archives import is_hidden
from isophone.ingest.tables.text_files import reading

if TYPE_CHECKING:
    from isophone.ingest.audio.opening import Header

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".wmv", ".ogv"),
    *(".m2ts", ".mxf", ".flv", ".vob", ".asf", ".3g2", ".dv", ".rm"),
)
# A file with one of these suffixes counts as a recording, and is rejected if it does not decode.
# Best first: where one recording is kept in two formats, the earlier is read.
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".w64", ".bwf", ".rf64", ".flac", ".aif", ".aiff", ".aifc", ".au", ".caf"),
    *(".wv", ".ape", ".sph", ".mp3", ".mp2", ".ogg", ".oga", ".opus", ".spx", ".m4a", ".aac"),
    *(".wma", ".amr", ".webm", ".weba", ".mka", ".3gp", ".3ga", ".qta", ".m4b", ".ac3"),
    *(".awb", ".gsm", ".ra", ".shn", ".dss", ".ds2", ".dvf", ".msv", ".oma", ".sd2", ".vox"),
    *VIDEO_SUFFIXES,
)
# Recordings, unless they are text: `.ts` is also TypeScript.
_SHARED_SUFFIXES = (".ts", ".pcm", ".raw", ".ul", ".al", ".sw", ".aup3")
# Not worth opening: a corpus may have one beside each recording, and archives hold others' sound.
_OTHER_SUFFIXES = (
    *(".txt", ".lab", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".eaf", ".pfsx", ".textgrid"),
    *(".jpg", ".jpeg", ".png", ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx"),
    *(".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".parquet", ".arrow"),
    *(".cha", ".trs", ".exb", ".srt", ".vtt", ".rttm"),
    *(".ark", ".npy", ".npz", ".pt", ".duckdb", ".db", ".wal"),
)
SEARCH_DEPTH = 4
PLACEHOLDER = re.compile(r"^(\$\{?\w+}?|\{\w+})/")  # as SpeechBrain's $data_root
SPLIT_WORDS = {"train", "dev", "test", "valid", "validation", "validated", "eval"}
# Words that say what kind of file or folder something is, and not which corpus or language.
_GENERIC_WORDS = {
    *SPLIT_WORDS,
    *("manifest", "manifests", "metadata", "data", "default", "partial", "index", "of", "cuts"),
    *("supervisions", "audio", "audios", "wav", "wavs", "mp", "flac", "ogg", "clips", "media"),
    *("recordings", "sound", "sounds", "video", "videos", "annotations", "textgrid", "textgrids"),
    *("elan", "eaf", "praat", "transcriptions", "transcripts", "session", "speaker", "day"),
}


def is_audio(name: str) -> bool:
    """A file with an unfamiliar suffix is opened to find out, unless only its name is given."""
    lower = name.lower()
    if lower.endswith(AUDIO_SUFFIXES):
        return True
    if lower.endswith(_OTHER_SUFFIXES) or not Path(name).is_absolute():
        return False
    from isophone.ingest.audio.opening import is_recording  # most commands never need FFmpeg

    return is_recording(name, is_named_as_one=lower.endswith(_SHARED_SUFFIXES))


def header_or_none(file: str) -> "Header | None":
    from isophone.ingest.audio.opening import header_of

    return header_of(file)


def format_rank(file: str) -> int:
    """Lower for the format to prefer. Unfamiliar ones come last."""
    suffix = Path(file).suffix.lower()
    return AUDIO_SUFFIXES.index(suffix) if suffix in AUDIO_SUFFIXES else len(AUDIO_SUFFIXES)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def is_generic(name: str) -> bool:
    """True of `train`, `wav` and `session 2`, which name no corpus and no language."""
    return _GENERIC_WORDS.issuperset(words_of(name))


def listing(folder: Path) -> tuple[list[str], list[str]]:
    """The sorted names of a folder's files and of its folders.

    Hidden ones are left out, and so are links that lead back up the tree.
    """
    files: list[str] = []
    folders: list[str] = []
    with reading(folder), os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if not entry.is_dir():
                files.append(entry.name)
            elif not (entry.is_symlink() and any(map(Path(entry).samefile, Path(entry).parents))):
                folders.append(entry.name)
    return sorted(files), sorted(folders)


def files_under(folder: Path) -> Iterator[str]:
    files, folders = listing(folder)
    yield from (f"{folder}{os.sep}{name}" for name in files)
    for name in folders:
        yield from files_under(folder / name)


def audio_under(folder: Path) -> Iterator[str]:
    return filter(is_audio, files_under(folder))


def corpus_name(path: Path) -> str:
    """The folder's or file's name or, for a `manifest.csv` or the like, its folder's."""
    if path.is_dir():
        return composed(path.name)
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0]
    return composed(path.parent.name if is_generic(stem) else stem) or stem


class Locator:
    """Turns the paths written in a manifest into absolute ones.

    A relative path starts from the first of `bases` that has such a file. Failing that, it means
    the one recording below the first base whose path ends that way, whatever its extension.
    """

    def __init__(self, *bases: Path, searches: bool = True) -> None:
        self._bases = [f"{base}{os.sep}" for base in bases]
        self._names = lru_cache(maxsize=64)(_names_by_composed)
        self._recordings = lru_cache(maxsize=8)(_recordings_by_stem)
        self._searches, self._depth = searches, SEARCH_DEPTH

    @classmethod
    def for_recipe(cls, folder: Path) -> "Locator":
        """Toolkits write paths from the folder they ran in, which is above their manifests."""
        return cls(folder, *folder.parents[:3], Path.cwd())

    def __call__(self, written: str, hints: Collection[str] = ()) -> str:
        """`hints` are the row's other cells, which may name the folder of one of two namesakes."""
        path = written.replace("\\", "/").replace("\0", "")
        if path.startswith("~/"):
            path = f"{Path.home()}{path[1:]}"
        elif path[:1] in "${":
            path = PLACEHOLDER.sub("", path)
        is_absolute = path.startswith("/") or path[1:3] == ":/"
        tried = []
        for base in [""] if is_absolute else self._bases:
            if os.access(found := self._as_on_disk(_tidy(base + path)), os.F_OK):
                self._depth = 0  # the paths are whole, so a namesake further down is another file
                return found
            tried.append(found)
        if not self._searches:
            return tried[0]
        folder, name = os.path.split(tried[0])
        return (
            self._search(folder, name, 0, ())
            or (not is_absolute and self._search(self._bases[0], path, self._depth, hints))
            or tried[0]
        )

    def _search(self, folder: str, path: str, depth: int, hints: Collection[str]) -> str | None:
        *above, name = composed(path).split("/")
        namesakes = map(Path, self._recordings(folder, depth).get(_stem(name), ()))
        files = [one for one in namesakes if list(one.parts[-1 - len(above) : -1]) == above]
        if len({one.parent for one in files}) > 1:
            files = [one for one in files if set(hints) & set(one.parent.relative_to(folder).parts)]
        is_one = len({one.parent for one in files}) == 1
        return min(map(str, files), key=format_rank) if is_one else None

    def _as_on_disk(self, path: str) -> str:
        # Only a path with accents has two spellings, so most rows cost no look at the disk.
        if path.isascii() or os.path.exists(path):  # noqa: PTH110
            return path
        folder, name = os.path.split(path)
        folder = self._as_on_disk(folder) if name else folder
        name = self._names(folder).get(unicodedata.normalize("NFC", name), name)
        return os.path.join(folder, name)  # noqa: PTH118


def _stem(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return composed(stem if f".{suffix.lower()}" in AUDIO_SUFFIXES else name)


def _recordings_by_stem(folder: str, depth: int) -> dict[str, list[str]]:
    """In a folder, and down to so many levels below it."""
    found: dict[str, list[str]] = {}
    folders = [Path(folder)]
    for _ in range(depth + 1):
        here, folders = folders, []
        for each in here:
            with suppress(IsophoneError, ValueError):
                files, below = listing(each)
                folders += (each / name for name in below)
                for name in (name for name in files if name.lower().endswith(AUDIO_SUFFIXES)):
                    found.setdefault(_stem(name), []).append(f"{each}{os.sep}{name}")
    return found


def _tidy(path: str) -> str:
    above, step, rest = path.rpartition("/../")
    return os.path.normpath(f"{_real(above + step)}/{rest}" if step else path)


@lru_cache(maxsize=256)
def _real(folder: str) -> str:
    """`..` leads out of a linked folder's target, not back to the link."""
    return os.path.realpath(folder)


def _names_by_composed(folder: str) -> dict[str, str]:
    try:
        names = [entry.name for entry in Path(folder).iterdir()]
    except (OSError, ValueError):
        return {}
    return {unicodedata.normalize("NFC", name): name for name in names if not name.isascii()}
