"""Any audio or video file as a stream of mono samples, through FFmpeg."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
import soxr

from isophone.ingest.encoders.interface import Floats

SAMPLE_RATE = 16_000
# Codecs need a run-up before their output is right.
RUN_UP_S = 1.0
# Playlist formats are left out: they would make FFmpeg open other files and addresses.
OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "aac,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,w64,wav,wv",
}


class AudioError(Exception):
    """A recording cannot be used. The message is the reason that `rejected_clips` gives."""


class Block(NamedTuple):
    samples: Floats
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


class AudioFile:
    """Reads stretches of one file in bounded memory. Lengths in its header are never trusted."""

    def __init__(self, file: str) -> None:
        self._file = str(Path(file).absolute())
        self._container: av.container.InputContainer | None = None
        self._origin_s: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._container:
            self._container.close()

    def blocks(
        self, start_s: float | None, end_s: float | None, channel: int | None = None
    ) -> Iterator[Block]:
        """The samples between two times, at the file's own rate, a second or so at a time."""
        start_s = start_s or 0.0
        try:
            position_s, frames = self._frames_before(start_s)
            yield from _between(_to_mono(frames, channel), position_s, start_s, end_s)
        except FileNotFoundError as error:
            raise AudioError("missing: there is no such file") from error
        except av.FFmpegError as error:
            raise AudioError("undecodable: not audio in a known format, or damaged") from error

    def _frames_before(self, start_s: float) -> tuple[float, Iterator[av.AudioFrame]]:
        """Frames from shortly before a time, and the time at which they begin."""
        if start_s <= 2 * RUN_UP_S:
            return 0.0, self._rewind()
        if self._origin_s is None:
            opening = next(self._rewind(), None)
            self._origin_s = (opening.time or 0.0) if opening else 0.0
        assert self._container
        stream = self._container.streams.audio[0]
        assert stream.time_base
        # A seek fails past the end, and in a stream that was never finalised.
        with suppress(av.FFmpegError):
            target_s = self._origin_s + start_s - RUN_UP_S
            self._container.seek(int(target_s / stream.time_base), stream=stream)
            frames = _decode(self._container)
            first = next(frames, None)
            if first and first.time is not None and first.time - self._origin_s <= start_s:
                return first.time - self._origin_s, chain([first], frames)
        return 0.0, self._rewind()

    def _rewind(self) -> Iterator[av.AudioFrame]:
        self.__exit__()
        self._container = av.open(self._file, options=OPEN_OPTIONS, metadata_errors="ignore")
        if not self._container.streams.audio:
            raise AudioError("undecodable: the file has no sound track")
        return _decode(self._container)


def _decode(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """What decodes. Like a player, this passes over a trailing tag or a torn last packet."""
    for packet in container.demux(container.streams.audio[0]):
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def resampled(blocks: Iterable[Block]) -> Iterator[Floats]:
    """The same stream at 16 kHz."""
    for rate, run in groupby(blocks, lambda block: block.rate):
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, num_channels=1)
        for block in run:
            yield resampler.resample_chunk(block.samples)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _to_mono(frames: Iterable[av.AudioFrame], channel: int | None) -> Iterator[Block]:
    # Files joined end to end may change rate or channels on the way.
    for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.nb_channels, f.format.name)):
        queue = av.AudioFifo()
        for frame in run:
            frame.pts = None  # the queue refuses gaps in the timestamps
            queue.write(frame)
            if queue.samples >= frame.sample_rate:
                yield _channel_mean(queue, channel)
        if queue.samples:
            yield _channel_mean(queue, channel)


def _channel_mean(queue: av.AudioFifo, chosen: int | None) -> Block:
    """FFmpeg's own downmix weights channels by position, and is 3 dB too loud."""
    frame = queue.read()
    assert frame
    if frame.format.is_planar and frame.layout.nb_channels > 2:
        # PyAV reads past the end of its list of planes from eight channels on.
        (frame,) = av.AudioResampler(frame.format.packed).resample(frame)
    raw = frame.to_ndarray()
    channels = raw if frame.format.is_planar else raw.reshape(frame.samples, -1).T
    if chosen is not None:
        if not 0 <= chosen < len(channels):
            raise AudioError(
                f"no such channel: the file has {len(channels)}, counted from 0, "
                f"so there is no channel {chosen}"
            )
        channels = channels[chosen : chosen + 1]
    samples = sum(channel.astype(np.float32) for channel in channels) / np.float32(len(channels))
    if raw.dtype.kind != "f":
        samples = samples / 2 ** (frame.format.bits - 1) - (raw.dtype.kind == "u")
    return Block(np.asarray(samples, np.float32), frame.sample_rate)


def _between(
    blocks: Iterable[Block], position_s: float, start_s: float, end_s: float | None
) -> Iterator[Block]:
    for block in blocks:
        first = max(round((start_s - position_s) * block.rate), 0)
        last = None if end_s is None else max(round((end_s - position_s) * block.rate), 0)
        if len(part := block.samples[first:last]):
            yield Block(part, block.rate)
        position_s += block.seconds
        if end_s is not None and position_s >= end_s:
            return
