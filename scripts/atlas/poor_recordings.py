"""Simulated poor recordings, from which the atlas learns what a microphone does to a vector.

Nothing here uses FFmpeg, which is kept for testing what was learnt.
"""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.random import Generator
from scipy import signal

from isophone.ingest.arrays import Floats
from isophone.ingest.audio.decoding import SAMPLE_RATE
from isophone.ingest.audio.loudness import normalise_loudness

Effect = Callable[[Any], Any]

# The format, the codec and the sample rate, as libsndfile names them.
CODECS = (
    ("OGG", "OPUS", 16_000),
    ("OGG", "OPUS", 16_000),
    ("OGG", "VORBIS", 16_000),
    ("MP3", "MPEG_LAYER_III", 16_000),
    ("MP3", "MPEG_LAYER_III", 8_000),
    ("WAV", "GSM610", 8_000),
    ("WAV", "ULAW", 8_000),
    ("WAV", "IMA_ADPCM", 16_000),
)


def poor_recorder(rng: Generator) -> Callable[[Floats], Floats]:
    """One room and one recorder, with faults drawn at random, to play any speech through."""
    chances: dict[Callable[[Generator], Effect], float] = {
        _room: 0.55,
        _noise: 0.65,
        _microphone: 0.7,
        _overload: 0.35,
        _wow: 0.1,
        _dropouts: 0.1,
        _noise_reduction: 0.2,
        _codec: 0.6,
    }
    effects: list[Effect] = []
    while not effects:
        effects = [draw(rng) for draw, chance in chances.items() if rng.random() < chance]
    if rng.random() < 0.35:
        effects.append(_noise(rng))  # the hiss of a tape or an amplifier comes last
    return _in_turn(effects)


def worst_recorder(rng: Generator) -> Callable[[Floats], Floats]:
    """Echo, a narrow band and noise at once, which do more together than the sum of each alone."""
    effects = [_echoes(rng) if rng.random() < 0.7 else _room(rng), _telephone(rng)]
    effects.insert(rng.integers(1, 3), _noise(rng, quietest_db=22))
    effects += [draw(rng) for draw in (_overload, _codec) if rng.random() < 0.4]
    return _in_turn(effects)


def drowning_recorder(rng: Generator) -> Callable[[Floats], Floats]:
    """Noise that is about as loud as what is left of the speech."""
    effects = [draw(rng) for draw in (_echoes, _microphone, _telephone) if rng.random() < 0.5]
    noise = _noise(rng, loudest_db=-5, quietest_db=7)
    return _in_turn([*effects, noise, *[_codec(rng)] * (rng.random() < 0.4)])


def coarse_recorder(rng: Generator) -> Callable[[Floats], Floats]:
    """Processing that remakes the speech, as a messaging app's does, after some noise."""
    effects = [draw(rng) for draw in (_noise, _microphone, _overload) if rng.random() < 0.6]
    return _in_turn([*effects, *[_noise_reduction(rng)] * (rng.random() < 0.3), _codec(rng, 0.96)])


def _in_turn(effects: list[Effect]) -> Callable[[Floats], Floats]:
    def record(wave: Floats) -> Floats:
        for effect in effects:
            wave = effect(wave)
        return normalise_loudness(wave.astype(np.float32))

    return record


def _room(rng: Generator) -> Effect:
    """A few distinct reflections, and a tail that dies away by 60 dB in 0.15 to 1 s."""
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    tail = rng.normal(size=len(time)) * 10 ** (-3 * time / rng.uniform(0.15, 1.0))
    tail = signal.lfilter([1], [1, -rng.uniform(0, 0.7)], tail)
    response = tail * rng.uniform(0, 1.2) / np.linalg.norm(tail)
    delays = (SAMPLE_RATE * 0.004 * 35 ** rng.random(rng.integers(4))).astype(int)
    response[delays] += rng.uniform(0.15, 0.6, len(delays))
    response[0] += 1
    return lambda wave: signal.fftconvolve(wave, response)[: len(wave)]


def _echoes(rng: Generator) -> Effect:
    """Bare walls, or a line that feeds back: copies that come late enough to be heard apart."""
    response = np.zeros(SAMPLE_RATE // 4)
    delays = np.sort(SAMPLE_RATE * 0.015 * 12 ** rng.random(rng.integers(1, 5))).astype(int)
    response[delays] = rng.uniform(0.3, 0.75) * rng.uniform(0.55, 0.9) ** np.arange(len(delays))
    response[0] = 1
    return lambda wave: signal.fftconvolve(wave, response)[: len(wave)]


def _telephone(rng: Generator) -> Effect:
    band = rng.uniform(150, 450), rng.uniform(2500, 4500)
    sections = signal.butter(rng.choice([2, 4, 10]), band, "band", fs=SAMPLE_RATE, output="sos")
    return partial(signal.sosfilt, sections)


def _noise(rng: Generator, loudest_db: float = 5, quietest_db: float = 35) -> Effect:
    """Hiss or rumble, steady or gusty, sometimes with mains hum, some way below the speech."""
    level, colour = 10 ** (-rng.uniform(loudest_db, quietest_db) / 20), rng.uniform(0, 2)
    gusts, hum = rng.choice([0, 0, 0.7]), rng.choice([0, 0, 0, 50, 60])

    def add(wave: Any) -> Any:
        hertz = np.fft.rfftfreq(len(wave), 1 / SAMPLE_RATE).clip(50)
        spectrum = np.fft.rfft(rng.normal(size=len(wave))) * hertz ** (-colour / 2)
        noise = np.fft.irfft(spectrum, len(wave))
        time = np.arange(len(wave)) / SAMPLE_RATE
        swell = np.interp(time, np.arange(150) / 4, rng.normal(size=150))
        noise *= np.exp(gusts * swell) / noise.std()
        noise += sum(np.sin(2 * np.pi * hum * n * time) / n for n in range(1, 8))
        return wave + noise * level * wave.std() / noise.std()

    return add


def _microphone(rng: Generator) -> Effect:
    """A limited band, with an uneven response inside it."""
    hertz = np.geomspace(30, SAMPLE_RATE / 2, 200)
    low, high, order = rng.uniform(40, 450), 2500 * 3.2 ** rng.random(), rng.choice([2, 4, 16])
    band = ((1 + (low / hertz) ** 4) * (1 + (hertz / high) ** (2 * order))) ** -0.5
    bumps_db = np.interp(np.linspace(0, 9, 200), range(10), rng.normal(0, rng.uniform(0, 6), 10))
    gains = band * 10 ** (bumps_db / 20)
    taps = signal.firwin2(511, [0, *hertz[:-1], SAMPLE_RATE / 2], [0, *gains], fs=SAMPLE_RATE)
    return partial(signal.fftconvolve, in2=taps, mode="same")


def _overload(rng: Generator) -> Effect:
    """Clipping, the softer saturation of tape, or an automatic gain control."""
    drive, ratio, window = rng.uniform(2, 10), rng.uniform(2, 10), rng.integers(300, 4000)

    def compress(wave: Any) -> Any:
        power = signal.fftconvolve(wave**2, signal.windows.hann(window), "same")
        return wave * np.maximum(power, power.max() / 1000) ** ((1 / ratio - 1) / 2)

    effects: list[Effect] = [
        lambda wave: np.clip(wave * drive / np.abs(wave).max(), -1, 1),
        lambda wave: np.tanh(wave * drive / np.abs(wave).max()),
        compress,
    ]
    return effects[rng.integers(len(effects))]


def _wow(rng: Generator) -> Effect:
    """A tape whose speed wavers."""
    depth, hertz = rng.uniform(0.003, 0.03), 0.5 * 24 ** rng.random()

    def waver(wave: Any) -> Any:
        samples = np.arange(len(wave))
        speed = 1 + depth * np.sin(2 * np.pi * hertz * samples / SAMPLE_RATE)
        return np.interp(speed.cumsum(), samples, wave)

    return waver


def _dropouts(rng: Generator) -> Effect:
    """A line that loses packets, or a disc that crackles."""
    share, crackle, packet = rng.uniform(0.01, 0.1), rng.uniform(0, 8), SAMPLE_RATE // 50

    def lose(wave: Any) -> Any:
        kept = (rng.random(len(wave) // packet + 1) > share).repeat(packet)[: len(wave)]
        clicks = rng.normal(size=len(wave)) * (rng.random(len(wave)) < 0.001)
        return wave * kept + clicks * crackle * wave.std()

    return lose


def _noise_reduction(rng: Generator) -> Effect:
    """Spectral gating, as in a phone or an editor, which leaves holes and stray tones."""
    share, size = rng.uniform(0.4, 0.85), rng.choice([256, 512, 1024])

    def gate(wave: Any) -> Any:
        spectrum = signal.stft(wave, nperseg=size)[2]
        floor = np.quantile(np.abs(spectrum), share, axis=1, keepdims=True)
        gains = np.clip(1 - floor / (np.abs(spectrum) + 1e-12), 0.03, 1)
        return signal.istft(spectrum * gains, nperseg=size)[1][: len(wave)]

    return gate


def _codec(rng: Generator, least_compression: float = 0.85) -> Effect:
    container, codec, rate = CODECS[rng.integers(len(CODECS))]
    level = None if container == "WAV" else rng.uniform(least_compression, 0.995)

    def encode(wave: Any) -> Any:
        file = io.BytesIO()
        samples = soxr.resample(0.8 * wave / np.abs(wave).max(), SAMPLE_RATE, rate)
        soundfile.write(file, samples, rate, codec, format=container, compression_level=level)
        file.seek(0)
        return soxr.resample(soundfile.read(file)[0], rate, SAMPLE_RATE)[: len(wave)]

    return encode
