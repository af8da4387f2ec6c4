"""Writing small corpora for the readers' tests. The readers never open audio, so it is a stub."""

import io
import tarfile
import zipfile

import openpyxl

from isophone.ingest.corpora.recognition import read_corpus


def write(folder, files):
    """`files` maps names to text or bytes; a list of names gets stub contents."""
    for name, content in contents(files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def contents(files):
    named = files if isinstance(files, dict) else {name: f"audio of {name}" for name in files}
    return [(name, c.encode() if isinstance(c, str) else c) for name, c in named.items()]


def pack(archive, files):
    archive.parent.mkdir(parents=True, exist_ok=True)
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
            for name, content in contents(files):
                opened.writestr(name, content)
        return archive
    with tarfile.open(archive, "w" if archive.suffix == ".tar" else "w:gz") as opened:
        for name, content in contents(files):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            opened.addfile(entry, io.BytesIO(content))
    return archive


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def rows(path, **options):
    return list(read_corpus(path, **options).recordings)


def brief(recordings, root, *fields):
    """Each recording as its path below `root` and the fields named."""
    return [
        (each.path.removeprefix(f"{root}/"), *(getattr(each, field) for field in fields))
        for each in recordings
    ]
