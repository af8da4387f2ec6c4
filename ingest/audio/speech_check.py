"""Whether a short recording holds speech at all.

The voice detector is sure of clear speech within a second. It doubts whispers and poor tape as
much as it doubts music, so a doubtful recording stays unless it is plainly something else.
`benchmarks/speech_losses.py` counts the mistakes of both kinds.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isophone.ingest.arrays import Floats, frame_powers
from isophone.ingest.audio import silero
from isophone.ingest.audio.decoding import SAMPLE_RATE

# The detector's score is the mean of its best few frames, about a syllable's worth.
BEST_FRAMES = 4
SURE, UNLIKELY = 0.9, 0.2
# The limits for each trait in `Traits`.
LEAST_CHANGE_DB = 2.5
LEAST_COLOUR_DB = 0.85
MOST_HOLD = {0: 0.38, 0.6: 0.46, SURE: 0.62}  # by detector score; echo sustains a voice too
MOST_PURITY = 0.9
MOST_SPIKINESS = 6
BEEP = 0.995  # the least hold and purity that make a sound a beep
SHORTEST_ANSWER_S, MOST_ANSWER_HOLD = 0.3, 0.25

WINDOW, HOP = 1024, 256  # frequencies are 15.6 Hz apart, and frames 16 ms
SPAN = 5  # frames; 80 ms, in which a voice moves on and a note does not
BAND_EDGES = (12, 28, 44, 60, 80, 104, 132, 164, 200, 256, 340, 448)  # 190 to 7,000 Hz


class Traits(NamedTuple):
    change_db: float  # how far the liveliest bands rise and fall
    colour_db: float  # how far the bands move against one another, as they do between vowels
    hold: float  # the correlation between the partials now and a moment later
    purity: float  # the share of the power that lies in one peak
    spikiness: float  # how far brief peaks rise, if nothing longer stands out from the background


def other_sound(wave: Floats) -> str | None:
    """What 16 kHz sound holds in place of speech, or None if it may be speech."""
    sound = _other_sound(wave)
    # A beep that prompts the speaker can be far louder than the answer.
    if sound and len(rest := _longest_without_beeps(wave)):
        is_unlike_music = traits_of(_levelled(rest)[0]).hold < MOST_ANSWER_HOLD
        return None if is_unlike_music and not _other_sound(rest) else sound
    return sound


def _other_sound(wave: Floats) -> str | None:
    wave, loudest = _levelled(wave)
    glimpse = wave[max(loudest - SAMPLE_RATE // 4, 0) : loudest + SAMPLE_RATE // 2]
    if _score(glimpse) >= SURE or (score := _score(np.pad(wave, (0, 2048)))) >= SURE:
        return None
    traits = traits_of(wave)
    if traits.change_db < LEAST_CHANGE_DB:
        return "a steady hum, tone or hiss"
    is_noise = traits.colour_db < LEAST_COLOUR_DB or traits.spikiness > MOST_SPIKINESS
    if is_noise and score < UNLIKELY:
        return "noise or clicks"
    most_hold = np.interp(score, list(MOST_HOLD), list(MOST_HOLD.values()))
    if traits.hold > most_hold or traits.purity > MOST_PURITY:
        return "music or tones"
    return None


def _levelled(wave: Floats) -> tuple[Floats, int]:
    """The wave scaled to suit the detector, and where it is loudest. Clicks are ignored."""
    size = SAMPLE_RATE // 100
    wave = wave - wave.mean()
    levels = np.sqrt(frame_powers(wave, size))
    lasting = np.sort(sliding_window_view(np.pad(levels, 4), 9))[:, 4]
    gain = 0.2 / max(lasting.max(), levels.max() / 1000, 1e-9)
    return np.clip(wave * gain, -1, 1), int(lasting.argmax()) * size


def _score(wave: Floats) -> float:
    best = [0.0] * BEST_FRAMES
    for (probability,) in silero.probabilities(wave[None]):
        heapq.heappushpop(best, float(probability))
        if sum(best) / BEST_FRAMES >= SURE:
            break
    return sum(best) / BEST_FRAMES


def traits_of(wave: Floats) -> Traits:
    power = _power(wave)
    bands = np.add.reduceat(power, BAND_EDGES[:-1], axis=1)
    levels = 10 * np.log10(_smoothed(bands + bands.max() * 1e-4))
    low, high = np.quantile(levels, [0.1, 0.98], axis=0)
    # What is always there, such as hum under a voice, says nothing about the rest.
    power = power[:, BAND_EDGES[0] :]
    foreground = np.maximum(power - 3 * np.quantile(_smoothed(power), 0.15, axis=0), 1e-12)
    strength = _smoothed(foreground.sum(axis=1))
    colours = levels[strength >= 0.05 * np.quantile(strength, 0.98)]
    colours = colours - colours.mean(axis=1, keepdims=True)
    # Frames a quarter as long follow a siren, and keep a click short.
    brief = _power(wave, shrink=4)[:, BAND_EDGES[0] // 4 :]
    return Traits(
        change_db=float(np.sort(high - low)[-2:].mean()),
        colour_db=float((colours - colours.mean(axis=0)).std()),
        hold=_hold(foreground),
        purity=_purity(brief),
        spikiness=_spikiness(brief),
    )


def _power(wave: Floats, shrink: int = 1) -> Floats:
    wave = np.pad(wave, (0, max(WINDOW + 2 * SPAN * HOP - len(wave), 0)), "wrap")
    size = WINDOW // shrink
    frames = sliding_window_view(wave, size)[:: min(HOP, size // 2)]
    spectra = np.fft.rfft(frames * np.hanning(size).astype(np.float32))
    return np.asarray(np.abs(spectra[:, : BAND_EDGES[-1] // shrink]) ** 2 + 1e-12, np.float32)


def _longest_without_beeps(wave: Floats) -> Floats:
    """The longest stretch between beeps. Empty if there is no beep, or no room for a word."""
    power = _power(_levelled(wave)[0])
    in_two_peaks = np.sort(power)[:, -8:].sum(axis=1) / power.sum(axis=1)
    beeps = np.flatnonzero(np.minimum(_likeness(power), in_two_peaks[SPAN:]) > BEEP) * HOP
    starts = np.r_[0, beeps + WINDOW + (SPAN + 1) * HOP]
    ends = np.r_[beeps - HOP, len(wave)]
    longest = (ends - starts).argmax()
    rest = wave[starts[longest] : max(ends[longest], 0)]
    return rest if len(beeps) and len(rest) >= SHORTEST_ANSWER_S * SAMPLE_RATE else wave[:0]


def _hold(power: Floats) -> float:
    strength = np.sqrt(power.sum(axis=1))
    weights = np.minimum(strength[SPAN:], strength[:-SPAN])
    return float(np.average(_likeness(power), weights=weights))


def _likeness(power: Floats) -> Floats:
    """The correlation between the partials of each frame and those of a moment later."""
    height = np.sqrt(power)
    partials = height - _smoothed(np.pad(height.T, ((4, 4), (0, 0)), "edge"), 9).T
    partials /= np.linalg.norm(partials, axis=1, keepdims=True) + 1e-9
    return (partials[SPAN:] * partials[:-SPAN]).sum(axis=1)


def _purity(power: Floats) -> float:
    """A muffled voice has one peak too, but at the foot of the band."""
    peaks = power.argmax(axis=1)[:, None]
    in_peak = (np.abs(np.arange(power.shape[1]) - peaks) <= 2) & (peaks > 2)
    strength = power.sum(axis=1)
    return float(np.average((power * in_peak).sum(axis=1) / strength, weights=np.sqrt(strength)))


def _spikiness(power: Floats) -> float:
    level = np.sqrt(power.sum(axis=1))
    lasting = sliding_window_view(level, 9).min(axis=1).max()  # kept up for 80 ms
    background = np.median(level) + level.max() / 300
    return float(level.max() / lasting) if lasting < 1.3 * background else 1.0


def _smoothed(values: Floats, span: int = SPAN) -> Floats:
    count = len(values) - span + 1
    return np.mean([values[first : first + count] for first in range(span)], axis=0)
