"""The matrix and the labels that the distance and tree formats share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.exports.request import Request, require_choice
from isophone.warehouse.matrix import DistanceMatrix, read_matrix


def known_matrix(request: Request) -> DistanceMatrix:
    """The requested matrix, provided that it has a distance in it."""
    if request.include_placed:
        return request.joint.matrix
    matrix = read_matrix(request.con, request.space, request.measure, request.languages)
    if np.isnan(matrix.values[np.triu_indices(len(matrix.labels), 1)]).all():
        note = scalar(
            request.con,
            "select mode(note) from language_distances where encoder = ?",
            [matrix.encoder],
        )
        raise IsophoneError(
            f"No pair of languages has {matrix.measure} ({note}). "
            "Choose another --measure, such as raw_cosine."
        )
    return matrix


def whole_matrix(request: Request) -> tuple[DistanceMatrix, list[str]]:
    """For formats with no missing value: a matrix with no gaps, and a note on what was left out."""
    matrix = known_matrix(request)
    whole = matrix.without_gaps()
    left_out = [label for label in matrix.labels if label not in whole.labels]
    if not left_out:
        return whole, []
    note = f"Left out because some {matrix.measure} is unknown: {', '.join(left_out)}."
    notify(note)
    return whole, [note]


def number(value: float) -> str:
    """A number written with no exponent, since some readers split one at its sign."""
    return np.format_float_positional(value, precision=12, fractional=False, trim="0")


def row_labels(request: Request, default: str) -> dict[str, str]:
    """What to call each language: its key, its name, or a spelling that any program reads."""
    kind = request.labels or default
    require_choice("kind of label", kind, ("key", "name", "plain"))
    names = request.con.execute("select language, name from languages order by 1").fetchall()
    if request.include_placed:
        names = list(zip(request.joint.matrix.labels, request.joint.matrix.names, strict=True))
    if kind == "plain":
        names = [(key, plain(name) or plain(key) or "unnamed") for key, name in names]
    return distinct({key: key if kind == "key" else name for key, name in names})


def plain(text: str) -> str:
    """ASCII letters and digits, with an underscore between words."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", letters.replace("'", "")))


def taxon_labels(request: Request, default: str, fit: Callable[[str], str] = str) -> dict[str, str]:
    """Labels that `fit` has made safe for a format, and that cannot pass for a taxon's index."""
    labels = {key: fit(label) for key, label in row_labels(request, default).items()}
    return distinct(
        {
            key: fit(f"{request.space.unit} {label}") if re.fullmatch(r"[\d.]*", label) else label
            for key, label in labels.items()
        }
    )


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Number the labels that clash. NEXUS ignores case, and reads an underscore as a space."""

    def folded(label: str) -> str:
        return label.casefold().replace("_", " ")

    counts = Counter(map(folded, labels.values()))
    chosen = {}
    for key, label in labels.items():
        chosen[key] = label
        if counts[folded(label)] > 1:
            numbered = (f"{label}_{n}" for n in range(1, 2 * len(labels) + 1))
            chosen[key] = next(other for other in numbered if folded(other) not in counts)
            counts[folded(chosen[key])] = 1
            notify(f"{key} is written as {chosen[key]}, since another language has its label.")
    return chosen
