"""A square PHYLIP distance matrix."""

from pathlib import Path

from isophone.base.progress import notify
from isophone.exports.distances import number, taxon_labels, whole_matrix
from isophone.exports.provenance import provenance
from isophone.exports.request import Request

NAME_WIDTH = 10  # PHYLIP's own programs read this many columns; others read up to a space


def write(request: Request) -> list[Path]:
    matrix, _ = whole_matrix(request)
    labels = taxon_labels(request, "key", lambda label: "_".join(label.split()))
    rows = [
        " ".join([labels[key].ljust(NAME_WIDTH), *map(number, row)])
        for key, row in zip(matrix.labels, matrix.values, strict=True)
    ]
    paths = request.save_text("\n".join([str(len(rows)), *rows, ""]), f"{matrix.measure}.phy")
    notify(
        "\n".join(["PHYLIP has no room for this, so keep it with the file:", *provenance(request)])
    )
    return paths
