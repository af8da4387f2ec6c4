"""Dendrograms: of all languages, of each large family, and the consensus of disjoint samples."""

from collections import defaultdict
from statistics import fmean

from isophone.base.templates import filled, joined
from isophone.report.drawing.sheet import (
    GREY,
    INK,
    MOST_LABELS,
    PALE,
    SPEECH_DISTANCE,
    Sheet,
    Spec,
    axis,
    panel,
    room_for,
)
from isophone.report.source import Topic, View
from isophone.report.study import Study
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


def support_source(study: Study) -> str:
    """What the support was drawn from, which follows how many speakers are known."""
    n_lone = sum((row["n_speakers"] or 0) < 2 for row in study.analysed)
    if n_lone == len(study.analysed):
        return "draws of the noise that is usual between speakers, since no language has two known"
    rest = f", and the usual noise stands in for them in the {n_lone} with under two known"
    return "draws, in which each language's speakers are resampled" + rest * bool(n_lone)


def _support(study: Study, tree: str) -> str:
    if all(node["support"] is None for node in study.rows(NODES, tree=tree)):
        return "There is no support, since this recipe keeps the sampling noise."
    draws = filled("{n_replicates} ", _about(study, tree)) + support_source(study)
    return f"A number is how often the group recurs, in per cent, over {draws}. {FAINT}"


def _draw(sheet: Sheet, nodes: list[Row]) -> Spec:
    nodes = _pruned(nodes)
    place = {node["node"]: {"x": node["height"], "y": node["position"]} for node in nodes}
    leaves = [node for node in nodes if node["language"] is not None]
    is_named = len(leaves) <= MOST_LABELS
    pitch = 14 if len(leaves) <= 20 else 9.5 if is_named else TALLEST / len(leaves)
    labels = sheet.starred([leaf["language"] for leaf in leaves])
    tips = [
        place[leaf["node"]] | {"language": leaf["language"], "text": label, "angle": 0}
        for leaf, label in zip(leaves, labels, strict=True)
    ]
    strokes = {node["node"]: PALE if _is_weak(node) else INK for node in nodes}
    branches = []
    for node in nodes[1:]:
        own, fork = place[node["node"]], place[node["parent"]]
        corner = {"x2": fork["x"], "y2": own["y"], "tip": _tip(sheet, node) * is_named}
        branches.append(own | corner | {"stroke": strokes[node["node"]]})
        branches.append(fork | corner | {"stroke": strokes[node["parent"]]})
    numbers = [
        place[node["node"]]
        | {"text": f"{node['support'] * 100:.0f}", "fill": GREY if _is_weak(node) else INK}
        for node in reversed(nodes)
        if is_named and node["support"] is not None
    ]
    layers = [
        sheet.marks("rule", branches, strokeWidth=0.9 if is_named else 0.4, strokeCap="square"),
        *sheet.tags(tips, is_named, xOffset=4),
        *(
            [sheet.callouts(numbers, (1.5, 9), ["right", "top-left", "bottom-left"])]
            * bool(numbers)
        ),
    ]
    width = min(sheet.width - room_for(labels) - 15, 300 if len(leaves) <= 20 else sheet.width)
    x = axis((max(node["height"] for node in nodes) * 1.03 or 1, 0), SPEECH_DISTANCE)
    return panel(layers, width, pitch * (len(leaves) + 0.5), x, axis((len(leaves) + 1, 0.5)))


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


def _is_weak(node: Row) -> bool:
    return node["support"] is not None and node["support"] < WELL_SUPPORTED


def _tip(sheet: Sheet, node: Row) -> str:
    names = joined([sheet.roster[key].name for key in node["members"]], most=5)
    height = filled("\njoined at {height:.2f}", node) * (node["language"] is None)
    return names + height + filled(", with {support:.0%} support", node)
