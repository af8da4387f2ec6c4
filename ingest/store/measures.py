"""Storing typological datasets and the user's own distances, each under its name."""

from collections.abc import Collection
from hashlib import sha256

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.base.sql import scalar
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.store.connection import mark_changed

VALUE = pa.struct(
    {
        name: pa.float64() if name in ("number", "world_share") else pa.string()
        for name in Value._fields
    }
)
# Later rows win, so a language's own key outranks a village or a name that is spelt like it.
OWN_LABELS = """
    select name, language, 1 from raw.language_overrides where name is not null
    union select name, language, 1 from raw.languages semi join raw.clips using (language)
    union select value, value, 2 from (
        select unnest(map_values(attributes)) as value from raw.clips
        union select unnest([person, corpus]) from raw.speakers
    ) where value not in (select label from raw.recordings where label is not null)
    union select label, language, 3 from raw.recordings where language is not null
    union select language, language, 4 from raw.clips
    order by 3, 1, 2
"""


def own_labels(con: Connection) -> dict[str, str]:
    """What the warehouse calls its languages, and whatever a `unit` could compare."""
    return {label: key for label, key, _ in con.execute(OWN_LABELS).fetchall() if label}


def measure_row(name: str, measure: Measure) -> pa.Table:
    """As raw.measures holds it."""
    values = sorted(measure.values, key=lambda value: value[:3])
    digest = sha256(repr([measure.kind, *map(tuple, values)]).encode()).hexdigest()[:32]
    texts = {"measure": name, "digest": digest, **vars(measure)}
    row = {
        column: pa.array([text], pa.string())
        for column, text in texts.items()
        if column != "values"
    }
    return pa.table(row | {"entries": pa.array([list(map(tuple, values))], pa.list_(VALUE))})


def store_measure(con: Connection, name: str, measure: Measure) -> None:
    row = measure_row(name, measure)
    stored = "select measure, digest from raw.measures where lower(measure) = lower(?)"
    if found := con.execute(stored, [name]).fetchall():
        if found == [(name, row["digest"][0].as_py())]:
            return
        raise IsophoneError(
            f"The warehouse already has another measure called {found[0][0]}. Give another --name, "
            "or take that one out with `isophone remove --measure NAME`."
        )
    con.register("incoming_measure", row)
    con.execute("insert into raw.measures by name from incoming_measure")
    mark_changed(con)


def drop_labels(con: Connection, labels: Collection[str]) -> None:
    """Leave each measure as if it had been ingested without these rows."""
    gone = set(labels)
    stored = con.execute("select measure, kind, licence, citation, entries from raw.measures")
    for name, kind, licence, citation, entries in stored.fetchall():
        values = [
            Value(**entry)
            for entry in entries
            if entry["label"] not in gone and not (kind == "matrix" and entry["feature"] in gone)
        ]
        if len(values) < len(entries):
            remove_measure(con, name)
            if values:
                store_measure(con, name, Measure(kind, values, licence, citation).with_shares())


def remove_measure(con: Connection, name: str) -> None:
    if not scalar(con, "delete from raw.measures where measure = ?", [name]):
        names = [one for (one,) in con.execute("select measure from raw.measures").fetchall()]
        raise IsophoneError(
            f"No measure called {name} was ingested. The warehouse has: {listed(names) or 'none'}."
        )
    mark_changed(con)
