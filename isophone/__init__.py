"""A DuckDB warehouse of how languages sound."""

import os

from isophone.api import Warehouse
from isophone.base.errors import IsophoneError

__all__ = ["IsophoneError", "Warehouse"]

# NumPy and SciPy each bring an OpenBLAS, whose idle threads spin for so long that they take the
# cores from the other's. A fit then takes twice as long. Each reads this when it is imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
