"""The discriminant space: where the languages lie in it, and how much gender is left in it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from more_itertools import map_reduce

from isophone.report.drawing.chart import BLUE, MOST_LABELS, Chart
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.report.wording import filled, lines_of, p_is
from isophone.warehouse.tables import Row

COORDINATES = """
    select language, ld1, ld2
    from language_coordinates
    where encoder = $encoder and ld2 is not null
    order by language
"""
COMPONENTS = """
    select method, component, variance_share, speaker_p, speaker_ks, ks_statistic
    from components
    where encoder = $encoder
    order by method desc, component
"""
HISTOGRAMS = """
    with scores as (
        unpivot (from clip_coordinates where encoder = $encoder)
        on pc1, pc2, pc3, pc4, pc5, ld1, ld2, ld3, ld4, ld5 into name axis value score
    ),
    bins as (
        select axis, (max(score) - min(score)) / 24 as width
        from scores group by axis having width > 0
    )
    select axis, gender, width,
        floor(score / width)::integer as bin, count(*) as n_clips
    from scores
    inner join bins using (axis)
    where gender is not null
    group by all
    order by all
"""
GENDER_COLOURS = {"female": "#dd7700", "male": BLUE}
PREFIXES = {"pca": "pc", "lda": "ld"}


def scatter(study: Study) -> View:
    topic = Topic(
        "lda-scatter",
        "The first two discriminants",
        "Each language's centroid on the two axes that separate the languages best. Speech "
        "distance uses every axis, so two languages that are close here may still be far apart.",
    )
    absence = "It takes a space with two axes, and so three languages."
    return study.figure(
        topic, _draw_scatter, COORDINATES, COMPONENTS, absence=absence, takes_subset=True
    )


def histograms(study: Study) -> View:
    topic = Topic(
        "components-by-gender",
        "Components by gender",
        "Clips on the first principal components of their vectors (PC), with their shares of all "
        "variance, and on the first discriminants (LD), with their shares of the variance between "
        "languages. p is from a Kolmogorov–Smirnov test between female and male speakers, and D is "
        "that test's distance between their clips: the smaller, the less gender affects the axis.",
    )
    if all(row["ks_statistic"] is None for row in study.rows(COMPONENTS)):
        return View(topic, absence="It takes clips that are marked female and male.")
    return study.figure(
        topic, lambda c, bins, tests: _draw_histograms(c, tests, bins), HISTOGRAMS, COMPONENTS
    )


def _draw_scatter(chart: Chart, rows: list[Row], components: list[Row]) -> None:
    keys = [row["language"] for row in rows]
    values = np.array([(row["ld1"], row["ld2"]) for row in rows])
    width = chart.width - 40
    if chart.may_grow and len(rows) <= MOST_LABELS:
        width *= np.clip(len(rows) / 54, 0.5, 3) ** 0.5
    axes = chart.panel(width, width * (1.3 if chart.is_narrow else 0.83))
    axes.update_datalim(values)
    axes.margins(0.13, 0.08)
    axes.autoscale_view()
    titles = {1: "Discriminant 1", 2: "Discriminant 2"}
    for row in components:
        if row["method"] == "lda" and row["component"] in titles:
            titles[row["component"]] += f" ({row['variance_share']:.0%} of the centroids' variance)"
    axes.set(xlabel=titles[1], ylabel=titles[2])
    points = chart.locate(axes, values)
    chart.symbols(keys, points, size=3 if len(keys) > MOST_LABELS else 5.5)
    labels = [chart.roster[key].label for key in keys]
    chart.callouts(axes, labels, [[key] for key in keys], points, points)
    for key, point, row in zip(keys, points, rows, strict=True):
        position = filled("LD1 {ld1:.2f}, LD2 {ld2:.2f}", row)
        chart.mark("dot", [key], point, f"{chart.roster[key]}\n{position}")


def _draw_histograms(chart: Chart, components: list[Row], bins: list[Row]) -> None:
    shown = list(GENDER_COLOURS)
    pitch = (chart.width - 10) / (2 if chart.width < 490 else 5)
    by_axis = map_reduce(bins, lambda row: (row["axis"], row["gender"]))
    for row in components:
        axis = f"{PREFIXES[row['method']]}{row['component']}"
        place = row["component"] - 1, int(row["method"] == "lda")
        column, line = place[::-1] if chart.width < 490 else place
        axes = chart.panel(pitch - 12, 60, pitch * column, 112 * line)
        for gender in shown:
            _histogram(axes, by_axis.get((axis, gender), []), gender)
        test = filled("D = {ks_statistic:.2f}", row)
        if row["speaker_p"] is not None:
            test = f"{p_is(row['speaker_p'])}, {test}"
        axes.set_title(test, size=7, weight="normal")
        axes.set(xlabel=f"{axis.upper()} ({row['variance_share']:.0%})", yticks=[])
        axes.set_ylabel("Density" if column == 0 else "")
        axes.xaxis.set_major_locator(MaxNLocator(3))
        tip = lines_of(
            row,
            axis.upper() + ": {variance_share:.1%} of the variance",
            "speakers: p {speaker_p:p}, D {speaker_ks:.2f}",
            "clips: D {ks_statistic:.2f}",
        )
        chart.mark("area", [], axes.bbox.get_points(), tip)
    first = {gender: by_axis.get(("pc1", gender), []) for gender in shown}
    chart.legend(
        [
            (Patch(**_look(gender)), f"{gender} ({sum(row['n_clips'] for row in rows):,} clips)")
            for gender, rows in first.items()
        ],
        "Gender",
    )


def _histogram(axes: Axes, bins: list[Row], gender: str) -> None:
    if not bins:
        return
    width, lowest = bins[0]["width"], bins[0]["bin"]
    counts = np.bincount([row["bin"] - lowest for row in bins], [row["n_clips"] for row in bins])
    edges = (lowest + np.arange(len(counts) + 1)) * width
    axes.stairs(counts / counts.sum() / width, edges, **_look(gender))


def _look(gender: str) -> dict[str, Any]:
    """One gender is filled and the other outlined, so that they differ without colour too."""
    colour = GENDER_COLOURS[gender]
    return {"fill": gender != "male", "facecolor": f"{colour}66", "edgecolor": colour, "lw": 0.8}
