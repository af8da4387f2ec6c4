"""Taking recordings out of the warehouse so that none of their bytes stay in the file."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.errors import IsophoneError
from isophone.ingest.labelling import drop_empty_corpora
from isophone.ingest.languages import resolve_labels
from isophone.ingest.planning import plan_clips
from isophone.ingest.progress import counted, listed
from isophone.ingest.scratch import open_scratch
from isophone.ingest.spool import Spool
from isophone.ingest.tables import composed
from isophone.ingest.warehouse import CONFIG, holding, literal, mark_changed, quoted, reading

# A speaker's recordings go wherever they are listed, even where the speaker is not named.
DOOMED = """
    with named as (
        select rowid as id, recording_id from raw.recordings
        where ($language is null or language = $language)
            and ($corpus is null or corpus = $corpus)
            and ($speaker is null or speaker = $speaker)
    )
    select id from named
    union
    select rowid from raw.recordings semi join named using (recording_id)
    where $speaker is not null
"""
# This takes unlabelled leftovers too, such as the old clip of a changed file: nothing says whose
# they were.
LEFTOVERS = [
    *(
        f"raw.{table} where clip_id not in (select clip_id from raw.clips)"
        for table in ("embeddings", "predictions", "failures")
    ),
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

    def parameters(self) -> dict[str, str | None]:
        if not (self.language or self.corpus or self.speaker):
            raise IsophoneError("Say what to remove, with --language, --corpus or --speaker.")
        return {
            "language": self.language and resolve_labels([self.language])[self.language].key,
            "corpus": self.corpus,
            "speaker": self.speaker and composed(self.speaker),
        }


def describe_removal(db: Path, removal: Removal) -> str:
    with reading(db) as con:
        groups = con.execute(
            f"""
            select
                corpus, role, count(*), count(distinct speaker),
                list(distinct language order by language) filter (language is not null)
            from raw.recordings where rowid in ({DOOMED})
            group by all order by all
            """,
            removal.parameters(),
        ).fetchall()
    if not groups:
        raise IsophoneError(
            "Nothing in the warehouse matches, so nothing was removed. `isophone status` lists "
            "its corpora and languages, and the table `clips` its speakers."
        )
    return "\n".join(
        f"  {corpus}{' (placed)' if role == 'query' else ''}: {counted(n_rows, 'recording')}, "
        f"{counted(n_speakers, 'known speaker')}, in {listed(languages or ['no language'])}"
        for corpus, role, n_rows, n_speakers, languages in groups
    )


def remove(db: Path, removal: Removal, empty_marts: Callable[[Connection], None]) -> None:
    """Work on a copy, so that an interruption leaves the warehouse as it was.

    DuckDB only marks deleted rows, so what remains is then copied once more, to a new file.
    """
    Spool(db).close()
    db = db.resolve()
    with open_scratch(db) as scratch:
        draft, clean = scratch.folder / "draft.duckdb", scratch.folder / "clean.duckdb"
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
    con.execute(f"delete from raw.recordings where rowid in ({DOOMED})", removal.parameters())
    if not (removal.corpus or removal.speaker):
        key = removal.parameters()["language"]
        con.execute("delete from raw.language_overrides where language = ?", [key])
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
