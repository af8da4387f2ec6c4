"""The NeighborNet, with its names on a ring around it."""

import numpy as np

from isophone.report.drawing.chart import GREY, INK, MOST_LABELS, Chart
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.report.wording import joined
from isophone.warehouse.tables import Row

LANGUAGES = """
    select language, x, y, angle
    from network_languages
    where encoder = $encoder
    order by position
"""
EDGES = """
    select x_a, y_a, x_b, y_b, split, e.weight, first_position, last_position
    from network_edges as e
    inner join network_splits using (encoder, split)
    where encoder = $encoder
    order by edge
"""
FIT = "select n_splits, fit, is_tree from networks where encoder = $encoder"


def neighbor_net(study: Study) -> View:
    caption = (
        "The distances as a split network, drawn as its outline. Where a tree must choose between "
        "conflicting groupings, the network opens out to show them all. Dotted lines only lead "
        "to the names."
    )
    if any(row["is_tree"] for row in study.rows(FIT)):
        caption += " These distances hold no conflict, so the network is a tree."
    return study.figure(Topic("neighbornet", "NeighborNet", caption), _draw, LANGUAGES, EDGES, FIT)


def _draw(chart: Chart, languages: list[Row], edges: list[Row], fits: list[Row]) -> None:
    keys = [row["language"] for row in languages]
    tips = np.array([(row["x"], row["y"]) for row in languages])
    angles = np.array([row["angle"] for row in languages])
    centre = (tips.min(axis=0) + tips.max(axis=0)) / 2
    needed, room = (
        len(keys) * 9 / (2 * np.pi),
        chart.room_for(chart.roster[key].starred for key in keys),
    )
    radius = max(np.clip(len(keys) * 7, 110, 190), needed)
    is_named = len(keys) <= MOST_LABELS and (chart.may_grow or needed + room < chart.width / 2)
    if not (is_named and chart.may_grow):
        radius = chart.width / 2 - (room if is_named else 6)
    scale = 0.96 * radius / (np.linalg.norm(tips - centre, axis=1).max() or 1)
    ring = radius * np.column_stack([np.cos(angles), np.sin(angles)])

    leaders = np.stack([(tips - centre) * scale, ring], axis=1)
    chart.lines(list(leaders), color=GREY, linewidth=0.5, linestyle=(0, (1, 2)))
    ends = [[(edge["x_a"], edge["y_a"]), (edge["x_b"], edge["y_b"])] for edge in edges]
    paths = (np.reshape(ends, (-1, 2, 2)) - centre) * scale
    chart.lines(list(paths), color=INK, linewidth=0.7, capstyle="round")
    if is_named:
        chart.tags(keys, ring, np.degrees(angles), chart.starred(keys))
    else:
        chart.unnamed(keys, ring, 4.6)
        chart.span([(-radius - 4, -radius - 4), (radius + 4, radius + 4)])
    for edge, path in zip(edges, paths, strict=True) if is_named else ():
        first, last = edge["first_position"] - 1, edge["last_position"]
        side = min(keys[first:last], keys[last:] + keys[:first], key=len)
        names = joined([chart.roster[key].name for key in side], most=5)
        tip = f"{names}\nsplit from the rest with weight {edge['weight']:.3f}"
        chart.mark("line", side if len(side) == 1 else [], path, tip)
    _scale_bar(chart, scale, radius)
    for row in fits:
        chart.footnote(f"{row['n_splits']} splits, least-squares fit {row['fit']:.1%}.")


def _scale_bar(chart: Chart, scale: float, radius: float) -> None:
    length = 10 ** np.floor(np.log10(radius / 2 / scale))
    box = chart.extent()
    x, y = box.x0, box.y0 - 4
    chart.lines([[(x, y), (x + length * scale, y)]], color=INK, linewidth=1)
    chart.text(x + length * scale + 4, y, f"{length:g} LDA cosine", size=7, va="center_baseline")
