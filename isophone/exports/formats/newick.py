"""One tree in Newick notation."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.exports.distances import number, taxon_labels
from isophone.exports.provenance import credits, why_empty
from isophone.exports.request import Request, require_choice

# What needs no quotes. SplitsTree ends a bare word at a Latin-1 letter, such as that of Bokmål.
BARE = re.compile(r"[^\W\x80-\xff]+")
COLUMNS = ("node", "parent", "position", "language", "branch_length", "support")
NODES = f"""
    select {", ".join(COLUMNS)} from tree_nodes where encoder = ? and tree = ? order by node desc
"""


def write(request: Request) -> list[Path]:
    if not tree_names(request):
        raise IsophoneError(f"There is no tree. {why_empty(request, 'trees')}")
    labels = taxon_labels(request, "name", lambda label: " ".join(label.split()))
    tokens = {key: token(label) for key, label in labels.items()}
    text = notation(request, request.tree, tokens)
    warn_of_apostrophes(tokens, "SplitsTree and ape's read.tree")
    return request.save_text(f"{text}{_annotation(request)};\n", "tree.nwk")


def tree_names(request: Request) -> list[str]:
    if request.include_placed:
        return ["overall"]
    rows = request.con.execute(
        "select tree from trees where encoder = ? order by kind != 'overall', kind, tree",
        [request.space.encoder],
    )
    return [name for (name,) in rows.fetchall()]


def notation(
    request: Request, tree: str, tokens: Mapping[str, str], with_support: bool = True
) -> str:
    """The nested brackets, with support in per cent as the labels of inner nodes."""
    require_choice("tree", tree, tree_names(request))
    below: dict[int | None, list[tuple[float, str]]] = {}
    for node, parent, position, language, length, support in _nodes(request, tree):
        if language is not None:
            text = tokens[language]
        else:
            text = f"({','.join(child for _, child in sorted(below.pop(node)))})"
            text += f"{100 * support:g}" if with_support and support is not None else ""
        text += "" if length is None else f":{number(length)}"
        below.setdefault(parent, []).append((position, text))
    return below[None][0][1]


def _nodes(request: Request, tree: str) -> list[Any]:
    """Each after its children."""
    if not request.include_placed:
        return request.con.execute(NODES, [request.space.encoder, tree]).fetchall()
    from isophone.analytics.trees.clustering import supports, upgma
    from isophone.analytics.trees.nodes import node_rows

    matrix = request.joint.matrix
    joint = upgma(matrix.values)
    rows = list(node_rows(joint, matrix.labels, supports([joint], request.joint.resamples)[0]))
    return [[row[column] for column in COLUMNS] for row in reversed(rows)]


def token(label: str) -> str:
    return label if BARE.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def warn_of_apostrophes(tokens: Mapping[str, str], readers: str) -> None:
    """Doubling is the standard's way to keep an apostrophe, and some programs do not know it."""
    if doubled := [token for token in tokens.values() if "''" in token]:
        notify(f"For {readers}, add --labels plain: they cannot read {listed(doubled)}.")


def _annotation(request: Request) -> str:
    """As NHX, the one kind of comment that readers which refuse comments still accept.

    SplitsTree 6 takes NHX only on the root and with `GN` first, which it reads as the tree's name.
    """
    sources = (f"{credit.name} {credit.licence or ''}" for credit in credits(request))
    facts = {
        "GN": f"{request.tree} tree",
        "measure": request.measure,
        "encoder": request.space.encoder,
        "recipe": request.space.recipe,
        "space": request.space.name,
        "space_size": str(request.space.space_size),
        "sources": "/".join(source.strip() for source in sources),
    }
    plain = {name: re.sub(r"[^\w./-]+", "_", value) for name, value in facts.items() if value}
    return f"[&&NHX{''.join(f':{name}={value}' for name, value in plain.items())}]"
