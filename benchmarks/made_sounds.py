"""Sounds that are not speech, and ways to spoil speech, for `speech_losses.py`. All at 16 kHz."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, signal

Wave = NDArray[Any]
Random = np.random.Generator

RATE = 16_000


def band(wave: Wave, low: float, high: float) -> Wave:
    return signal.sosfilt(signal.butter(4, [low, high], "band", fs=RATE, output="sos"), wave)


def with_noise(wave: Wave, noise: Wave, snr_db: float) -> Wave:
    """The ratio is to the louder half of the sound, so that pauses do not lower the noise."""
    power = np.sort(wave[: len(wave) // 320 * 320].reshape(-1, 320).var(axis=1))
    level = np.sqrt(power[len(power) // 2 :].mean())
    return wave + noise * level / noise.std() * 10 ** (-snr_db / 20)


def noise(rng: Random, time: Wave) -> Wave:
    """Anything from blue to brown."""
    spectrum = np.fft.rfft(rng.normal(size=len(time)))
    slope = (np.fft.rfftfreq(len(time), 1 / RATE) + 20) ** -rng.uniform(-0.3, 1)
    return np.fft.irfft(spectrum * slope, len(time))


def gusts(rng: Random, time: Wave) -> Wave:
    """Noise that comes and goes, like wind, traffic or handling."""
    knots = np.arange(0, time[-1] + 2, rng.uniform(0.2, 1.5))
    return noise(rng, time) * 10 ** np.interp(time, knots, rng.uniform(-1.2, 0, len(knots)))


def hum(rng: Random, time: Wave) -> Wave:
    mains, fall = rng.choice([50, 60, 100, 120]), rng.uniform(0.5, 2)
    return sum(
        np.sin(2 * np.pi * mains * n * time + rng.uniform(0, 7)) / n**fall for n in range(1, 30)
    )


def tones(rng: Random, time: Wave) -> Wave:
    """Steady, or on and off like a telephone's."""
    chord = np.sin(2 * np.pi * rng.uniform(150, 3000, (rng.integers(1, 4), 1)) * time).sum(axis=0)
    period = rng.uniform(0.2, 3)
    return chord * (time % period < period * rng.choice([0.3, 0.5, 1]))


def sweeps(rng: Random, time: Wave) -> Wave:
    pitch = rng.uniform(400, 1500) * (
        1 + 0.5 * signal.sawtooth(rng.uniform(1, 15) * time, rng.random())
    )
    return np.sin(2 * np.pi * np.cumsum(pitch) / RATE)


def clicks(rng: Random, time: Wave) -> Wave:
    train = np.zeros(len(time))
    count = 1 + int(time[-1] * rng.uniform(0.5, 8))
    train[rng.integers(0, len(time), count)] = rng.uniform(0.3, 1, count)
    click = rng.normal(size=800) * np.exp(-np.arange(800) / rng.uniform(2, 150))
    return signal.fftconvolve(train, click)[: len(time)]


def melody(rng: Random, time: Wave) -> Wave:
    """One to three instruments, plucked or held, some with vibrato."""
    wave, beat = np.zeros(len(time)), rng.uniform(0.15, 0.5)
    for voice in range(rng.integers(1, 4)):
        length, fall, fade = beat * 2**voice, rng.uniform(0.8, 2), rng.choice([0.5, 3, 8])
        notes = rng.choice([0, 2, 4, 5, 7, 9, 11, 12], int(time[-1] / length) + 1)
        pitch = 330 / 2 ** (voice * 7 / 12) * 2 ** (notes[(time / length).astype(int)] / 12)
        phase = np.cumsum(pitch * (1 + rng.choice([0, 0.01]) * np.sin(35 * time))) / RATE
        age = time % length
        envelope = np.minimum(np.minimum(age, length - age) / 0.01, 1) * np.exp(-fade * age)
        wave += envelope * sum(np.sin(2 * np.pi * n * phase) / n**fall for n in range(1, 9))
    return wave


def not_speech(kind: Callable[[Random, Wave], Wave], rng: Random) -> Wave:
    """Half a second to twenty, clean or over a hiss."""
    time = np.arange(int(np.exp(rng.uniform(np.log(0.5), np.log(20))) * RATE)) / RATE
    wave = kind(rng, time)
    wave = 0.5 * wave / np.abs(wave).max()
    return wave + rng.normal(0, rng.choice([0, 0.001, 0.01]), len(wave))


def whispered(wave: Wave, rng: Random) -> Wave:
    """The shape of each 32 ms of speech, sounded by breath in place of the voice."""
    padded = np.pad(signal.lfilter([1, -0.95], 1, wave), 512)
    window, result = signal.windows.hann(512, sym=False), np.zeros(len(padded))
    for first in range(0, len(padded) - 512, 256):
        frame = padded[first : first + 512] * window
        lags = np.correlate(frame, frame, "full")[511:530]
        lags[0] = lags[0] * 1.0001 + 1e-12
        taps = linalg.solve_toeplitz(lags[:-1], lags[1:])
        breath = rng.normal(0, np.sqrt(max(lags[0] - taps @ lags[1:], 0) / 512), 768)
        shaped = signal.lfilter([1], np.r_[1, -taps], breath)[256:]
        result[first : first + 512] += shaped * np.sqrt(window)
    return band(result[512:-512], 300, 7000)


def quiet(wave: Wave, rng: Random) -> Wave:
    """Peaks at -60 dBFS, in 16 bits with dither and an offset."""
    return (
        np.round(33 * wave / np.abs(wave).max() + rng.triangular(-1, 0, 1, len(wave)) + 40) / 2**15
    )


def tape(wave: Wave, rng: Random) -> Wave:
    """Wow, saturation and a narrow band, with hiss 5 dB below the speech and hum as loud as it."""
    time = np.arange(len(wave)) / RATE
    wave = np.interp(time + 0.002 * np.sin(2 * np.pi * 1.5 * time), time, wave)
    wave = band(np.tanh(3 * wave / np.abs(wave).max()), 250, 3000)
    mains = with_noise(wave, hum(rng, time), 0) - wave
    return 0.1 * (with_noise(wave, rng.normal(size=len(wave)), 5) + mains)


def noisy(wave: Wave, rng: Random) -> Wave:
    """In noise as loud as the speech."""
    return with_noise(wave, noise(rng, np.arange(len(wave)) / RATE), 0)


def distant(wave: Wave, rng: Random) -> Wave:
    """Across a room whose echo lasts a second."""
    echo = rng.normal(0, 0.05, RATE) * 10 ** (-3 * np.arange(RATE) / RATE)
    echo[0] = 1
    wave = signal.fftconvolve(wave, echo)[: len(wave) + RATE // 4]
    return with_noise(wave, rng.normal(size=len(wave)), 15)


NOT_SPEECH = (noise, gusts, hum, tones, sweeps, clicks, melody)
SPOILERS = (whispered, quiet, tape, noisy, distant)
