"""Room for clips' vectors: in memory, or in a temporary file if there are very many."""

import mmap
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from isophone.analytics.arrays import Codes, Floats, row_chunks

MOST_BYTES_IN_MEMORY = 600_000_000
BYTES_TOUCHED_AT_ONCE = 64_000_000


class _InFile(np.memmap):
    """Rows that are picked or set through this are not left in the process's memory."""

    _mmap: mmap.mmap

    def __getitem__(self, rows: Any) -> Any:
        picked = np.array(self.view(np.ndarray)[rows])
        self._release()
        return picked

    def __setitem__(self, rows: Any, values: Any) -> None:
        # The system may map far more than a row for each row that is touched.
        rows, values = np.asarray(rows), np.asarray(values)
        regions = rows * self.strides[0] // BYTES_TOUCHED_AT_ONCE
        for region in np.unique(regions):
            self.view(np.ndarray)[rows[regions == region]] = values[regions == region]
            self._release()

    def _release(self) -> None:
        if hasattr(mmap, "MADV_DONTNEED"):  # not on Windows, which trims the pages itself
            self._mmap.madvise(mmap.MADV_DONTNEED)


def room_for(n_rows: int, like: Floats) -> Floats:
    """An unfilled matrix with the width and precision of `like`. Fill it by arrays of rows."""
    shape = (n_rows, like.shape[1])
    # In floating point, since a count that came from SQL has 32 bits and overflows at 2 GB.
    if float(n_rows) * like.shape[1] * like.itemsize <= MOST_BYTES_IN_MEMORY:
        return np.empty(shape, like.dtype)
    with TemporaryFile() as file:
        return _InFile(file, like.dtype, "w+", shape=shape)


def picked(vectors: Floats, rows: Codes) -> Floats:
    if not isinstance(vectors, _InFile):
        return vectors[rows]
    result = room_for(len(rows), vectors)
    for part in row_chunks(len(rows), 1024):
        result[np.arange(len(rows))[part]] = vectors[rows[part]]
    return result


def interleaved(first: Floats, second: Floats, order: Codes) -> Floats:
    """The rows of both, one after the other, and then in this order."""
    result = room_for(len(order), np.vstack([first[:0], second[:0]]))
    for vectors, places in zip(
        (first, second), np.split(order.argsort(), [len(first)]), strict=True
    ):
        for part in row_chunks(len(vectors)):
            result[places[part]] = vectors[part]
    return result
