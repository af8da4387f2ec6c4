"""A DuckDB warehouse of how languages sound."""

from isophone.api import Warehouse
from isophone.base.errors import IsophoneError

__all__ = ["IsophoneError", "Warehouse"]
