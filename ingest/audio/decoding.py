"""Any audio or video file as a stream of mono samples, through FFmpeg."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, lru_cache
from itertools import chain, groupby, islice, takewhile
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import av
import numpy as np
import soxr

from isophone.ingest.arrays import Floats
from isophone.ingest.audio import clock, tracks
from isophone.ingest.audio.clock import Gap
from isophone.ingest.audio.opening import Container, opened, stamp
from isophone.ingest.audio.polarity import Channels, PolarityCorrector
from isophone.ingest.audio.stale_lengths import corrected_length
from isophone.ingest.problems import MISSING, NO_SUCH_FILE

SAMPLE_RATE = 16_000
# After a seek, a codec must decode this much before its output is right.
RUN_UP_S = 1.0
SEEKS_ALIKE = ("mp3", "wav")
# Where seeking cannot work, this many decoded blocks are kept, in case the next stretch overlaps
# the one just read.
BLOCKS_KEPT = 40


class AudioError(Exception):
    """A recording cannot be used. The message is a problem, as `ingest/problems.py` defines it."""


class Block(NamedTuple):
    samples: Floats
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


class AudioFile:
    """Reads stretches of one file in bounded memory, mending the faults of field recordings.

    Those are a wrong length in the header, a silent or secondary first track, timestamps that
    disagree with the samples, and channels that cancel. With `mends` off, none is corrected.
    """

    def __init__(self, file: str, mends: bool = True) -> None:
        self._file = str(Path(file).absolute())
        self._mends = mends
        self._open = ExitStack()
        self._polarity = PolarityCorrector(self._context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def blocks(
        self, start_s: float | None, end_s: float | None, channel: int | None = None
    ) -> Iterator[Block]:
        """The samples between two times, at the file's own rate, a second or so at a time."""
        start_s = start_s or 0.0
        with _as_audio_errors():
            blocks = self._track.blocks_from(start_s)
            if channel is not None:
                blocks = (_one_channel(block, channel) for block in blocks)
            elif self._mends:
                blocks = self._polarity.in_phase(blocks, start_s)
            for block in blocks:
                first, last = (
                    block.sample_at(start_s),
                    None if end_s is None else block.sample_at(end_s),
                )
                if (part := block.samples[:, first:last]).size:
                    yield Block(block._replace(samples=part).mean(), block.rate)
                if end_s is not None and block.end_s >= end_s:
                    return

    def is_mended(self, start_s: float | None, end_s: float | None, channel: int | None) -> bool:
        """Whether mending changed a stretch that has just been read."""
        try:
            with _as_audio_errors():
                if not (self._track.has_mended or self._polarity.has_inverted):
                    return False
        except AudioError:
            return False
        stretch = start_s, end_s, channel
        return _digest(self.blocks(*stretch)) != _digest(self._unmended.blocks(*stretch))

    def lasts_until(self, time_s: float) -> bool:
        """Without decoding up to there. A header can be wrong, so a seek must bear it out."""
        with _as_audio_errors(), opened(self._file, corrected_length(self._file)) as container:
            stated_s = (container.duration or 0) / av.time_base
        with AudioFile(self._file) as audio:
            return stated_s > time_s and any(True for _ in audio.blocks(time_s, time_s + 1))

    def clock_restarts(self) -> bool:
        with _as_audio_errors():
            return self._track.clock_restarts

    @cached_property
    def _unmended(self) -> "AudioFile":
        return self._open.enter_context(AudioFile(self._file, mends=False))

    @cached_property
    def _track(self) -> "_Track":
        return self._new_track()

    @cached_property
    def _context_track(self) -> "_Track":
        return self._new_track()

    def _new_track(self) -> "_Track":
        track = _Track(self._file, self._mends, number=None if self._mends else 0)
        return self._open.enter_context(closing(track))

    def _context(self, start_s: float, end_s: float) -> Iterator[Channels]:
        blocks = self._context_track.blocks_from(start_s)
        before_end = takewhile(lambda block: block.start_s < end_s, blocks)
        return (block for block in before_end if block.end_s > start_s)


class _Track:
    """One reader of a file's sound track, with its channels apart."""

    def __init__(self, file: str, mends: bool, number: int | None) -> None:
        self._file = file
        self._mends = mends
        self._number = number
        self._correction = corrected_length(file) if mends else None
        self._open = ExitStack()
        self._container: Container | None = None
        self._format = ""
        self._zero_s: float | None = None
        self._kept: deque[Channels] = deque(maxlen=BLOCKS_KEPT)
        self._onward: Iterator[Channels] = iter(())
        self._met_clock_fault = False

    def close(self) -> None:
        self._open.close()

    @property
    def has_mended(self) -> bool:
        return bool(self._correction or self._number or self._met_clock_fault)

    @cached_property
    def clock_restarts(self) -> bool:
        return self._mends and clock.clock_restarts(
            self._file, stamp(self._file), self._number or 0
        )

    def blocks_from(self, start_s: float) -> Iterator[Channels]:
        """Blocks from shortly before a time."""
        if start_s <= 2 * RUN_UP_S:
            return self._rewind()
        # Where a seek lands, and the noise that a codec fills in, depend on what was read before.
        if self._zero_s is None or not (self.clock_restarts or self._format in SEEKS_ALIKE):
            self._rewind()
        if self.clock_restarts:
            return self._read_on(start_s)
        assert self._container and self._zero_s is not None and self._number is not None
        stream = self._container.streams.audio[self._number]
        assert stream.time_base
        # A seek fails past the end, and in a stream that was never finalised.
        with suppress(av.FFmpegError):
            target_s = self._zero_s + start_s - RUN_UP_S
            self._container.seek(int(target_s / stream.time_base), stream=stream)
            frames = _decode(self._container, self._number)
            first = next(frames, None)
            if first and first.time is not None and first.time - self._zero_s <= start_s:
                return self._placed(chain([first], frames), first.time, first.time - self._zero_s)
        return self._rewind()

    def _read_on(self, start_s: float) -> Iterator[Channels]:
        """From the start of the file, or from where the last stretch left off."""
        self._met_clock_fault = True
        if not self._kept or self._kept[0].start_s > start_s - RUN_UP_S:
            self._onward = self._rewind()
        yield from list(self._kept)
        try:
            for block in self._onward:
                self._kept.append(block)
                yield block
        except av.FFmpegError:
            self._kept.clear()
            raise

    def _rewind(self) -> Iterator[Channels]:
        self.close()
        self._kept.clear()
        self._zero_s = None
        self._container = container = self._open.enter_context(opened(self._file, self._correction))
        self._format = container.format.name
        if not container.streams.audio:
            raise AudioError("undecodable: the file has no sound track")
        if self._number is None:
            self._number = _chosen_track(self._file, container)
        frames = _decode(container, self._number)
        first = next(frames, None)
        first_s = (first.time or 0.0) if first else 0.0
        self._zero_s = clock.time_zero(container, first_s) if self._mends else first_s
        self._met_clock_fault |= self._zero_s != first_s
        return self._placed(chain([first] if first else [], frames), self._zero_s, 0.0)

    def _placed(
        self, frames: Iterable[av.AudioFrame], due_s: float, position_s: float
    ) -> Iterator[Channels]:
        assert self._container
        longest_s = clock.longest_gap_s(self._container)
        follows_clock = self._mends and clock.has_clock(self._container)
        items = clock.with_gaps(frames, due_s, longest_s) if follows_clock else frames
        gap_s = 0.0
        # Files joined end to end may change rate or channels on the way.
        for kind, run in groupby(items, _kind):
            if kind is None:
                self._met_clock_fault = True
                gap_s += sum(gap.seconds for gap in run if isinstance(gap, Gap))
                continue
            for frame in _by_the_second(item for item in run if not isinstance(item, Gap)):
                block = _channels(frame)
                gap = round(gap_s * block.rate)
                for samples in _after_gap(block, gap):
                    placed = block._replace(samples=samples, start_s=position_s)
                    position_s = placed.end_s
                    yield placed
                gap_s = min(gap + frame.samples, 0) / block.rate


def resampled(blocks: Iterable[Block]) -> Iterator[Floats]:
    """The same stream at 16 kHz."""
    for rate, run in groupby(blocks, lambda block: block.rate):
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, num_channels=1)
        for block in run:
            yield resampler.resample_chunk(block.samples)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


@contextmanager
def _as_audio_errors() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise AudioError("undecodable: not audio in a known format, or damaged") from error
    except FileNotFoundError as error:
        raise AudioError(NO_SUCH_FILE) from error
    except OSError as error:
        raise AudioError(f"{MISSING}: the file cannot be read ({error.strerror})") from error


def _chosen_track(file: str, container: Container) -> int:
    numbers = tracks.in_playing_order(container)
    if not numbers:
        raise AudioError("undecodable: FFmpeg lacks the sound's codec; convert the file to WAV")
    return numbers[0] if len(numbers) == 1 else _first_with_sound(file, stamp(file), *numbers)


@lru_cache(maxsize=64)
def _first_with_sound(file: str, _stamp: object, *numbers: int) -> int:
    def read(number: int) -> Iterator[Channels]:
        with closing(_Track(file, False, number)) as track, suppress(av.FFmpegError):
            yield from track.blocks_from(0)

    return tracks.first_with_sound(list(numbers), read)


def _decode(container: Container, track: int) -> Iterator[av.AudioFrame]:
    """What decodes. Like a player, this passes over a trailing tag or a torn last packet."""
    for packet in clock.packets(container, track):
        try:  # noqa: SIM105 - `suppress` is slow, for so many packets
            yield from packet.decode()
        except av.InvalidDataError:
            pass


def _kind(item: av.AudioFrame | Gap) -> tuple[int, int, str] | None:
    if isinstance(item, Gap):
        return None
    return item.sample_rate, item.layout.nb_channels, item.format.name


def _by_the_second(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # the queue refuses gaps in the timestamps
        queue.write(frame)
        if queue.samples >= frame.sample_rate and (second := queue.read()):
            yield second
    if queue.samples and (rest := queue.read()):
        yield rest


def _channels(frame: av.AudioFrame) -> Channels:
    if frame.format.is_planar and frame.layout.nb_channels > 2:
        # PyAV reads past the end of its list of planes from eight channels on.
        (frame,) = av.AudioResampler(frame.format.packed).resample(frame)
    raw = frame.to_ndarray()
    samples = raw if frame.format.is_planar else raw.reshape(frame.samples, -1).T
    scale = 1 if raw.dtype.kind == "f" else 2 ** (frame.format.bits - 1)
    floats = np.ascontiguousarray(samples, np.float32)
    return Channels(floats, frame.sample_rate, 0.0, scale, int(raw.dtype.kind == "u"))


def _after_gap(block: Channels, gap: int) -> Iterator[Floats]:
    """The block after a gap's silence or, where the gap is negative, without its first samples."""
    for done in range(0, gap, block.rate):
        shape = len(block.samples), min(block.rate, gap - done)
        yield np.full(shape, block.zero * block.scale, np.float32)
    if (samples := block.samples[:, max(-gap, 0) :]).size:
        yield samples


def _one_channel(block: Channels, channel: int) -> Channels:
    if not 0 <= channel < len(block.samples):
        raise AudioError(
            f"no such channel: the file has {len(block.samples)}, counted from 0, "
            f"so there is no channel {channel}"
        )
    return block._replace(samples=block.samples[channel : channel + 1])


def _digest(blocks: Iterable[Block]) -> int:
    """A checksum of the first day at most, since a false timestamp can open a gap of years."""
    digest = 0
    with suppress(AudioError):
        for block in islice(blocks, 24 * 3600):
            digest = crc32(block.samples.tobytes(), digest)
    return digest
