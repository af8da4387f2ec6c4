"""What is in a warehouse, and what state it is in."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import fill

from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.freshness import Freshness, freshness, freshness_message, has_relation
from isophone.ingest.progress import counted
from isophone.ingest.warehouse import reading

CORPORA = """
    select
        corpus, role, layout, count(*),
        count(*) filter (outcome = 'duplicate'), count(*) filter (outcome = 'rejected')
    from raw.input_rows
    group by all order by role desc, corpus
"""
EMBEDDED = """
    select encoder, role, language, count(*), sum(duration_s)
    from raw.clips
    inner join (select distinct encoder, clip_id from raw.embeddings) using (clip_id)
    group by all order by encoder, role desc, language
"""
WAITING = """
    select corpus, count(*) from raw.clips
    anti join (select clip_id from raw.embeddings union select clip_id from raw.failures)
        using (clip_id)
    group by all order by all
"""


@dataclass(frozen=True)
class Status:
    contents: list[str]
    freshness: Freshness
    freshness_message: str
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.contents, self.freshness_message, *self.notes])


def status(db: Path) -> Status:
    with reading(db) as con:
        contents = [*_corpora(con), *_encoders(con), *_releases(con), *_unfinished(con)]
        return Status(
            contents or ["The warehouse is empty."],
            freshness(con),
            freshness_message(con),
            build_notes(con),
        )


def build_notes(con: Connection, about: str = ".*") -> list[str]:
    """Why the marts whose names match a pattern are empty or incomplete."""
    if not has_relation(con, "build_notes"):
        return []
    notes = con.execute(
        "select string_agg(relation, ', ' order by relation), encoder, note from build_notes "
        "where relation similar to ? group by encoder, note order by encoder, 1",
        [about],
    ).fetchall()
    return [
        _indented(f"{names}{f' ({encoder})' if encoder else ''}: {note}")
        for names, encoder, note in notes
    ]


def _corpora(con: Connection) -> list[str]:
    return [
        f"{'Placed' if role == 'query' else 'Corpus'} {corpus} ({layout}): "
        f"{counted(n_rows, 'recording')}, {duplicates:,} duplicate, {rejected:,} rejected"
        for corpus, role, layout, n_rows, duplicates, rejected in con.execute(CORPORA).fetchall()
    ]


def _encoders(con: Connection) -> list[str]:
    lines = []
    for (encoder, role), group in groupby(con.execute(EMBEDDED).fetchall(), lambda row: row[:2]):
        rows = [row[2:] for row in group]
        minutes = sum(seconds or 0 for _, _, seconds in rows) / 60
        lines.append(
            f"Encoder {encoder}: {counted(sum(n for _, n, _ in rows), 'clip')} in "
            f"{counted(len(rows), 'placed set' if role == 'query' else 'language')}"
            + (f", {minutes:,.1f} minutes" if minutes else "")
        )
        lines.append(_indented(", ".join(f"{language} ({n:,})" for language, n, _ in rows)))
    return lines


def _releases(con: Connection) -> list[str]:
    releases = con.execute("select name, version, is_official from raw.releases order by 1")
    return [
        f"Reference {name}: {'official release ' if is_official else ''}{version}"
        for name, version, is_official in releases.fetchall()
    ]


def _unfinished(con: Connection) -> list[str]:
    return [
        f"Unfinished: {counted(count, 'clip')} of {corpus} not embedded. Run its ingest again."
        for corpus, count in con.execute(WAITING).fetchall()
    ]


def _indented(text: str) -> str:
    return fill(text, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
