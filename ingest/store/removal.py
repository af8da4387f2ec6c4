"""Taking recordings out of the warehouse so that none of their bytes stay in the file."""

import shutil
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
from isophone.ingest.store.clips import plan_clips
from isophone.ingest.store.connection import CONFIG, holding, mark_changed
from isophone.ingest.store.sources import drop_empty_corpora
from isophone.ingest.store.spool import Spool
from isophone.ingest.store.workspace import open_workspace

# A speaker's voice also goes from wherever it is listed without their name: a copy, a placed set,
# or a whole file of which they speak a part. Another named speaker keeps their own stretches.
TO_REMOVE = """
    with named as (
        select rowid as id, * from raw.recordings
        where ($language is null or language = $language)
            and ($corpus is null or corpus = $corpus)
            and ($speaker is null or speaker = $speaker)
    ),
    others as (select rowid as id, * from raw.recordings where $speaker is not null),
    unnamed as (from others where speaker is null or speaker = $speaker or role = 'query')
    select id from named
    union select id from others semi join named using (recording_id)
    union select id from unnamed semi join named
        on unnamed.source_id = named.source_id
        and coalesce(unnamed.start_s < named.end_s, true)
        and coalesce(named.start_s < unnamed.end_s, true)
        and coalesce(unnamed.channel = named.channel, true)
    -- Their file as it was before an edit, or when it could not be read.
    union select id from unnamed semi join named
        on unnamed.path = named.path and unnamed.source_id is distinct from named.source_id
"""
# With `--unit speaker`, the overrides may say where a speaker lives.
SPEAKERS_OWN_FACTS = """
    delete from raw.language_overrides
    where coalesce(label, language) in (
        select person from persons_before anti join (
            select person from persons_before semi join raw.speakers using (corpus, speaker)
        ) using (person)
    )
    and language not in (select language from raw.recordings where language is not null)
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

    def parameters(self, con: Connection) -> dict[str, str | None]:
        if not (self.language or self.corpus or self.speaker):
            raise IsophoneError("Say what to remove, with --language, --corpus or --speaker.")
        return {
            "language": self.language and _language_key(con, composed(self.language)),
            "corpus": self.corpus and composed(self.corpus),
            "speaker": self.speaker and composed(self.speaker),
        }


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
            )
        description = "\n".join(
            f"  {corpus}{' (placed)' if role == 'query' else ''}: {counted(n_rows, 'recording')}, "
            f"{counted(n_speakers, 'known speaker')}, in {listed(languages or ['no language'])}"
            for corpus, role, n_rows, n_speakers, languages in groups
        )
        if not _is_one_person(con, parameters):
            raise IsophoneError(
                f"Several corpora have a speaker {removal.speaker}, and an id of this kind may be "
                f"a different person in each, so nothing was removed:\n{description}\n"
                "Add --corpus, and run this once for each corpus that is meant."
            )
    return description


def _is_one_person(con: Connection, parameters: dict[str, str | None]) -> bool:
    """Whether the speaker id means one person.

    An id such as `S01` in several corpora does only if they hold copies of one corpus's audio.
    """

    def n_rows(**narrowed: str) -> int:
        return scalar(con, f"select count(*) from ({TO_REMOVE})", parameters | narrowed)

    corpora = con.execute(
        "select corpus from raw.speakers where speaker = ? and is_serial", [parameters["speaker"]]
    ).fetchall()
    if parameters["corpus"] or len(corpora) < 2:
        return True
    return n_rows() in {n_rows(corpus=corpus) for (corpus,) in corpora}


def remove(db: Path, removal: Removal, empty_marts: Callable[[Connection], None]) -> None:
    """Work on a copy, so that an interruption leaves the warehouse as it was.

    DuckDB only marks deleted rows, so what remains is then copied once more, to a new file.
    """
    Spool(db).close()
    db = db.resolve()
    with open_workspace(db) as work:
        draft, clean = work.folder / "draft.duckdb", work.folder / "clean.duckdb"
        with holding(db) as original:
            original.execute("checkpoint")
            _copy(original, draft)
            with duckdb.connect(draft, config=CONFIG) as con:
                _delete(con, removal)
                empty_marts(con)
                _copy(con, clean)
        shutil.copymode(db, clean)
        clean.replace(db)


def _delete(con: Connection, removal: Removal) -> None:
    parameters = removal.parameters(con)
    con.execute("create temp table persons_before as from raw.speakers")
    con.execute(f"delete from raw.recordings where rowid in ({TO_REMOVE})", parameters)
    con.execute(SPEAKERS_OWN_FACTS)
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
