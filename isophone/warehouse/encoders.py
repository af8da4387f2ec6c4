"""The encoders in use, each with its atlas and vector, and the sources to credit with them."""

import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection as Connection

from isophone.base.errors import IsophoneError
from isophone.ingest.atlases.built_in import atlas_encoders, atlas_file
from isophone.ingest.atlases.file import citation_of, licence_of, read_header
from isophone.ingest.languages.shipped import DATA
from isophone.ingest.store.default_encoder import encoders_in_use
from isophone.warehouse.atlas import BOTH
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, rows_of

ENCODERS = """
    select
        encoder, fingerprint, checkpoint, vector_names, licence, citation,
        -- Clips from an atlas may have come with their first vector alone.
        count(*) filter (vector_name = vector_names[2])
        = count(*) filter (vector_name = vector_names[1]) as has_both
    from raw.embeddings
    inner join raw.encoders using (encoder)
    semi join raw.clips using (clip_id)
    group by all
"""
OTHER_SOURCES = """
    select distinct 'corpus' as kind, corpus as name, layout as version, licence, citation
    from raw.corpora
    union all
    select 'reference', name, version, licence, citation from raw.releases
    union all
    select 'measure', measure, digest, licence, citation from raw.measures
    union all
    select 'measure', measure, digest, licence, citation
    from read_parquet(?) anti join raw.measures using (measure)
"""


def encoder_rows(con: Connection, settings: Settings) -> list[Row]:
    """With the default one first."""
    rows = {row["encoder"]: row for row in rows_of(con.sql(ENCODERS))}
    names = sorted(encoders_in_use(con), key=lambda name: name != settings.encoder)
    atlases = {info.fingerprint: name for name, info in atlas_encoders().items()}
    for name in names:
        row, stored = rows[name], rows[name]["vector_names"]
        atlas = atlases.get(row["fingerprint"])
        columns = pq.read_schema(atlas_file(atlas)).names if atlas else []
        default = BOTH if row["has_both"] and stored[1] in columns else stored[0]
        vector = stored[0] if settings.recipe == "paper" else default
        if settings.vector in stored or (settings.vector == BOTH and len(stored) > 1):
            vector = settings.vector
        row |= {"atlas": atlas, "default_vector": default, "vector_name": vector}
    return [rows[name] | {"is_default": name == names[0]} for name in names]


def encoder_row(con: Connection, name: str | None) -> Row:
    """Under the default recipe. With no name, it is the default encoder's."""
    rows = encoder_rows(con, Settings(encoder=name))
    if not rows or name not in (None, rows[0]["encoder"]):
        raise IsophoneError(
            f"No audio has been embedded with {name or 'any encoder'}. "
            "`isophone status` says what the warehouse holds."
        )
    return rows[0]


def credited_sources(con: Connection, encoders: list[Row]) -> list[Row]:
    rows = rows_of(con.sql(OTHER_SOURCES, params=[str(DATA / "measures.parquet")]))
    for row in encoders:
        weights = " ".join(filter(None, (row["checkpoint"], row["fingerprint"])))
        rows.append(row | {"kind": "encoder", "name": row["encoder"], "version": weights})
        # An atlas gives its encoder a space and references, even when it is not ingested.
        if row["atlas"]:
            credits = read_header(atlas_file(row["atlas"]))[1]
            about = {"kind": "atlas", "name": f"{row['encoder']} atlas", "version": "built in"}
            rows.append(about | {"licence": licence_of(credits), "citation": citation_of(credits)})
    return rows
