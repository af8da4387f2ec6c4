"""What else goes with the speech distances, and whether it does so beyond the controls."""

from more_itertools import map_reduce

from isophone.base.templates import filled, p_is
from isophone.ingest.measures.records import title_of
from isophone.report.drawing.roster import shortened
from isophone.report.drawing.sheet import (
    GREY,
    INK,
    Sheet,
    Spec,
    axis,
    padded,
    panel,
    room_for,
    rows_axis,
)
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row

CONTROLLED = """
    select measure, controls, r, r_low, r_high, permutation_p, n_languages, controlled_for
    from controlled_correlations
    where encoder = $encoder and controls in ('none', 'all')
    order by arg_min(r, controls) over (partition by measure) desc, measure, controls desc
"""
EVERY_CONTROL = """
    select measure, controls, r, r_low, r_high, permutation_p, n_languages
    from controlled_correlations
    where encoder = $encoder
    order by measure, controls != 'none', controls = 'all', controls
"""
VARIANCE = """
    select measure, share, share_alone, n_languages
    from explained_variance where encoder = $encoder
    order by share_alone is null, share_alone is null and measure = 'unexplained', share desc
"""
PROSODY = """
    select name, language_acoustics.* from language_acoustics
    inner join languages using (language)
    where encoder = $encoder and syllables_per_s is not null
    order by name
"""
PROSODY_COLUMNS = {
    "Pitch range (semitones)": "pitch_range_semitones",
    "Pitch movement (semitones/s)": "pitch_movement_semitones_per_s",
    "Syllables a second": "syllables_per_s",
    "Modulation (Hz)": "rhythm_modulation_hz",
    "Syllable contrast (dB)": "rhythm_contrast_db",
}
PITCH = 22
ALLOWS = "p allows for shared ancestry, and the interval does not."


def overview(study: Study) -> View:
    topic = Topic(
        "controls",
        "What goes with sounding alike",
        "Each measure's correlation with speech distance, with a 90% interval, alone and with the "
        f"other controls held constant. {ALLOWS} A link with the encoder's training or with "
        "recording quality is a fault of the method.",
    )
    return study.figure(topic, _draw, CONTROLLED)


def every_control(study: Study) -> View:
    topic = Topic(
        "controlled-correlations",
        "Correlations under each control",
        f"Pearson's r between speech distance and each measure, given the controls. {ALLOWS}",
    )
    columns = {
        "Measure": "{title}",
        "Controls": "{controls}",
        "r": "{r:.2f}",
        "90% interval": "{r_low:.2f} to {r_high:.2f}",
        "p": "{permutation_p:p}",
        "Languages": "{n_languages:,}",
    }
    return study.table(topic, columns, EVERY_CONTROL)


def variance(study: Study) -> View:
    topic = Topic(
        "explained-variance",
        "Shares of the variance",
        "A measure's own share is what a regression of speech distance on them all loses without "
        "it. The shared part could be put down to several.",
    )
    columns = {
        "Measure": "{title}",
        "Own share": "{share:.1%}",
        "Alone": "{share_alone:.1%}",
    }
    return study.table(topic, columns, VARIANCE)


def prosody(study: Study) -> View:
    topic = Topic(
        "prosody",
        "Prosody",
        "The mean of each language's speakers, and its 90% interval. These measures change with "
        "the speaking style and the room, so compare only recordings of one kind.",
    )
    columns = {"Language": "{name}"} | {
        title: f"{{{name}:.1f}}[ ({{{name}_low:.1f}}–{{{name}_high:.1f}})]"
        for title, name in PROSODY_COLUMNS.items()
    }
    absence = "It takes audio of connected speech, which an ingest measures."
    return study.table(topic, columns, PROSODY, absence)


def _draw(sheet: Sheet, rows: list[Row]) -> Spec:
    measures = map_reduce(rows, lambda row: row["measure"])
    looks = {"none": {"stroke": GREY, "fill": "white"}, "all": {"stroke": INK, "fill": INK}}
    sheet.legend({"Alone": looks["none"], "Given the controls": looks["all"]})
    dots, names, tests = [], [], []
    for y, (measure, own) in enumerate(measures.items()):
        title = title_of(measure)
        names.append({"y": y, "text": shortened(title[:1].upper() + title[1:])})
        tests.append({"y": y, "text": p_is(own[-1]["permutation_p"])})
        dots += [
            {"x": row["r"], "y": y + 0.34 * (turn - (len(own) - 1) / 2), **looks[row["controls"]]}
            | {"tip": filled("r = {r:.2f}, p {permutation_p:p}", row), **row}
            for turn, row in enumerate(own)
        ]
    intervals = [dot | {"x": dot["r_low"], "x2": dot["r_high"]} for dot in dots]
    width = sheet.width - room_for(str(name["text"]) for name in names) - 45
    layers = [
        sheet.marks("rule", [{"x": 0}], stroke=GREY),
        sheet.marks("rule", intervals, strokeWidth=1),
        sheet.marks("point", dots, size=18, strokeWidth=0.8),
        sheet.marks("text", names, x=-5, align="right"),
        sheet.marks("text", tests, x=width + 5, align="left"),
    ]
    ends = [0, *(row[end] for row in rows for end in ("r", "r_low", "r_high"))]
    x = axis(padded(ends), "Correlation with speech distance (r)", grid=True)
    return panel(layers, width, PITCH * len(measures), x, rows_axis(len(measures)))
