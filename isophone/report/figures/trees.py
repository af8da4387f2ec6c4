"""Dendrograms: of all languages, of each large family, and the consensus of disjoint samples."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from more_itertools import map_reduce

from isophone.analytics.arrays import Floats
from isophone.report.drawing.chart import (
    GREY,
    INK,
    MOST_LABELS,
    PALE,
    SPEECH_DISTANCE,
    Chart,
    plate,
)
from isophone.report.source import Topic, View
from isophone.report.study import Study
from isophone.report.wording import filled, joined, lines_of
from isophone.warehouse.tables import Row

TREES = """
    select tree, kind, n_languages, n_replicates, sample_size
    from trees where encoder = $encoder order by tree
"""
NODES = """
    select node, parent, language, height, position, support, members
    from tree_nodes
    where encoder = $encoder and tree = $tree
    order by node
"""
AGREEMENT = """
    select tree, permutation_p, agreement, chance_agreement, n_triplets, n_languages
    from tree_agreement
    where encoder = $encoder
    order by tree != 'overall', tree != 'consensus', tree
"""
WELL_SUPPORTED = 0.7
SUPPORT_SIZE = 7
MOST_FAMILY_TREES = 12
TALLEST = 700  # if it has too many leaves to name
FAINT = f"Branches under {WELL_SUPPORTED:.0%} are grey."


def overall(study: Study) -> View:
    topic = Topic(
        "dendrogram",
        "Dendrogram",
        "Average-linkage (UPGMA) clustering of the speech distances. It groups languages that "
        f"sound alike and is not a family tree. {_support(study, 'overall')}",
    )
    return study.figure(topic, _draw, NODES, tree="overall", takes_subset=True)


def consensus(study: Study) -> View:
    topic = Topic(
        "consensus-tree",
        "Consensus of disjoint samples",
        filled(
            "The commonest compatible groups in {n_replicates} trees of the {n_languages} "
            "languages with enough clips, each tree made from its own {sample_size} clips a "
            "language. A number is the percentage of those trees that have the group. ",
            _about(study, "consensus"),
        )
        + FAINT,
    )
    absence = "It takes four languages, with enough clips for three disjoint samples."
    return study.figure(topic, _draw, NODES, tree="consensus", absence=absence)


def families(study: Study) -> list[View]:
    views = []
    trees = [row for row in study.rows(TREES) if row["kind"] == "family"]
    largest = sorted(trees, key=lambda row: -row["n_languages"])[:MOST_FAMILY_TREES]
    for tree in sorted(row["tree"] for row in largest):
        caption = f"The same clustering of these languages alone. {_support(study, tree)}"
        topic = Topic(f"dendrogram-{tree}", f"Dendrogram of {tree}", caption)
        views.append(study.figure(topic, _draw, NODES, tree=tree))
    return views


def agreement(study: Study) -> View:
    topic = Topic(
        "tree-agreement",
        "The trees against Glottolog",
        "Among triplets of languages in which Glottolog puts two closer together, the share in "
        "which the tree picks the same two. p comes from shuffling the languages.",
    )
    columns = {
        "Tree": "{tree}",
        "p": "{permutation_p:p}",
        "Agreement": "{agreement:.0%}",
        "By chance": "{chance_agreement:.0%}",
        "Triplets": "{n_triplets:,}",
        "Languages": "{n_languages:,}",
    }
    return study.table(topic, columns, AGREEMENT)


def _about(study: Study, tree: str) -> Row:
    unknown = dict.fromkeys(["n_languages", "n_replicates", "sample_size"])
    return next((row for row in study.rows(TREES) if row["tree"] == tree), unknown)


def _support(study: Study, tree: str) -> str:
    if all(node["support"] is None for node in study.rows(NODES, tree=tree)):
        return "There is no support, since this recipe keeps the sampling noise."
    resamples = filled(" {n_replicates}", _about(study, tree))
    return (
        f"A number is the percentage of{resamples} resamples of the speakers in which the group "
        f"recurs. {FAINT}"
    )


def _draw(chart: Chart, nodes: list[Row]) -> None:
    nodes = _pruned(nodes)
    leaves = [node for node in nodes if node["language"] is not None]
    keys, is_named = [leaf["language"] for leaf in leaves], len(leaves) <= MOST_LABELS
    pitch = 14 if len(leaves) <= 20 else 9.5 if is_named else TALLEST / len(leaves)
    labels = chart.starred(keys) if is_named else [""]
    width = chart.width - chart.room_for(labels) - 10
    axes = chart.panel(min(width, 300) if len(leaves) <= 20 else width, pitch * (len(leaves) + 0.5))
    axes.set(xlim=(max(node["height"] for node in nodes) * 1.03 or 1, 0), yticks=[])
    axes.set(ylim=(len(leaves) + 1, 0.5), xlabel=SPEECH_DISTANCE)
    axes.spines["left"].set_visible(False)
    points = chart.locate(axes, [(node["height"], node["position"]) for node in nodes])
    place = dict(zip((node["node"] for node in nodes), points, strict=True))
    _draw_branches(chart, nodes, place, is_named)
    tips = np.array([place[leaf["node"]] for leaf in leaves]) + np.array([4, 0])
    if is_named:
        _draw_support(chart, axes, nodes, place)
        chart.tags(keys, tips, 0, labels)
    else:
        chart.unnamed(keys, tips)
        chart.span([tips.min(axis=0), tips.max(axis=0) + 3])


def _pruned(nodes: list[Row]) -> list[Row]:
    """Without the forks that have lost their leaves to a subset. Parents come before children."""
    leaves = sorted((n for n in nodes if n["language"] is not None), key=lambda n: n["position"])
    positions = {leaf["node"]: float(place) for place, leaf in enumerate(leaves, 1)}
    kept: dict[int, Row] = {}
    below: dict[int | None, list[Row]] = defaultdict(list)
    for node in map(dict, reversed(nodes)):
        children = below[node["node"]]
        if node["language"] is None and len(children) < 2:
            below[node["parent"]] += children
            continue
        for child in children:
            child["parent"] = node["node"]
        node["position"] = positions.get(node["node"]) or fmean(c["position"] for c in children)
        below[node["parent"]].append(node)
        kept[node["node"]] = node
    for root in below[None]:
        root |= {"parent": None, "support": None}
    return list(reversed(kept.values()))


def _draw_branches(
    chart: Chart, nodes: list[Row], place: dict[int, Floats], is_named: bool
) -> None:
    by_parent = map_reduce(nodes[1:], lambda node: node["parent"])
    paths, colours = [], []
    for node in nodes:
        x, y = place[node["node"]]
        colour = PALE if _is_weak(node) else INK
        if node["parent"] is not None:
            stem = [(place[node["parent"]][0], y), (x, y)]
            paths.append(stem)
            colours.append(colour)
            if is_named:
                path = np.vstack([place[node["parent"]], stem])
                chart.mark("line", node["members"], path, _tip(chart, node))
        if children := by_parent.get(node["node"]):
            heights = [place[child["node"]][1] for child in children]
            paths.append([(x, min(heights)), (x, max(heights))])
            colours.append(colour)
    chart.lines(paths, colors=colours, linewidth=0.9 if is_named else 0.4, capstyle="projecting")


def _draw_support(chart: Chart, axes: Axes, nodes: list[Row], place: dict[int, Floats]) -> None:
    """Each number stands inside its fork, moved right until it is clear of forks and numbers."""
    spans = map_reduce(nodes[1:], lambda node: node["parent"], lambda node: place[node["node"]][1])
    taken = [
        Bbox.from_extents(place[node][0] - 0.5, min(ys), place[node][0] + 0.5, max(ys))
        for node, ys in spans.items()
    ]
    for node in reversed([node for node in nodes if node["support"] is not None]):
        number = f"{node['support'] * 100:.0f}"
        x, y = place[node["node"]]
        box = Bbox.from_bounds(x + 1.5, y - 3.4, chart.text_width(number, SUPPORT_SIZE), 6.8)
        options = [box.translated(0, 0), box.translated(-box.width - 3, 4.2)]
        options += [box.translated(-box.width - 3, -4.2)]
        options += [box.translated(shift, 0) for shift in range(2, 40, 2)]
        clear = (one for one in options if one.x1 <= axes.bbox.x1 and not one.count_overlaps(taken))
        box = next(clear, options[1])
        taken.append(box)
        chart.text(
            box.x0,
            box.intervaly.mean(),
            number,
            size=SUPPORT_SIZE,
            color=GREY if _is_weak(node) else INK,
            va="center_baseline",
            bbox=plate(1),
        )


def _is_weak(node: Row) -> bool:
    return node["support"] is not None and node["support"] < WELL_SUPPORTED


def _tip(chart: Chart, node: Row) -> str:
    names = joined([chart.roster[key].name for key in node["members"]], most=5)
    if node["language"] is not None:
        return names
    return f"{names}\n{lines_of(node, 'joined at {height:.2f}', 'support {support:.0%}')}"
