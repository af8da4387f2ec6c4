"""The languages that a user's own recogniser knows, as the warehouse names them."""

from collections.abc import Iterable, Sequence

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import listed, notify
from isophone.ingest.languages import resolve_encoder_labels
from isophone.warehouse.facts import language_facts


def donor_languages(con: Connection, labels: Sequence[str], known: Iterable[str]) -> set[str]:
    """Among the known languages. A recogniser that knows a language knows its varieties."""
    facts = language_facts(con, known).values()
    keys = {label: found.key for label, found in resolve_encoder_labels(labels).items()}
    chosen = {
        label: {row["language"] for row in facts if key in (row["language"], row["base_language"])}
        for label, key in keys.items()
    }
    if unknown := [label for label, languages in chosen.items() if not languages]:
        notify(f"These donors are not among the references: {listed(unknown)}.")
    return set().union(*chosen.values())
