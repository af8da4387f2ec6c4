"""The distance matrix itself: as a heat map, and from each language's point of view."""

from itertools import groupby

import numpy as np
import pyarrow as pa
from matplotlib import colormaps
from more_itertools import map_reduce

from isophone.report.drawing.chart import (
    LABEL_PITCH,
    MOST_LABELS,
    PALE,
    SPEECH_DISTANCE,
    Chart,
    row_panel,
    symbol_line,
)
from isophone.report.drawing.roster import Symbol, shortened
from isophone.report.source import OfPairs, Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row, square_of

MATRIX = OfPairs("""
    select language_a, language_b, lda_cosine
    from language_distances
    where encoder = $encoder and lda_cosine is not null and language_a < language_b
    order by language_a, language_b
""")
BY_FAMILY = """
    select language, family, subfamily
    from language_samples as s
    inner join languages using (language)
    where encoder = $encoder and s.is_analysed
    order by family, subfamily, name, language
"""
PROFILES = """
    select language, n_neighbors, mean_distance, neighbor
    from neighbor_profiles
    where encoder = $encoder and n_neighbors in (1, 2, 4, 8, 16, 32)
    order by n_neighbors, mean_distance, language
"""
CLOSEST = """
    select language_a, language_b, a.name as name_a, b.name as name_b,
        lda_cosine, lda_cosine_low, lda_cosine_high, raw_cosine, fid, fid_floor,
        geographic_km, lexical_ldnd, same_family
    from language_distances
    inner join languages as a on a.language = language_a
    inner join languages as b on b.language = language_b
    where encoder = $encoder and language_a < language_b
        and not says_little
    order by lda_cosine, raw_cosine, language_a, language_b
    limit 12
"""
MOST_ISOLATED = 60


def heat_map(study: Study) -> View:
    topic = Topic(
        "distance-heat-map",
        "Every distance, sorted by family",
        "Dark cells are pairs that sound alike. Outlined blocks on the diagonal are families, or "
        "branches of Indo-European; dark cells outside them are likenesses across those lines.",
    )
    return study.figure(topic, _draw_heat_map, MATRIX, BY_FAMILY, takes_subset=True)


def profiles(study: Study) -> View:
    topic = Topic(
        "neighbour-profile",
        "Distance to the nearest neighbours",
        "Each language's mean distance to its nearest 1, 2, 4 and more neighbours. Languages at "
        "the bottom have nothing close in this sample, so their place in a tree means least.",
    )
    return study.figure(topic, _draw_profiles, PROFILES, takes_subset=True)


def closest(study: Study) -> View:
    topic = Topic(
        "closest-pairs",
        "The closest pairs",
        "The interval says where the distance would lie with other speakers. Raw cosine and FID "
        "are measured on the encoder's own vectors; two samples of one language score about the "
        "FID floor. LDND is lexical distance, near 1 for unrelated vocabulary.",
    )
    columns = {
        "Pair": "{name_a} – {name_b}",
        "Distance": "{lda_cosine:.2f}",
        "90% interval": "{lda_cosine_low:.2f}–{lda_cosine_high:.2f}",
        "Raw cosine": "{raw_cosine:.3f}",
        "FID": "{fid:,.0f}",
        "FID floor": "{fid_floor:,.0f}",
        "km": "{geographic_km:,.0f}",
        "LDND": "{lexical_ldnd:.2f}",
        "Same family": "{same_family}",
    }
    return study.table(topic, columns, CLOSEST)


def _draw_heat_map(chart: Chart, pairs: pa.Table, languages: list[Row]) -> None:
    keys = [row["language"] for row in languages]
    side = chart.width - chart.room_for(chart.roster[key].label for key in keys) - chart.bar_room
    pitch = min(side / len(keys), 36)
    if chart.may_grow and len(keys) <= MOST_LABELS:
        pitch = max(pitch, LABEL_PITCH)
    is_named, side = pitch >= LABEL_PITCH, pitch * len(keys)
    axes = row_panel(chart, keys, side, pitch) if is_named else chart.panel(side, side)
    colours = colormaps["magma"].with_extremes(bad="#e6e9ed")
    matrix = square_of(pairs, "lda_cosine", keys)
    # With no interpolation, the file holds one pixel for each cell, however large it is drawn.
    image = axes.imshow(matrix, cmap=colours, aspect="auto", interpolation="none")
    axes.set_axis_off()
    chart.colour_bar(image, axes, SPEECH_DISTANCE)

    box = axes.bbox
    xs, ys = box.x0 + pitch * np.arange(len(keys) + 1), box.y1 - pitch * np.arange(len(keys) + 1)
    chart.mark("grid", keys, [(box.x0, box.y1), (box.x1, box.y0)])
    if is_named:
        chart.tags(keys, np.column_stack([xs[:-1] + pitch / 2, np.full(len(keys), box.y1 + 6)]), 90)
    first, outlines = 0, []
    for family, run in groupby(keys, lambda key: chart.roster[key].family):
        a, b = first, (first := first + len(list(run)))
        if b - a > 1:
            outlines.append(np.column_stack([xs[[a, b, b, a, a]], ys[[a, a, b, b, a]]]))
        if not is_named and ys[a] - ys[b] >= LABEL_PITCH:
            middle = (ys[a] + ys[b]) / 2
            chart.text(
                box.x0 - 4, middle, shortened(family), size=7, ha="right", va="center_baseline"
            )
    chart.lines(outlines, color="black", linewidth=0.8 if is_named else 0.4)


def _draw_profiles(chart: Chart, rows: list[Row]) -> None:
    by_language = map_reduce(rows, lambda row: row["language"])
    if len(by_language) > MOST_LABELS:
        by_language = dict(list(by_language.items())[-MOST_ISOLATED:])
        chart.footnote(f"These are the {MOST_ISOLATED} that are furthest from any other.")
    keys, counts = list(by_language), sorted({row["n_neighbors"] for row in rows})
    axes = row_panel(
        chart,
        keys,
        chart.width - chart.room_for(chart.roster[key].label for key in keys) - 10,
        8.6 if len(keys) > 20 else 14,
    )
    means = np.array([[row["mean_distance"] for row in own] for own in by_language.values()])
    places = np.arange(len(keys))
    axes.hlines(places, 0, means[:, 0], color=PALE, linewidth=0.4, linestyle=":")
    axes.hlines(places, means[:, 0], means[:, -1], color=PALE, linewidth=0.8)
    shades = colormaps["Greys"](np.linspace(1, 0.08, len(counts)))
    entries = []
    for column, (count, shade) in enumerate(zip(counts, shades, strict=True)):
        points = np.column_stack([means[:, column], places])
        entries.append((axes.add_line(symbol_line(Symbol(shade, "o"), points, 4.6)), str(count)))
    axes.set(xlim=(0, means.max() * 1.04), xlabel="Mean speech distance (LDA cosine)")
    axes.grid(axis="x")
    axes.tick_params(top=len(keys) > 20, labeltop=len(keys) > 20)
    for place, (key, own) in enumerate(by_language.items()):
        tip = [f"{chart.roster[key].name}, nearest to {chart.roster[own[0]['neighbor']].name}"]
        tip += [f"nearest {row['n_neighbors']}: {row['mean_distance']:.2f}" for row in own]
        ends = chart.locate(axes, [(means[place, 0], place), (means[place, -1], place)])
        chart.mark("label", [key], ends, "\n".join(tip))
    chart.legend(entries, "Number of neighbours")
