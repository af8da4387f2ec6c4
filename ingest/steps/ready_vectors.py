"""Storing vectors that come with their labels and no audio."""

import pyarrow as pa

from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.languages.notices import label_table, resolve_and_report
from isophone.ingest.steps.summary import IngestSummary, summarise
from isophone.ingest.store.atlases import store_stated_clips
from isophone.ingest.store.rules import merge
from isophone.ingest.store.sources import Source
from isophone.ingest.store.vectors import Embedded, register_encoder, store_precomputed
from isophone.ingest.store.workspace import Workspace, WorkTable

INCOMING = """
    select
        line as row, path, container, null::double as start_s, null::double as end_s,
        null::integer as channel, label, language, speaker, gender, attributes, source_id,
        recording_id, stated_duration_s, problem, true as is_sampled
    from vector_rows left join labels using (label)
"""


def store_ready_vectors(
    work: Workspace,
    vectors: WorkTable,
    columns: dict[str, str],
    source: Source,
    info: EncoderInfo,
    stated_clips: pa.Table | None = None,
) -> IngestSummary:
    """Store labels and vectors in one transaction. `columns` has each vector's, by its name."""
    with work.in_memory(vector_rows=vectors) as con:
        found = con.execute("select distinct label from vector_rows where label is not null")
        languages = resolve_and_report(label for (label,) in found.fetchall())
        con.register("labels", label_table(languages))
        incoming = work.save(con, INCOMING)
    with work.writing(incoming=incoming, vector_rows=vectors) as con:
        encoder = register_encoder(con, info)
        if stated_clips:
            store_stated_clips(con, stated_clips)
        merged = merge(con, source, languages.values())
        embedded = Embedded(encoder, store_precomputed(con, encoder, columns))
    with work.reading(incoming=incoming) as con:
        return summarise(con, merged, embedded, incoming.n_rows)
