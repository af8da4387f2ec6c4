"""What became of every row of one ingest."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted
from isophone.base.sql import scalar
from isophone.ingest.problems import kind_of
from isophone.ingest.store.rules import Merged
from isophone.ingest.store.vectors import Embedded

# Audio that is listed under two languages is the one rejection that has no stored problem.
OUTCOMES = """
    create temp table outcomes as
    with
    stored_problems as (
        select problem from raw.recordings where problem is not null
        union select problem from raw.measurements where problem is not null
    ),
    failed as (
        select recording_id, any_value(reason) as reason
        from (
            select unnest(recording_ids) as recording_id, reason
            from raw.clips inner join raw.failures using (clip_id)
            where role = $role and encoder = $encoder
        )
        group by all
    )
    select
        inputs.path, inputs.language, inputs.recording_id, outcome,
        coalesce(inputs.reason, failed.reason) as reason,
        outcome = 'rejected' and inputs.reason not in (from stored_problems) as has_two_languages
    from raw.input_rows as inputs
    left join failed using (recording_id)
    semi join (from incoming where is_sampled) as listed
        on listed.path = inputs.path
        and listed.recording_id is not distinct from inputs.recording_id
        and listed.label is not distinct from inputs.label
    where role = $role and (origin = $origin or inputs.recording_id is not null)
"""
CLIPS = """
    select count(distinct clip_id), count(distinct clip_id) filter (preparation = 'joined')
    from (
        select clip_id, preparation, unnest(recording_ids) as recording_id
        from raw.clips
        semi join (select clip_id from raw.embeddings where encoder = $encoder) using (clip_id)
        where role = $role
    )
    semi join (from incoming where is_sampled) using (recording_id)
"""


@dataclass(frozen=True)
class IngestSummary:
    corpus: str
    encoder: str
    languages: list[str]
    n_rows: int
    n_unsampled: int
    n_duplicates: int
    rejected: dict[str, int]  # by kind of reason
    n_clips: int
    n_new_clips: int
    n_joined_clips: int
    n_unlisted: int  # ingested from this corpus earlier, and kept
    n_inherited: int  # rows that keep a label which this ingest did not give
    n_unpruned: int  # kept in spite of --prune
    is_precomputed: bool  # the vectors came ready-made

    def __str__(self) -> str:
        how = "new vectors loaded for" if self.is_precomputed else "newly embedded with"
        lines = [
            f"{self.corpus}: {counted(self.n_rows, 'row')} read, "
            f"{counted(self.n_clips, 'clip')} in {counted(len(self.languages), 'language')}; "
            f"{self.n_new_clips:,} {how} {self.encoder}."
        ]
        n_rejected = sum(self.rejected.values())
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.rejected.items())
        notes = {
            "left out by --max-clips-per-language": self.n_unsampled,
            "made by joining single words": self.n_joined_clips,
            "duplicate, counted once": self.n_duplicates,
            f"rejected ({kinds}); `rejected_clips` lists them after a build": n_rejected,
            "ingested earlier and not listed now: kept, unless you add --prune": self.n_unlisted,
            "of this corpus came from another list or folder: kept, unless you prune that one": (
                self.n_unpruned
            ),
            "kept an earlier speaker or other label that is not given now": self.n_inherited,
        }
        return "\n".join(lines + [f"  {count:,} {note}" for note, count in notes.items() if count])


def summarise(con: Connection, merged: Merged, embedded: Embedded, n_rows: int) -> IngestSummary:
    """Account for the table `incoming`, and fail if none of it could be used."""
    scope = {"role": merged.source.role, "encoder": embedded.encoder}
    con.execute(OUTCOMES, {**scope, "origin": merged.source.origin})
    ((n_clips, n_joined),) = con.execute(CLIPS, scope).fetchall()
    ((languages, n_duplicates),) = con.execute(
        "select list(distinct language order by language), count(*) filter (outcome = 'duplicate') "
        "from outcomes where reason is null"
    ).fetchall()
    if not n_clips and not n_duplicates:
        raise IsophoneError(_nothing_embedded(con))
    rejected = con.execute(
        f"""
        select
            case
                when has_two_languages then 'with two languages'
                else coalesce(nullif({kind_of("reason")}, ''), 'bad row')
            end,
            count(*)
        from outcomes where reason is not null group by 1 order by 2 desc, 1
        """
    ).fetchall()
    return IngestSummary(
        corpus=merged.source.corpus,
        encoder=embedded.encoder,
        languages=languages or [],
        n_rows=n_rows,
        n_unsampled=n_rows - scalar(con, "select count(*) from incoming where is_sampled"),
        n_duplicates=n_duplicates,
        rejected=dict(rejected),
        n_clips=n_clips,
        n_new_clips=embedded.n_new_clips,
        n_joined_clips=n_joined,
        n_unlisted=merged.n_unlisted,
        n_inherited=merged.n_inherited,
        n_unpruned=merged.n_unpruned,
        is_precomputed=merged.source.layout in ("atlas", "embeddings"),
    )


def _nothing_embedded(con: Connection) -> str:
    examples = con.execute(
        "select path, reason from outcomes where reason is not null order by path limit 3"
    ).fetchall()
    lines = "".join(f"\n  {path}: {reason}" for path, reason in examples)
    return f"Nothing could be embedded. For example:{lines}\nMend these and run this again."
