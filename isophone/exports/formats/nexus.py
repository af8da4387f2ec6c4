"""Taxa, distances, splits, their drawing and a tree, in the dialect of SplitsTree 4.

phangorn and ape read NEXUS line by line, not token by token. So comments take one line each, labels
hold no separators, tabs part the fields of a split, and the only TRANSLATE comes before the trees.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.exports.distances import number, taxon_labels, whole_matrix
from isophone.exports.formats import newick
from isophone.exports.provenance import describe_measure, provenance, why_empty
from isophone.exports.request import Request
from isophone.warehouse.matrix import DistanceMatrix

Tokens = Mapping[str, str]  # by language, in the order of the taxa


def write(request: Request) -> list[Path]:
    matrix, notes = whole_matrix(request)
    labels = taxon_labels(request, "name", _without_separators)
    tokens = {key: _token(labels[key]) for key in matrix.labels}
    newick.warn_of_apostrophes(tokens, "SplitsTree and phangorn's read.nexus.dist")
    lines = [
        "#NEXUS",
        *map(_comment, [describe_measure(request), *notes, *provenance(request)]),
        *_block("TAXA", f"DIMENSIONS ntax={len(tokens)};", *_list("TAXLABELS", tokens.values())),
        *_distances(matrix, tokens),
    ]
    if request.include_placed:
        lines += _trees(request, tokens)
    elif request.measure == "lda_cosine" and not request.languages:
        lines += [*_network(request, tokens), *_trees(request, tokens)]
    elif request.tree != "overall":
        raise IsophoneError(
            "The trees are of lda_cosine and of the whole study. Leave out --tree, or "
            "--measure and --languages."
        )
    else:
        notify("Wrote no network or tree, since those are of lda_cosine and of the whole study.")
    return request.save_text("\n".join([*lines, ""]), f"{matrix.measure}.nex")


def _without_separators(label: str) -> str:
    return re.sub(r'[\s()\[\],;:="]+', " ", label).strip()


def _token(label: str) -> str:
    """Outside quotes, an underscore is how NEXUS spells a space."""
    return newick.token(label.replace(" ", "_"))


def _comment(text: str) -> str:
    return f"[{' '.join(text.replace('[', '(').replace(']', ')').split())}]"


def _block(name: str, *lines: str) -> list[str]:
    return ["", f"BEGIN {name};", *lines, "END;"]


def _list(command: str, rows: Iterable[str]) -> list[str]:
    return [command, *rows, ";"]


def _rows(request: Request, columns: str, mart: str, order: str = "1") -> list[Any]:
    query = f"select {columns} from {mart} where encoder = ? order by {order}"
    return request.con.execute(query, [request.space.encoder]).fetchall()


def _distances(matrix: DistanceMatrix, tokens: Tokens) -> list[str]:
    rows = (
        " ".join([token, *map(number, row)])
        for token, row in zip(tokens.values(), matrix.values, strict=True)
    )
    return _block(
        "DISTANCES",
        f"DIMENSIONS ntax={len(tokens)};",
        "FORMAT labels=left diagonal triangle=both;",
        *_list("MATRIX", rows),
    )


def _network(request: Request, tokens: Tokens) -> list[str]:
    networks = _rows(request, "fit", "networks")
    if not networks:
        notify(f"There is no network to write. {why_empty(request, 'networks')}")
        return []
    return [*_splits(request, tokens, networks[0][0]), *_drawing(request, tokens)]


def _splits(request: Request, tokens: Tokens, fit: float) -> list[str]:
    index = {key: str(position) for position, key in enumerate(tokens, 1)}
    cycle = [index[key] for (key,) in _rows(request, "language", "network_languages", "position")]
    rows = [
        f"[{split}] \t{number(weight)}\t{' '.join(index[key] for key in tokens if key in members)},"
        for split, weight, members in _rows(request, "split, weight, members", "network_splits")
    ]
    return _block(
        "SPLITS",
        f"DIMENSIONS ntax={len(tokens)} nsplits={len(rows)};",
        "FORMAT labels=no weights=yes confidences=no intervals=no;",
        f"PROPERTIES fit={100 * fit:.2f} cyclic;",
        f"CYCLE {' '.join(cycle)};",
        *_list("MATRIX", rows),
    )


def _drawing(request: Request, tokens: Tokens) -> list[str]:
    vertex_of = dict(_rows(request, "language, vertex", "network_languages"))
    taxa_at = map_reduce(tokens, vertex_of.__getitem__, tokens.__getitem__)
    # The format's y runs down the screen.
    vertices = _rows(request, "vertex, round(x, 12), 0 - round(y, 12)", "network_vertices")
    edges = _rows(request, "edge, vertex_a, vertex_b, split, weight", "network_edges")
    return _block(
        "NETWORK",
        f"DIMENSIONS ntax={len(tokens)} nvertices={len(vertices)} nedges={len(edges)};",
        "DRAW to_scale;",
        *_list("TRANSLATE", (f"{vertex} {' '.join(taxa)}," for vertex, taxa in taxa_at.items())),
        *_list("VERTICES", (f"{vertex} {number(x)} {number(y)} s=n," for vertex, x, y in vertices)),
        *_list("VLABELS", (f"{vertex} {_joined(taxa)}," for vertex, taxa in taxa_at.items())),
        *_list("EDGES", (f"{edge} {a} {b} s={s} w={number(w)}," for edge, a, b, s, w in edges)),
    )


def _joined(tokens: list[str]) -> str:
    """One label for a vertex, however many taxa lie on it."""
    if len(tokens) == 1:
        return tokens[0]
    return newick.token("/".join(token.replace("'", "") for token in tokens))


def _trees(request: Request, tokens: Tokens) -> list[str]:
    if not newick.tree_names(request):
        notify(f"There is no tree to write. {why_empty(request, 'trees')}")
        return []
    tree = newick.notation(request, request.tree, tokens)
    return _block("TREES", f"TREE {_token(_without_separators(request.tree))} = [&R] {tree};")
