"""What a decoding process does: everything that needs a minute or so of audio, from one decode.

Workers import this module alone, so keep its imports light.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import AudioError, AudioFile
from isophone.ingest.audio.loudness import loudness_lufs, normalise_loudness
from isophone.ingest.audio.measuring import measure
from isophone.ingest.audio.utterances import LONGEST_WORD_S
from isophone.ingest.audio.waves import decode_clips
from isophone.ingest.spans import Clip, Span

JOB_S = 60


class NewRecording(NamedTuple):
    recording_id: str
    span: Span
    needs_vector: bool
    may_be_word: bool


@dataclass
class Decoded:
    n_inputs: int = 0
    waves: dict[str, Floats] = field(default_factory=dict)  # for the encoder, by clip id
    failures: dict[str, str] = field(default_factory=dict)  # the reason, for each that has none
    measurements: list[dict[str, Any]] = field(default_factory=list)  # rows of those raw tables
    acoustics: list[dict[str, Any]] = field(default_factory=list)

    def extend(self, other: "Decoded") -> None:
        self.n_inputs += other.n_inputs
        self.waves |= other.waves
        self.failures |= other.failures
        self.measurements += other.measurements
        self.acoustics += other.acoustics

    def add(self, clip: Clip, wave: Floats) -> None:
        # These are slow to import, and a rerun needs neither.
        from isophone.ingest.audio.acoustics import acoustics_of
        from isophone.ingest.audio.prosody import prosody_of

        if clip.needs_acoustics:
            found = acoustics_of(wave)._asdict() | prosody_of(wave)._asdict()
            self.acoustics.append({"clip_id": clip.clip_id, **found})
        if clip.needs_vector:
            lufs = found["loudness_lufs"] if clip.needs_acoustics else loudness_lufs(wave)
            self.waves[clip.clip_id] = normalise_loudness(wave, lufs)


Job = Callable[[], Decoded]


def of_recordings(recordings: Sequence[NewRecording]) -> Decoded:
    """Measure them. A sentence will be a clip by itself, so it is prepared as one at once.

    Words and long recordings must wait for the plan that joins or cuts them.
    """
    decoded = Decoded(len(recordings))
    for file, parts in groupby(recordings, lambda one: one.span.file):
        with AudioFile(file) as audio:
            for recording_id, span, needs_vector, may_be_word in parts:
                found, wave = measure(audio, span.start_s, span.end_s, span.channel)
                decoded.measurements.append({"recording_id": recording_id, **found._asdict()})
                if wave is not None and not (may_be_word and found.sound_s < LONGEST_WORD_S):
                    with suppress(AudioError):  # it is tried again as a clip, and fails there
                        decoded.add(Clip(recording_id, (span,), needs_vector), wave)
    return decoded


def of_clips(clips: Sequence[Clip]) -> Decoded:
    decoded = Decoded(len(clips))
    for clip, result in zip(clips, decode_clips(clips, decoded.add), strict=True):
        if isinstance(result, AudioError) and clip.needs_vector:
            decoded.failures[clip.clip_id] = str(result)
    return decoded
