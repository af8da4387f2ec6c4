"""Audio files for tests, and an encoder that costs nothing."""

from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
from scipy.io import wavfile
from scipy.signal import resample_poly

from isophone.ingest.encoders.embedder import EmbeddedBatch, embedded_batch
from isophone.ingest.encoders.interface import Embedded, EncoderInfo
from isophone.synthesis import speak

RATE = 16_000


def chord(seed, seconds=2.0, rate=RATE):
    """A sound that no other seed gives: vowels at an even level, which count as speech."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(seconds * rate)) / rate
    middles = rng.uniform((100, 400, 1100, 2300), (220, 750, 1900, 2900))
    speeds, starts = rng.uniform(2.5, 4, 4), rng.uniform(0, 1, 4)
    pitch, *formants = (
        middle * (1 + 0.25 * np.sin(2 * np.pi * (speed * time + start)))
        for middle, speed, start in zip(middles, speeds, starts, strict=True)
    )
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    wave = np.zeros(len(time))
    # Each formant sounds the two harmonics that it lies between.
    for formant, height in zip(formants, (0.18, 0.08, 0.04), strict=True):
        below, past = np.divmod(formant / pitch, 1)
        wave += height * np.cos(past * np.pi / 2) * np.sin(below * phase)
        wave += height * np.sin(past * np.pi / 2) * np.sin((below + 1) * phase)
    return wave


def write_wav(file, samples, rate=RATE):
    file.parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(file, rate, (np.asarray(samples) * 32767).astype(np.int16))
    return file


def write_corpus(folder, counts, first_seed=0):
    """A folder for each language, of two-second sounds."""
    seeds = iter(range(first_seed, 10**6))
    for language, count in counts.items():
        for number in range(count):
            write_wav(folder / language / f"{number}.wav", chord(next(seeds)))
    return folder


def write_manifest(file, rows, header="path,language,speaker"):
    file.write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    return file


def encode_audio(file, codec, samples, rate, layout="mono", with_video=False, **tags):
    """`samples` is channels x time."""
    with av.open(str(file), "w") as container:
        container.metadata.update(tags)
        video = container.add_stream("mpeg4", 5, width=32, height=32) if with_video else None
        stream = container.add_stream(codec, rate, layout=layout)
        packed = np.ascontiguousarray(np.atleast_2d(samples).T, np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(packed, "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        if video:
            container.mux([*video.encode(av.VideoFrame(32, 32, "yuv420p")), *video.encode()])
        container.mux([*stream.encode(frame), *stream.encode()])
    return file


def spoken(text, folder):
    """Synthetic speech at 16 kHz."""
    file = Path(folder) / "spoken.wav"
    speak(text, "de", file)
    rate, samples = wavfile.read(file)
    file.unlink()
    return resample_poly(samples / 32768, RATE, rate)


def write_voice(folder, pitch, count, seed):
    """Noise with a band around a pitch, so that near pitches sound alike."""
    rng = np.random.default_rng(seed)
    hertz = np.fft.rfftfreq(2 * RATE, 1 / RATE)
    for number in range(count):
        band = np.exp(-np.abs(hertz - pitch * rng.uniform(0.95, 1.05)) / 300)
        wave = np.fft.irfft(band * np.fft.rfft(rng.normal(size=2 * RATE)))
        write_wav(folder / f"{number}.wav", 0.5 * wave / np.abs(wave).max())
    return folder


def noise_as_speech():
    """While this is entered, what `write_voice` makes passes the check for speech."""
    return patch("isophone.ingest.audio.measuring.other_sound", lambda wave: None)


class SpectrumEmbedder:
    """Stands in for a model, and keeps what it was given."""

    def __init__(self):
        self.info = EncoderInfo("whisper-base", "spectrum", ("bands",), 16, ("en", "iw", "jw"))
        self.heard = []
        self.after_batch = lambda: None

    @contextmanager
    def open(self, *_):
        yield self

    def run(self, jobs):
        for job in jobs:
            decoded = job()
            yield self.embed(decoded) if decoded.waves else EmbeddedBatch(decoded)
            self.after_batch()

    def embed(self, decoded):
        self.heard += decoded.waves.values()
        spectra = np.array([np.fft.rfft(wave, 32_000)[:6400] for wave in decoded.waves.values()])
        bands = np.log((np.abs(spectra) ** 2).reshape(len(spectra), 16, -1).sum(axis=2) + 1)
        shares = bands[:, :3] / bands[:, :3].sum(axis=1, keepdims=True)
        return embedded_batch(decoded, Embedded({"bands": bands}, shares))
