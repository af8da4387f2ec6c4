"""VoxLingua107: a folder or a zip for each language."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from isophone.ingest import archives
from isophone.ingest.corpora.files import audio_under, is_audio, listing
from isophone.ingest.corpora.records import Corpus, Recording
from isophone.ingest.corpora.request import Request

LICENCE = "CC-BY-4.0"
CITATION = (
    "Valk and Alumäe 2021. VoxLingua107: a Dataset for Spoken Language Recognition. IEEE SLT."
)
# The times place the clip in its video, not in the file.
CLIP_NAME = re.compile(
    r"(?P<video>[\w-]{11})__\w__(?P<cluster>S\d+)---"
    r"(?P<video_start_s>[\d.]+)-(?P<video_end_s>[\d.]+)\.\w+"
)


def read(request: Request) -> Corpus | None:
    parts = request.parts(_is_language)
    if not parts:
        return None
    unpacked = {part for part in parts if part.is_dir()}
    unpacked |= {part.parent for part in unpacked}
    recordings = (
        recording
        for part in parts
        if part.is_dir() or part.with_suffix("") not in unpacked
        if request.in_split(["dev" if "dev" in (part.stem, part.parent.name) else "train"])
        for recording in _recordings(part, request)
    )
    return Corpus("VoxLingua107", "VoxLingua107", recordings, True, LICENCE, CITATION)


def _is_language(part: Path) -> bool:
    if archives.is_archive(part):
        names = [PurePosixPath(name).name for name in archives.first_names(part)]
    else:
        names = listing(part)[0] if part.is_dir() else []
    return bool(CLIP_NAME.fullmatch(next(filter(is_audio, names), "")))


def _recordings(part: Path, request: Request) -> Iterator[Recording]:
    if part.is_dir():
        label = request.language if part == request.path and request.language else part.name
        yield from (_recording(file, None, label) for file in audio_under(part))
        return
    for member in archives.members(part):
        if is_audio(member.name):
            label = PurePosixPath(member.name).parent.name or part.name.split(".")[0]
            yield _recording(str(part), member.name, label)


def _recording(path: str, member: str | None, label: str) -> Recording:
    found = CLIP_NAME.fullmatch(Path(member or path).name)
    if not found:
        return Recording(path, label, member=member)
    # A diarisation cluster is one speaker only within its video.
    speaker = f"{found['video']}_{found['cluster']}"
    return Recording(path, label, speaker, attributes=found.groupdict(), member=member)
