"""Taking recordings or a measure out of the warehouse, so that none of their bytes stay in it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed
from isophone.base.sql import literal, quoted, scalar
from isophone.base.text import composed
from isophone.ingest.languages import resolve_labels
from isophone.ingest.languages.notices import suggestion
from isophone.ingest.store.clips import plan_clips
from isophone.ingest.store.connection import CONFIG, holding, mark_changed
from isophone.ingest.store.drafts import draft_of
from isophone.ingest.store.labelled_rows import forgetting_labels
from isophone.ingest.store.measures import remove_measure
from isophone.ingest.store.sources import drop_empty_corpora

# A speaker's voice also goes from wherever it is listed without their name: a copy, a placed set,
# an atlas, or a whole file of which they speak a part. Another named speaker keeps their own
# stretches.
TO_REMOVE = """
    with
    listed as (
        select recordings.rowid as id, recordings.*, layout = 'atlas' as is_atlas
        from raw.recordings inner join raw.corpora using (role, corpus)
    ),
    named as (
        from listed
        where ($language is null or language = $language)
            and ($corpus is null or corpus = $corpus)
            and ($speaker is null or speaker = $speaker)
    ),
    others as (from listed where $speaker is not null),
    unnamed as (
        from others where speaker is null or speaker = $speaker or role = 'query' or is_atlas
    ),
    -- An atlas has a row for each clip, where a corpus has one for each recording.
    parts as (select clip_id, unnest(recording_ids) as recording_id from raw.clips),
    copies as (
        from others where recording_id in (
            select recording_id from named
            union select clip_id from parts semi join named using (recording_id)
            union select recording_id from parts where clip_id in (select recording_id from named)
        )
    ),
    spans as (
        select id, unnest(
            coalesce(spans, [struct_pack(source_id, start_s, end_s, channel)]), recursive := true
        )
        from others left join raw.stated_clips on clip_id = recording_id and is_atlas
    )
    select id from named
    union select id from copies
    -- The rest of an atlas's clips under their pseudonym.
    union select id from others semi join (from copies where is_atlas) using (corpus, speaker)
        where ($language is null or language = $language)
            and ($corpus is null or attributes['atlas_corpus'] = $corpus)
    union select id from (from spans semi join unnamed using (id)) as other
        semi join (from spans semi join named using (id)) as own
        on other.source_id = own.source_id
        and coalesce(other.start_s < own.end_s, true)
        and coalesce(own.start_s < other.end_s, true)
        and coalesce(other.channel = own.channel, true)
    -- Their file as it was before an edit, or when it could not be read.
    union select id from unnamed semi join named
        on unnamed.path = named.path and unnamed.source_id is distinct from named.source_id
"""
# This takes unlabelled leftovers too, such as the old clip of a changed file: nothing says whose
# they were.
LEFTOVERS = [
    *(
        f"raw.{table} where clip_id not in (select clip_id from raw.clips)"
        for table in ("embeddings", "predictions", "failures", "acoustics")
    ),
    "raw.stated_clips where clip_id not in "
    "(select recording_id from raw.recordings where recording_id is not null)",
    "raw.files where path not in (select path from raw.recordings)",
    "raw.measurements where recording_id not in "
    "(select recording_id from raw.recordings where recording_id is not null)",
    "raw.languages where language not in (select language from raw.encoder_labels "
    "union select language from raw.recordings where language is not null)",
]


@dataclass(frozen=True)
class Removal:
    """What to take out. Conditions given together must all hold."""

    language: str | None = None
    corpus: str | None = None
    speaker: str | None = None
    measure: str | None = None  # by itself

    def parameters(self, con: Connection) -> dict[str, str | None]:
        if not (self.language or self.corpus or self.speaker):
            raise IsophoneError("Say what to remove, with --language, --corpus or --speaker.")
        return {
            "language": self.language and _language_key(con, composed(self.language)),
            "corpus": self.corpus and composed(self.corpus),
            "speaker": self.speaker and composed(self.speaker),
        }

    def matches(self, con: Connection) -> bool:
        if self.measure:
            return bool(scalar(con, "select 1 from raw.measures where measure = ?", [self.measure]))
        return bool(scalar(con, f"select count(*) from ({TO_REMOVE})", self.parameters(con)))


def _language_key(con: Connection, typed: str) -> str:
    """The placed set `pt-BR` is meant by its own name, and Portuguese is not."""
    is_key = scalar(con, "select 1 from raw.recordings where language = ? limit 1", [typed])
    return typed if is_key else resolve_labels([typed])[typed].key


def describe_removal(db: Path, removal: Removal) -> str:
    """What would go, a line for each corpus. It refuses a removal that could hit two people."""
    with holding(db) as con:
        parameters = removal.parameters(con)
        groups = con.execute(
            f"""
            select
                corpus, role, count(*), count(distinct speaker),
                list(distinct language order by language) filter (language is not null)
            from raw.recordings where rowid in ({TO_REMOVE})
            group by all order by all
            """,
            parameters,
        ).fetchall()
        if not groups:
            raise IsophoneError(
                "Nothing in the warehouse matches, so nothing was removed. `isophone status` "
                "lists its corpora and languages, and the table `clips` its speakers."
                + suggestion(removal.language or "")
            )
        description = "\n".join(
            f"  {corpus}{' (placed)' if role == 'query' else ''}: {counted(n_rows, 'recording')}, "
            f"{counted(n_speakers, 'known speaker')}, in {listed(languages or ['no language'])}"
            for corpus, role, n_rows, n_speakers, languages in groups
        )
        if not _is_one_person(con, parameters):
            raise IsophoneError(
                f"Several corpora or languages have a speaker {removal.speaker}, and an id of this "
                f"kind may be a different person in each, so nothing was removed:\n{description}\n"
                "Add --corpus or --language, and run this once for each that is meant."
            )
    return description


def _is_one_person(con: Connection, parameters: dict[str, str | None]) -> bool:
    """Whether the speaker id means one person.

    An id such as `S01` in several corpora or languages does only if they hold copies of the audio
    of one of them.
    """

    def n_rows(**narrowed: str) -> int:
        return scalar(con, f"select count(*) from ({TO_REMOVE})", parameters | narrowed)

    owners = con.execute(
        "select corpus, language from raw.speakers where speaker = $speaker and is_serial "
        "and corpus = coalesce($corpus, corpus) and language = coalesce($language, language)",
        parameters,
    ).fetchall()
    if len(owners) < 2:
        return True
    n_all = n_rows()
    return any(n_rows(corpus=corpus, language=language) == n_all for corpus, language in owners)


def remove(db: Path, removal: Removal, empty_marts: Callable[[Connection], None]) -> None:
    """DuckDB only marks deleted rows, so what remains is copied to a new file."""
    with draft_of(db) as draft:
        with duckdb.connect(draft, config=CONFIG) as con:
            _delete(con, removal)
            empty_marts(con)
            _copy(con, clean := draft.with_name(f"clean {draft.name}"))
        clean.replace(draft)


def _delete(con: Connection, removal: Removal) -> None:
    if removal.measure:
        remove_measure(con, removal.measure)
        return
    parameters = removal.parameters(con)
    # A corpus is often removed to be ingested again, so what is said of its villages stays.
    with forgetting_labels(con, only_speakers=not (removal.speaker or removal.language)):
        con.execute(f"delete from raw.recordings where rowid in ({TO_REMOVE})", parameters)
        if not (removal.corpus or removal.speaker):
            con.execute(
                "delete from raw.language_overrides where language = ?", [parameters["language"]]
            )
        drop_empty_corpora(con)
        for role in ("reference", "query"):
            plan_clips(con, role)
    for rows in LEFTOVERS:
        con.execute(f"delete from {rows}")
    mark_changed(con)


def _copy(con: Connection, target: Path) -> None:
    ((source,),) = con.execute("select current_database()").fetchall()
    con.execute(f"attach {literal(str(target))} as isophone_copy (storage_version 'v1.0.0')")
    con.execute(f"copy from database {quoted(source)} to isophone_copy")
    con.execute("detach isophone_copy")
