"""The languages that a user's own recogniser knows, as the warehouse names them."""

from collections.abc import Iterable, Sequence

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import listed, notify
from isophone.ingest.languages import resolve_encoder_labels
from isophone.warehouse.facts import language_facts
from isophone.warehouse.names import Names


def donor_languages(con: Connection, labels: Sequence[str], known: Iterable[str]) -> set[str]:
    """Among the known languages. A recogniser that knows a language knows its varieties."""
    names, chosen = Names(language_facts(con, known).values(), "references"), set[str]()
    missing: list[str] = []
    for label, read in resolve_encoder_labels(labels).items():
        found = names.matches(read.key, with_varieties=True) or names.matches(label)
        chosen |= found
        if not found:
            missing.append(label)
    if missing:
        hint = names.nearest(missing[0]) * (len(missing) == 1)
        notify(f"These donors are not among the references: {listed(missing)}.{hint}")
    return chosen
