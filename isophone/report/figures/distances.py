"""The distance matrix itself: as a heat map, and from each language's point of view."""

from itertools import combinations, groupby

import numpy as np
from matplotlib import colormaps
from more_itertools import map_reduce

from isophone.report.drawing.chart import PALE, SPEECH_DISTANCE, Chart, row_panel, symbol_line
from isophone.report.drawing.roster import Symbol
from isophone.report.study import Study, Topic, View
from isophone.warehouse.tables import Row

MATRIX = """
    select language_a, language_b, lda_cosine
    from language_distances
    inner join languages on language = language_a
    where encoder = $encoder and lda_cosine is not null
    order by family, subfamily, name, language_a, language_b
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
    -- A language with no direction can seem close to anything.
    order by says_little, lda_cosine, raw_cosine, language_a, language_b
    limit 12
"""


def heat_map(study: Study) -> View:
    topic = Topic(
        "distance-heat-map",
        "Every distance, sorted by family",
        "Dark cells are pairs that sound alike. Outlined blocks on the diagonal are families, or "
        "branches of Indo-European; dark cells outside them are likenesses across those lines.",
    )
    return study.figure(topic, _draw_heat_map, MATRIX)


def profiles(study: Study) -> View:
    topic = Topic(
        "neighbour-profile",
        "Distance to the nearest neighbours",
        "Each language's mean distance to its nearest 1, 2, 4 and more neighbours. Languages at "
        "the bottom have nothing close in this sample, so their place in a tree means least.",
    )
    return study.figure(topic, _draw_profiles, PROFILES)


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


def _draw_heat_map(chart: Chart, rows: list[Row]) -> None:
    keys = list(dict.fromkeys(row["language_a"] for row in rows))
    place = {key: index for index, key in enumerate(keys)}
    matrix = np.full((len(keys), len(keys)), np.nan)
    for row in rows:
        matrix[place[row["language_a"]], place[row["language_b"]]] = row["lda_cosine"]

    pitch = float(np.clip(400 / len(keys), 7.8, 36))
    axes = row_panel(chart, keys, pitch * len(keys), pitch)
    colours = colormaps["magma"].with_extremes(bad="#e6e9ed")
    image = axes.imshow(matrix, cmap=colours, aspect="auto", interpolation="nearest")
    axes.set_axis_off()
    chart.colour_bar(image, axes, SPEECH_DISTANCE)

    box = axes.bbox
    xs, ys = box.x0 + pitch * np.arange(len(keys) + 1), box.y1 - pitch * np.arange(len(keys) + 1)
    chart.tags(keys, np.column_stack([xs[:-1] + pitch / 2, np.full(len(keys), box.y1 + 6)]), 90)
    blocks = [list(run) for _, run in groupby(keys, lambda key: chart.roster[key].family)]
    spans = [[place[run[0]], place[run[-1]] + 1] for run in blocks if len(run) > 1]
    outlines = [np.column_stack([xs[[a, b, b, a, a]], ys[[a, a, b, b, a]]]) for a, b in spans]
    chart.lines(outlines, color="black", linewidth=0.8)

    for index, key in enumerate(keys):
        chart.mark("frame", [key], [(box.x0, ys[index]), (box.x1, ys[index + 1])])
        chart.mark("frame", [key], [(xs[index], box.y1), (xs[index + 1], box.y0)])
    for a, b in combinations(range(len(keys)), 2):
        for i, j in ((a, b), (b, a)):
            chart.mark("area", [keys[i], keys[j]], [(xs[j], ys[i]), (xs[j + 1], ys[i + 1])])


def _draw_profiles(chart: Chart, rows: list[Row]) -> None:
    by_language = map_reduce(rows, lambda row: row["language"])
    keys, counts = list(by_language), sorted({row["n_neighbors"] for row in rows})
    axes = row_panel(chart, keys, 380, 8.6 if len(keys) > 20 else 14)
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
