"""The encoder of every command that is given none. Vectors of two encoders are never compared, so
a warehouse keeps to the one that it has."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from isophone.base.progress import notify
from isophone.ingest.encoders import CATALOGUE, DEFAULT_ENCODER
from isophone.ingest.store.connection import reading

# The encoder with most languages of the user's own comes first, and then the one used first.
IN_USE = """
    select encoder
    from raw.clips
    inner join raw.corpora using (role, corpus)
    inner join (select distinct encoder, clip_id from raw.embeddings) using (clip_id)
    inner join raw.encoders using (encoder)
    group by encoder, position
    order by
        count(distinct language) filter (role = 'reference' and layout != 'atlas') desc, position
"""


def encoders_in_use(con: Connection) -> list[str]:
    return [name for (name,) in con.execute(IN_USE).fetchall()]


def default_encoder(db: Path) -> str:
    """Only a catalogued name is chosen: a file that someone sent must not pick a download."""
    if not db.exists():
        return DEFAULT_ENCODER
    with reading(db) as con:
        in_use = encoders_in_use(con)
    catalogued = {entry.name for entry in CATALOGUE}
    chosen = next((name for name in in_use if name in catalogued), DEFAULT_ENCODER)
    if in_use and chosen != in_use[0]:
        notify(f"Using {chosen}. For {in_use[0]}, give its folder or hub name as --encoder.")
    return chosen
