"""A language's or a placed set's acoustics, and whether it is recorded worse than the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from more_itertools import map_reduce

from isophone.warehouse.tables import Row, from_rows, rows_of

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


def average_acoustics(clips: Sequence[Row]) -> Row | None:
    """As in `language_acoustics`. None if no clip has been measured."""
    measured = [clip for clip in clips if clip["snr_db"] is not None]
    if not measured:
        return None
    found = {f.measure: float(np.median([clip[f.measure] for clip in measured])) for f in FAULTS}
    speakers = map_reduce(
        (clip for clip in measured if clip["syllables_per_s"] and clip["preparation"] != "joined"),
        lambda clip: clip.get("person", clip.get("speaker")),
        lambda clip: [clip[measure] for measure in PROSODY],
        lambda values: np.mean(values, axis=0),
    )
    means = np.mean(list(speakers.values()), axis=0) if speakers else [None] * len(PROSODY)
    return found | dict(zip(PROSODY, means, strict=True))


def recording_faults(own: Row, others: Sequence[Row]) -> Iterator[Row]:
    """Each row holds one language's `average_acoustics`."""
    for fault in FAULTS if others else ():
        value, values = own[fault.measure], np.array([other[fault.measure] for other in others])
        usual = np.median(values)
        is_rare = np.mean((value - values) / fault.margin > 0) >= WORSE_THAN_SHARE
        if is_rare and (value - usual) / fault.margin >= 1:
            comparison = fault.wording.format(own=value, usual=usual)
            detail = f"{comparison} for the typical one that it is compared with."
            yield {"finding": fault.finding, "value": value, "detail": detail}


def recording_findings_table(languages: Relation) -> pa.Table:
    """From rows of `language_acoustics`."""
    by_encoder = map_reduce(rows_of(languages), lambda row: row["encoder"])
    return from_rows(
        "encoder varchar, language varchar, finding varchar, value double, detail varchar",
        (
            own | fault
            for rows in by_encoder.values()
            for own in rows
            for fault in recording_faults(own, [other for other in rows if other is not own])
        ),
    )
