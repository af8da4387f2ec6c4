"""The languages that a user's own recogniser knows, as the warehouse names them."""

from collections.abc import Sequence

from isophone.base.progress import listed, notify
from isophone.ingest.languages import resolve_encoder_labels
from isophone.warehouse.tables import Row


def donor_languages(labels: Sequence[str], facts: list[Row]) -> set[str]:
    """From `int_placement_languages`. A recogniser that knows a language knows its varieties."""
    keys = {label: found.key for label, found in resolve_encoder_labels(labels).items()}
    chosen = {
        label: {row["language"] for row in facts if key in (row["language"], row["base_language"])}
        for label, key in keys.items()
    }
    if unknown := [label for label, languages in chosen.items() if not languages]:
        notify(f"These donors are not among the references: {listed(unknown)}.")
    return set().union(*chosen.values())
