"""Taking chosen recordings out of an archive or a Parquet file."""

import uuid
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from isophone.ingest import archives
from isophone.ingest.corpora.files import is_audio
from isophone.ingest.corpora.layouts import hugging_face


def unpack(container: str, members: Collection[str], folder: Path) -> Iterator[tuple[str, Path]]:
    """Write the wanted members into `folder`, in one pass. Absent ones are not yielded."""
    path = Path(container)
    wanted = set(members)
    if not wanted or not path.is_file():
        return
    if not archives.is_archive(path):
        for name, audio in hugging_face.stored_audio(path, wanted):
            file = _new_file(folder, name)
            file.write_bytes(audio)
            yield name, file
        return
    for member in archives.members(path):
        if member.name in wanted:
            wanted.remove(member.name)
            file = _new_file(folder, member.name)
            member.copy_to(file)
            yield member.name, file
            if not wanted:
                return


def _new_file(folder: Path, member: str) -> Path:
    """A name of our own, so that no member can choose where it is written."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (uuid.uuid4().hex + (PurePosixPath(member).suffix if is_audio(member) else ""))
