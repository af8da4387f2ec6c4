"""The NeighborNet, with its names on a ring around it."""

import math

import numpy as np

from isophone.base.templates import filled
from isophone.report.drawing.sheet import GREY, MOST_LABELS, Sheet, Spec, axis, panel, room_for
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.warehouse.tables import Row

LANGUAGES = """
    select language, x, y, angle
    from network_languages
    where encoder = $encoder
    order by position
"""
EDGES = """
    select x_a, y_a, x_b, y_b, split, weight
    from network_edges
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


def _draw(sheet: Sheet, languages: list[Row], edges: list[Row], fits: list[Row]) -> Spec:
    keys = [row["language"] for row in languages]
    labels = sheet.starred(keys)
    needed, room = len(keys) * 8.5 / (2 * math.pi), room_for(labels) + 5
    sheet.grow(2 * (needed + room + 1) * (len(keys) <= MOST_LABELS))
    is_named = needed + room < sheet.width / 2
    radius = min(sheet.width / 2 - (room if is_named else 10), max(7 * len(keys), 110))
    tips = np.array([(row["x"], row["y"]) for row in languages])
    x, y = centre = (tips.min(axis=0) + tips.max(axis=0)) / 2
    reach = 1.04 * np.linalg.norm(tips - centre, axis=1).max() or 1
    ring = [
        {"x": x + reach * math.cos(angle), "y": y + reach * math.sin(angle), "text": label}
        | {"language": row["language"], "angle": -math.degrees(angle)}
        for row, label in zip(languages, labels, strict=True)
        for angle in [row["angle"]]
    ]
    leaders = [
        {"x": end["x"], "y": end["y"], "x2": row["x"], "y2": row["y"]}
        for end, row in zip(ring, languages, strict=True)
    ]
    outline = [
        {"x": edge["x_a"], "y": edge["y_a"], "x2": edge["x_b"], "y2": edge["y_b"]}
        | {"tip": f"A split of weight {edge['weight']:.3f}"}
        for edge in edges
    ]
    length = 10 ** math.floor(math.log10(reach / 2))
    bar = {"x": x - reach, "x2": x - reach + length, "y": y - reach}
    below: Spec = {"yOffset": room if is_named else 8}
    sheet.notes += [filled("{n_splits} splits, least-squares fit {fit:.1%}.", row) for row in fits]
    layers = [
        sheet.marks("rule", leaders, stroke=GREY, strokeWidth=0.5, strokeDash=[0.5, 1.5]),
        sheet.marks("rule", outline, strokeWidth=0.7, strokeCap="round"),
        *sheet.tags(ring, is_named),
        sheet.marks("rule", [bar], strokeWidth=1, **below),
        sheet.marks("text", [bar], text=f"{length:g} LDA cosine", align="left", dy=7, **below),
    ]
    sides = (axis((middle - reach, middle + reach)) for middle in centre)
    return panel(layers, 2 * radius, 2 * radius, *sides)
