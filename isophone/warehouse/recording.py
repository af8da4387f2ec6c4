"""Whether a language or a placed set is recorded worse than the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from isophone.warehouse.tables import Row

WORSE_THAN_SHARE = 0.9  # of the other languages
# The measures of prosody that tell languages apart, and not mostly speakers or microphones. Each
# has words for its low and its high end.
PROSODY = {
    "pitch_range_semitones": ("a narrow pitch range", "a wide pitch range"),
    "pitch_movement_semitones_per_s": ("a steady pitch", "a fast-moving pitch"),
    "syllables_per_s": ("few syllables a second", "many syllables a second"),
    "rhythm_modulation_hz": ("a slow rhythm", "a quick rhythm"),
    "rhythm_contrast_db": ("evenly loud syllables", "strong and weak syllables"),
}


class Fault(NamedTuple):
    finding: str
    measure: str
    margin: float  # how far from the usual value is too far, in the direction of worse
    wording: str


FAULTS = (
    Fault(
        "noisy",
        "snr_db",
        -12,
        "Its speech is {own:.0f} dB above the noise, against {usual:.0f} dB",
    ),
    Fault(
        "narrow band",
        "bandwidth_hz",
        -2500,
        "Its speech reaches only {own:,.0f} Hz, against {usual:,.0f} Hz",
    ),
    Fault(
        "clipped",
        "clipped_percent",
        0.5,
        "At least {own:.1f}% of its samples are clipped, against {usual:.1f}%",
    ),
)


def recording_faults(own: Row, others: Sequence[Row]) -> Iterator[Row]:
    """From rows of `language_acoustics`."""
    for fault in FAULTS if others else ():
        value, values = own[fault.measure], np.array([other[fault.measure] for other in others])
        usual = np.median(values)
        is_rare = np.mean((value - values) / fault.margin > 0) >= WORSE_THAN_SHARE
        if is_rare and (value - usual) / fault.margin >= 1:
            comparison = fault.wording.format(own=value, usual=usual)
            detail = f"{comparison} for the typical one that it is compared with."
            yield {"finding": fault.finding, "value": value, "detail": detail}
