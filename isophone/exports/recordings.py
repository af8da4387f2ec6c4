"""What the exports that point to audio files share."""

from typing import NamedTuple

import av

from isophone.ingest.audio.decoding import AudioError
from isophone.ingest.audio.opening import opened

PATHS_NOTICE = "They hold the names and paths of your recordings, so take care in sharing them."


class Header(NamedTuple):
    rate: int
    n_channels: int
    duration_s: float  # 0 if the file does not say
    format: str  # FFmpeg's names for the container and the codec
    codec: str


def header_of(path: str) -> Header:
    try:
        with opened(path) as file:
            track = file.streams.audio[0]
            seconds, codec = (file.duration or 0) / av.time_base, track.codec_context.name
            return Header(track.rate, track.layout.nb_channels, seconds, file.format.name, codec)
    except (av.FFmpegError, OSError, IndexError) as error:
        raise AudioError(f"{path} cannot be opened") from error
