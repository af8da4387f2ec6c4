"""What is in a warehouse, what state it is in, and what its last build found."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import fill, indent

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import counted, listed
from isophone.base.sql import has_relation, scalar
from isophone.base.templates import filled
from isophone.ingest.store.connection import reading
from isophone.ingest.store.freshness import Freshness, freshness, freshness_message
from isophone.warehouse.listening import stray_table
from isophone.warehouse.settings import noun_for
from isophone.warehouse.tables import rows_of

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
CLOSEST = """
    select name_a, name_b, lda_cosine, lda_cosine_low, lda_cosine_high from language_distances
    where encoder = ? and language_a < language_b and lda_cosine is not null
    order by lda_cosine, raw_cosine, language_a, language_b limit 3
"""
CORRELATIONS = """
    select if(comparison = 'emb_geo', 'geography', 'vocabulary'), r, mantel_p, n_languages
    from mantel_tests
    where encoder = ? and language_group = 'Overall' and comparison in ('emb_geo', 'emb_lex')
    order by comparison
"""
STRAYS = """
    select clip_id, language, neighbor_name, distance, is_used
    from clip_neighbors inner join clips using (encoder, role, language, clip_id)
    where encoder = ? and is_stray and clip_id in (select clip_id from clip_spans where path != '')
    order by distance, clip_id
"""
SPANS = "from clip_spans where clip_id in (select unnest(?))"
MOST_STRAYS = 3
MOST_LISTED, MOST_NOTES = 8, 3


@dataclass(frozen=True)
class Status:
    contents: list[str]
    freshness: Freshness
    freshness_message: str
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.contents, self.freshness_message, *self.notes])


def status(db: Path, details: bool = True) -> Status:
    """Without `details`, long lists are cut short, so that it fits one screen."""
    with reading(db) as con:
        corpora, notes = _corpora(con), build_notes(con)
        if not details:
            corpora, notes = _first(corpora, MOST_LISTED // 2), _first(notes, MOST_NOTES)
        contents = [*corpora, *_encoders(con, details), *_releases(con), *_unfinished(con)]
        contents = contents or ["The warehouse is empty."]
        return Status(contents, freshness(con), freshness_message(con), notes)


def _first(lines: list[str], most: int) -> list[str]:
    more = f"  `isophone status --details` lists {len(lines) - most} more."
    return [*lines[:most], more] if len(lines) > most + 1 else lines


def findings(db: Path) -> str:
    """The few lines that a build ends with."""
    with reading(db) as con:
        spaces = con.execute(
            "select encoder, recipe, unit, n_languages, languages_differ, is_default from spaces "
            "order by is_default desc, encoder"
        ).fetchall()
        lines = [line for space in spaces for line in _findings_of(con, *space)]
        notes = build_notes(con, "clips|languages|language_distances|distance_correlations")
        if n_sets := scalar(con, "select count(distinct language) from placed_sets"):
            lines.append(
                f"`placements` has the nearest languages of {counted(n_sets, 'placed set')}."
            )
    lines = lines or ["Built, but there are no clips yet. Add some with `isophone ingest audio`."]
    return "\n".join([*lines, *(["Notes:", *_first(notes, MOST_NOTES)] if notes else [])])


def _findings_of(
    con: Connection,
    encoder: str,
    recipe: str,
    unit: str,
    n: int,
    differ: bool | None,
    is_main: bool,
) -> list[str]:
    size = counted(n, noun_for(unit))
    lines = [f"Built distances for {size} ({encoder}, {recipe} recipe)."]
    if n < 2:
        lines = [f"No distances ({encoder}): {size} had enough clips, and it takes two."]
    if differ is False:
        return [*lines, "  They cannot be told apart, so there is no tree, map or correlation."]
    if not is_main:
        return lines
    if closest := rows_of(con.sql(CLOSEST, params=[encoder])):
        lines.append("These sound most alike, where 0 is the same and 1 is no likeness:")
        interval = "[ (90% interval {lda_cosine_low:.2f} to {lda_cosine_high:.2f})]"
        lines += (
            filled("  {lda_cosine:.2f}  {name_a} and {name_b}" + interval, r) for r in closest
        )
    for measure, r, p, n in con.execute(CORRELATIONS, [encoder]).fetchall():
        link = "shows no clear link with" if p >= 0.05 else "follows" if r > 0 else "runs against"
        lines.append(f"Sound {link} {measure} (r = {r:.2f}, p = {p:.3f}, n = {n}).")
    return [*lines, *_strays(con, encoder, noun_for(unit))]


def _strays(con: Connection, encoder: str, noun: str) -> list[str]:
    if not (strays := rows_of(con.sql(STRAYS, params=[encoder]))):
        return []
    shown = strays[:MOST_STRAYS]
    spans = con.sql(SPANS, params=[[clip["clip_id"] for clip in shown]])
    n_kept = sum(clip["is_used"] for clip in strays)
    return [
        f"{counted(len(strays), 'clip')} strayed from the rest of a {noun} or set, and "
        f"{f'this recipe kept {n_kept:,}' if n_kept else 'counted in no distance'}."
        f"{' The clearest are:' * (len(strays) > len(shown))}",
        indent(stray_table(shown, rows_of(spans), "labelled"), "  "),
        "`clip_neighbors` lists them, and `isophone export tiers` marks them for ELAN or Praat.",
    ]


def build_notes(con: Connection, about: str = ".*") -> list[str]:
    """Why the marts whose names match a pattern are empty or incomplete."""
    if not has_relation(con, "build_notes"):
        return []
    notes = con.execute(
        "select string_agg(relation, ', ' order by relation), encoder, note from build_notes "
        "where relation similar to ? group by encoder, note order by encoder, 1",
        [about],
    ).fetchall()
    has_several = scalar(con, "select count(*) > 1 from spaces") if notes else False
    return [
        _indented(f"{names}{f' ({encoder})' if encoder and has_several else ''}: {note}")
        for names, encoder, note in notes
    ]


def _corpora(con: Connection) -> list[str]:
    return [
        f"{'Placed' if role == 'query' else 'Corpus'} {corpus} ({layout}): "
        f"{counted(n_rows, 'recording')}, {duplicates:,} duplicate, {rejected:,} rejected"
        for corpus, role, layout, n_rows, duplicates, rejected in con.execute(CORPORA).fetchall()
    ]


def _encoders(con: Connection, details: bool) -> list[str]:
    lines = []
    for (encoder, role), group in groupby(con.execute(EMBEDDED).fetchall(), lambda row: row[:2]):
        rows = [row[2:] for row in group]
        minutes = sum(seconds or 0 for _, _, seconds in rows) / 60
        lines.append(
            f"Encoder {encoder}: {counted(sum(n for _, n, _ in rows), 'clip')} in "
            f"{counted(len(rows), 'placed set' if role == 'query' else 'language')}"
            + (f", {minutes:,.1f} minutes" if minutes else "")
        )
        sizes = [f"{language} ({n:,})" for language, n, _ in sorted(rows, key=lambda row: row[1])]
        lines.append(_indented(listed(sizes, len(sizes) if details else MOST_LISTED)))
    return lines


def _releases(con: Connection) -> list[str]:
    releases = con.execute("select name, version, is_official from raw.releases order by 1")
    return [
        f"Reference {name}: {'official release ' if is_official else ''}"
        f"{version or '(version unknown)'}"
        for name, version, is_official in releases.fetchall()
    ]


def _unfinished(con: Connection) -> Iterator[str]:
    if scalar(con, "select 1 from raw.meta where key = 'unfinished'"):
        yield "Unfinished: an ingest has yet to store its rows. If it has stopped, run it again."
    for corpus, count in con.execute(WAITING).fetchall():
        clips = counted(count, "clip")
        yield f"Unfinished: {clips} of {corpus} not embedded. Run its ingest again."


def _indented(text: str) -> str:
    return fill(text, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
