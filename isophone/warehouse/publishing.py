"""The checks that the report and the exports make before results leave the warehouse."""

from dataclasses import dataclass, fields

from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.base.sql import scalar
from isophone.ingest.store.freshness import (
    Freshness,
    build_command,
    built_by,
    freshness,
    freshness_message,
    last_settings,
)
from isophone.warehouse.tables import rows_of

# A value must match all of its own rows: dialect 1 may happen to have a speaker 1 among others.
NAMED_AFTER_SPEAKERS = r"""
    select 1 from clips
    where role = 'reference' and speaker is not null
    group by language
    having bool_and(contains(
        regexp_replace('-' || language || '-', '[^\pL\pN]+', '-', 'g'),
        regexp_replace('-' || speaker || '-', '[^\pL\pN]+', '-', 'g')
    ))
"""
NAMED_AFTER_FILES = """
    select 1 from (select path, attributes[$1] as value from raw.recordings)
    where value != ''
    group by value
    having bool_and(parse_filename(path, true) in (value, parse_filename(value, true)))
"""


@dataclass(frozen=True)
class Space:
    """A row of `spaces`: what one encoder's `lda_cosine` is relative to."""

    encoder: str
    recipe: str
    unit: str
    n_languages: int
    space_size: int | None
    uses_atlas: bool | None
    name: str | None
    centre: str | None
    languages_differ: bool | None


def check_marts(con: Connection, *, allow_mixed: bool = False) -> Freshness:
    """Refuse marts that are absent, half built or of an old shape. Give notice of stale ones."""
    state = freshness(con)
    is_unreadable = state is Freshness.ABSENT or (state is Freshness.OUTDATED and not built_by(con))
    if is_unreadable or (state is Freshness.MIXED and not allow_mixed):
        raise IsophoneError(freshness_message(con))
    if state is not Freshness.FRESH:
        notify(freshness_message(con))
    return state


def choose_space(con: Connection, encoder: str | None = None) -> Space:
    """The named encoder's space, or the default one."""
    rows = rows_of(con.sql("from spaces order by is_default desc, encoder"))
    if not rows:
        raise IsophoneError("The marts hold no clips. Add some with `isophone ingest audio`.")
    for row in rows:
        if encoder in (None, row["encoder"]):
            # Marts of an earlier version have fewer columns.
            return Space(*(row.get(field.name) for field in fields(Space)))  # type: ignore[arg-type]
    known = listed([row["encoder"] for row in rows])
    raise IsophoneError(f"The marts have no encoder {encoder!r}. Choose from: {known}.")


def refuse_private_names(con: Connection) -> None:
    """With some units, the "languages" of every result are speaker ids or paths."""
    unit = scalar(con, "select unit from spaces")
    if unit in (None, "language"):
        return
    by_speaker = "speaker" in unit.split(",") or scalar(con, NAMED_AFTER_SPEAKERS)
    if by_speaker or any(scalar(con, NAMED_AFTER_FILES, [one]) for one in unit.split(",")):
        # The chosen languages and the groups may name units, so they go with the unit.
        others = {
            k: v for k, v in last_settings(con).items() if k not in ("unit", "languages", "groups")
        }
        raise IsophoneError(
            f"The marts were built with --unit {unit}, so every result is labelled with "
            f"{'speaker ids' if by_speaker else 'file names'}. Add --include-private to write "
            f"them, or compare whole languages with `{build_command(con, others)}`."
        )
