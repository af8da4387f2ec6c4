"""What else goes with the speech distances, and whether it does so beyond the controls."""

from collections.abc import Iterable

from more_itertools import map_reduce

from isophone.ingest.measures.records import title_of
from isophone.report.drawing.chart import GREY, INK, Chart, key_line
from isophone.report.drawing.roster import shortened
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.report.wording import filled, p_is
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
        "Measure": "{measure:title}",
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
        "Measure": "{measure:title}",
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


def _draw(chart: Chart, rows: list[Row]) -> None:
    measures = map_reduce(rows, lambda row: row["measure"])
    titles = [shortened(_capital(title_of(name))) for name in measures]
    axes = chart.panel(chart.width - chart.room_for(titles) - 55, PITCH * len(measures))
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(titles)), titles, size=7)
    axes.set(ylim=(len(titles) - 0.5, -0.5), xlabel="Correlation with speech distance (r)")
    axes.tick_params(left=False)
    axes.grid(axis="x")
    looks: dict[str, Row] = {
        "none": {"color": GREY, "mfc": "white"},
        "all": {"color": INK, "mfc": INK},
    }
    for place, own in enumerate(measures.values()):
        for row, y in zip(own, _heights(place, len(own)), strict=True):
            axes.plot(
                [row["r_low"], row["r_high"]], [y, y], lw=1, color=looks[row["controls"]]["color"]
            )
            axes.plot(row["r"], y, "o", ms=4, **looks[row["controls"]])
    for place, (title, own) in enumerate(zip(titles, measures.values(), strict=True)):
        y = axes.bbox.y1 - PITCH * (place + 0.5)
        chart.text(
            axes.bbox.x1 + 5, y, p_is(own[-1]["permutation_p"]), size=7, va="center_baseline"
        )
        tips = (filled("{controls}: r = {r:.2f}, p {permutation_p:p}", row) for row in own)
        corners = [(axes.bbox.x0, y - PITCH / 2), (axes.bbox.x1, y + PITCH / 2)]
        chart.mark("area", [], corners, "\n".join([title, *tips]))
    names = {"none": "Alone", "all": "Given the controls"}
    chart.legend([(key_line(marker="o", ms=4, **looks[key]), names[key]) for key in names])


def _heights(place: int, count: int) -> Iterable[float]:
    return (place - 0.17, place + 0.17) if count > 1 else (place,)


def _capital(title: str) -> str:
    return title[:1].upper() + title[1:]
