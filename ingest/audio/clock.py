"""Placing decoded sound at the times that a player shows, whatever the container's clock does."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from math import inf
from typing import NamedTuple

import av

from isophone.ingest.audio.opening import Container, opened
from isophone.ingest.audio.stale_lengths import corrected_length

# Timestamps of sound files wander by less than this with nothing missing.
SLACK_S = 0.1
# A clock that steps back further has started again, as in files joined end to end.
RESTART_S = 0.5
# A broadcast clock may start anywhere, so a step forward of more than this is no dropout.
LONGEST_DROPOUT_S = 3600
JOINABLE_FORMATS = {"mpegts", "mpeg", "ogg", "matroska", "flv", "live_flv"}
# These store no times. FFmpeg makes some up, from a rate that may change within the file.
CLOCKLESS_FORMATS = {"aac", "loas", "wav", "w64", "aiff"}


class Gap(NamedTuple):
    """Time that passes with no sound. It is negative where the sound has run ahead of the clock."""

    seconds: float


def has_clock(container: Container) -> bool:
    return container.format.name not in CLOCKLESS_FORMATS


def time_zero(container: Container, first_sound_s: float) -> float:
    """The timestamp that a player shows as 0:00. The picture may begin before the sound does."""
    starts = [
        float(stream.start_time * stream.time_base)
        for stream in (*container.streams.video, *container.streams.audio)
        if stream.start_time is not None
        and stream.time_base
        and not stream.disposition & av.stream.Disposition.attached_pic
    ]
    lead_s = first_sound_s - min(starts, default=inf)
    is_late = len(starts) > 1 and SLACK_S < lead_s <= longest_gap_s(container)
    return min(starts) if is_late else first_sound_s


def longest_gap_s(container: Container) -> float:
    may_jump = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
    return LONGEST_DROPOUT_S if may_jump else inf


def with_gaps(
    frames: Iterable[av.AudioFrame], due_s: float, longest_s: float
) -> Iterator[av.AudioFrame | Gap]:
    """The frames, and a gap wherever their timestamps jump. The first should be at `due_s`."""
    for frame, following in pairwise(chain(frames, [None])):
        assert frame
        seconds = frame.samples / frame.sample_rate
        late_s = 0.0 if frame.time is None else frame.time - due_s
        # One stray timestamp moves nothing: the next must agree with it.
        if abs(late_s) > SLACK_S and following and following.time is not None:
            next_late_s = following.time - seconds - due_s
            if late_s * next_late_s > 0 and abs(next_late_s) > max(SLACK_S, abs(late_s) / 2):
                due_s += late_s
                if -RESTART_S <= late_s <= longest_s:
                    yield Gap(late_s)
        yield frame
        due_s += seconds


@lru_cache(maxsize=64)
def clock_restarts(file: str, _stamp: object, track: int) -> bool:
    """Whether timestamps fail to say where in the file a sound is, so that seeking cannot work."""
    with opened(file, corrected_length(file)) as container:
        if container.format.name == "aac":
            return _changes_rate(packets(container, track))
        if JOINABLE_FORMATS.isdisjoint(container.format.name.split(",")):
            return False
        stream = container.streams.audio[track]
        tick_s, longest_s = float(stream.time_base or 0), longest_gap_s(container)
        times = (
            packet.pts * tick_s for packet in packets(container, track) if packet.pts is not None
        )
        return any(not -RESTART_S / 2 <= b - a <= longest_s for a, b in pairwise(times))


def _changes_rate(adts: Iterable["av.Packet[av.AudioStream]"]) -> bool:
    """Each packet of a bare AAC stream names its sample rate in four bits of its third byte."""
    heads = (bytes(packet) for packet in adts if packet.size > 2)
    return len({head[2] & 0b111100 for head in heads if head[0] == 0xFF}) > 1


def packets(container: Container, track: int) -> Iterator["av.Packet[av.AudioStream]"]:
    try:
        yield from container.demux(container.streams.audio[track])
    except IndexError:
        return  # PyAV raises this at the end of a broadcast in which a new track appeared
