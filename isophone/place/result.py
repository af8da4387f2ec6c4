"""The whole of `isophone place`: ingest recordings as queries, then rank them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from isophone.base.progress import notify
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.store.connection import reading
from isophone.ingest.store.default_encoder import default_encoder
from isophone.place.confusions import COLUMNS as CONFUSION_COLUMNS
from isophone.place.confusions import Confusions
from isophone.place.donors import donor_languages
from isophone.place.inputs import read_inputs
from isophone.place.placing import PARTS, SET_COLUMNS, Placer
from isophone.warehouse.encoders import encoder_row
from isophone.warehouse.project import raw_spans
from isophone.warehouse.tables import Row, from_rows

SPANS = """
    select distinct * exclude (role, language) from {spans}
    where role = 'query' and language in (select unnest(?))
    order by path, start_s
"""


@dataclass(frozen=True)
class PlaceResult:
    """Each table has the columns of the mart of its name."""

    placed_sets: pa.Table
    placements: pa.Table
    language_confusions: pa.Table
    placement_maps: pa.Table  # empty unless maps were asked for
    clip_neighbors: pa.Table
    clip_spans: pa.Table
    set_distances: pa.Table  # from these sets to each other, and to those placed before
    explanations: pa.Table  # the rows of `explain_pair`, for each set and its ten nearest

    def of_set(self, table: str, about: Row) -> list[Row]:
        return getattr(self, table).filter(pc.field("language") == about["language"]).to_pylist()


def place(
    db: Path,
    recordings: Path,
    options: IngestOptions,
    with_maps: bool,
    donors: Sequence[str] = (),
) -> PlaceResult:
    options = replace(options, encoder=options.encoder or default_encoder(db))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(atlas_named, options.encoder)  # it is kept, and unpacks beside the ingest
        summary = ingest_audio(db, recordings, options, role="query")
    notify(str(summary))
    if summary.corpus in summary.languages and summary.corpus != recordings.name:
        notify("A file or folder may bear a speaker's name, so name the set with --language.")
    with reading(db) as con:
        encoder = encoder_row(con, summary.encoder)
        inputs, confusions = read_inputs(con, encoder), Confusions(con, encoder)
        names = [name for name in inputs.sets.names if name in summary.languages]
        spans = con.sql(SPANS.format(spans=raw_spans()), params=[names]).to_arrow_table()
        known = donor_languages(con, donors, inputs.facts) if donors else inputs.facts
    placer = Placer(inputs)
    results = [placer.place(name, with_maps) for name in names]

    def table(part: str, before: str, after: str = "", **more: str) -> pa.Table:
        rows = (
            result.about | row | more
            for result in results
            for row in getattr(result, part)
            if part != "ranking" or row["neighbor"] in known
        )
        return from_rows(f"{before}, {PARTS[part]}{after}", rows)

    return PlaceResult(
        placed_sets=from_rows(SET_COLUMNS, [result.about for result in results]),
        placements=table("ranking", "language varchar", ", space_size integer, encoder varchar"),
        language_confusions=from_rows(CONFUSION_COLUMNS, confusions.of_sets(names)),
        placement_maps=table("points", "encoder varchar, language varchar"),
        clip_neighbors=table(
            "clips", "encoder varchar, role varchar, language varchar", role="query"
        ),
        clip_spans=spans,
        explanations=table("explanations", "language varchar"),
        set_distances=table("pairs", "encoder varchar"),
    )
