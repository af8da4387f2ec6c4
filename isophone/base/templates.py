"""Rows as text, for the terminal and the report."""

import re
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any


class _Cells(Formatter):
    """Adds the format `p`, for a p value, writes minus signs, and shows where a text is cut."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None:
            raise KeyError
        if format_spec == "p":
            return "< 0.001" if value < 0.001 else f"{value:.3f}"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return format(value, f"z{format_spec}").replace("-", "−")
        if isinstance(value, str) and (cut := format(value, format_spec)) != value:
            return cut[:-1] + "…"
        return ", ".join(value) if isinstance(value, list) else format(value, format_spec)


def filled(template: str, row: Mapping[str, Any]) -> str:
    """The template with the row's values, or nothing at all if one of them is unknown.

    A last part in square brackets may be left out alone.
    """
    if optional := re.fullmatch(r"(.*)\[(.*)\]", template):
        first, second = (filled(part, row) for part in optional.groups())
        return first and first + second
    try:
        return _Cells().format(template, **row)
    except KeyError:
        return ""


def p_is(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def joined(items: Sequence[str], most: int = 8) -> str:
    """As in "a, b and c"."""
    items = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else items
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
