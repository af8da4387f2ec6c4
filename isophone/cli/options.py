"""Options that several commands share, and the reading of lists in them."""

import csv
from typing import Annotated

from typer import Option

Donors = Annotated[
    str | None, Option(help="Only the languages that your recogniser knows, such as fi,et,hu.")
]


def items(text: str | None) -> list[str]:
    """Split at commas. An item that holds a comma goes in double quotes, as in CSV."""
    rows = csv.reader((text or "").splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]
