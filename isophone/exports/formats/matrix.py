"""A labelled square CSV of one measure."""

from io import StringIO
from pathlib import Path

import numpy as np

from isophone.base.csv_text import write_csv
from isophone.exports.distances import known_matrix, row_labels
from isophone.exports.request import Request


def write(request: Request) -> list[Path]:
    matrix = known_matrix(request)
    names = row_labels(request, "key")
    labels = [names[key] for key in matrix.labels]
    corner = f"{matrix.measure} ({'; '.join(filter(None, (matrix.encoder, matrix.space)))})"
    cells = np.where(np.isnan(matrix.values), np.array(None), matrix.values).tolist()
    text = StringIO()
    rows = ([label, *row] for label, row in zip(labels, cells, strict=True))
    write_csv(text, [corner, *labels], rows)
    return request.save_text(text.getvalue(), f"{matrix.measure}.csv")
