"""What is in a warehouse, what state it is in, and what its last build found."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import fill, indent

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import counted
from isophone.base.sql import has_relation, scalar
from isophone.ingest.measures.records import title_of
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
    select a.name, b.name, lda_cosine, lda_cosine_low, lda_cosine_high
    from language_distances
    inner join languages as a on a.language = language_a
    inner join languages as b on b.language = language_b
    where encoder = ? and language_a < language_b and lda_cosine is not null
    order by lda_cosine, language_a, language_b limit 5
"""
CORRELATIONS = """
    select if(comparison = 'emb_geo', 'geography', 'vocabulary'), r, mantel_p, n_languages
    from mantel_tests
    where encoder = ? and language_group = 'Overall' and comparison in ('emb_geo', 'emb_lex')
    order by comparison
"""
CONTROLLED = """
    select measure, r, r_low, r_high, permutation_p, n_languages from controlled_correlations
    where encoder = ? and controls = 'all' and measure in ('geographic_km', 'training')
    order by measure
"""
STRAYS = """
    select clip_id, language, neighbor_name, distance, is_used
    from clip_neighbors inner join clips using (encoder, role, language, clip_id)
    where encoder = ? and is_stray and clip_id in (select clip_id from clip_spans where path != '')
    order by distance, clip_id
"""
SPANS = "from clip_spans where clip_id in (select unnest(?))"
MOST_STRAYS = 10
COMBINED = """
    select 'both', emb_geo_lex, model_permutation_p, terms.n_languages
    from distance_correlations inner join regression_terms as terms using (encoder)
    where encoder = ? and language_group = 'Overall' and term = 'intercept'
        and emb_geo_lex is not null and model_permutation_p is not null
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


def findings(db: Path) -> str:
    """The few lines that a build ends with."""
    with reading(db) as con:
        spaces = con.execute(
            "select encoder, recipe, unit, n_languages, languages_differ from spaces "
            "order by is_default desc, encoder"
        ).fetchall()
        lines = [line for space in spaces for line in _findings_of(con, *space)]
        notes = build_notes(con, "clips|languages|language_distances|distance_correlations")
    lines = lines or ["Built, but there are no clips yet. Add some with `isophone ingest audio`."]
    return "\n".join([*lines, *(["Notes:", *notes] if notes else [])])


def _findings_of(
    con: Connection, encoder: str, recipe: str, unit: str, n_languages: int, differ: bool | None
) -> list[str]:
    size = counted(n_languages, noun_for(unit))
    lines = [f"Built distances for {size} ({encoder}, {recipe} recipe)."]
    if n_languages < 2:
        lines = [f"No distances ({encoder}): {size} had enough clips, and it takes two."]
    if differ is False:  # the notes say so, and there is nothing else to say
        return lines
    if closest := con.execute(CLOSEST, [encoder]).fetchall():
        lines.append("Closest pairs, by lda_cosine, with 90% intervals:")
        for a, b, distance, low, high in closest:
            interval = "no interval" if low is None else f"{low:.2f} to {high:.2f}"
            lines.append(f"  {distance:.2f}  {a} and {b} ({interval})")
    for query in (CORRELATIONS, COMBINED):
        for measure, r, p, n in con.execute(query, [encoder]).fetchall():
            doubt = ", which chance could give" if p >= 0.05 else ""
            lines.append(f"Correlation with {measure} {r:.2f} (p = {p:.3f}, n = {n}){doubt}.")
    for measure, r, low, high, p, n in con.execute(CONTROLLED, [encoder]).fetchall():
        lines.append(
            f"Correlation with {title_of(measure)}, given the controls, {r:.2f} "
            f"(p = {p:.3f}, n = {n}), with a 90% interval of {low:.2f} to {high:.2f}."
        )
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
        f"{' The clearest are these.' * (len(strays) > len(shown))}",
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
