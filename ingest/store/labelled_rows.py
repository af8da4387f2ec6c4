"""The rows of overrides and ingested measures that are about someone who is being removed."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import counted, notify
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.store.measures import drop_labels, own_labels

LABELS = """
    select entry.label, entry.language from (select unnest(entries) as entry from raw.measures)
    union select coalesce(label, language), language from raw.language_overrides
"""
PERSONS = "select corpus, language, speaker, person from raw.speakers"


@contextmanager
def forgetting_labels(con: Connection, only_speakers: bool) -> Iterator[None]:
    """Around a deletion: drops the rows about each speaker, village or set that goes with it.

    What a table says of a known language is nobody's secret, and stays.
    """
    labels = con.execute(LABELS).fetchall()
    persons = con.execute(PERSONS).fetchall()
    before = own_labels(con) if labels and not only_speakers else {}
    yield
    after = own_labels(con) if before else {}
    left = {row[:3] for row in con.execute(PERSONS).fetchall()}
    staying = {row[3] for row in persons if row[:3] in left}
    leaving = {row[3] for row in persons} - staying
    # A table may be older than a namesake's coming or going, which changes what a person is called.
    ids = {row[2] for row in persons} - {row[2] for row in left}
    languages = set(con.execute("select distinct language from raw.recordings").fetchall())

    def is_gone(label: str, key: str) -> bool:
        if (key,) in languages or label in staying:
            return False
        if label in leaving or label in ids or label.partition(" (")[0] in ids:
            return True
        if before.get(label) != key or label in after:
            return False
        language = resolve_label(label)
        return not (language.is_known and language.key == key)

    if gone := sorted({label for label, key in labels if is_gone(label, key)}):
        con.execute(
            "delete from raw.language_overrides where list_contains(?, coalesce(label, language))",
            [gone],
        )
        drop_labels(con, gone)
        notify(f"Your overrides and measures lose their rows for {counted(len(gone), 'label')}.")
