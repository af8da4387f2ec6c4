"""The whole of `isophone place`: ingest recordings as queries, then rank them."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from isophone.base.progress import notify
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.store.connection import reading
from isophone.warehouse.placement.confusions import confusions_table
from isophone.warehouse.placement.placing import MAP_COLUMNS, RANKING_COLUMNS, SET_COLUMNS, placers
from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.tables import from_rows, where


@dataclass(frozen=True)
class PlaceResult:
    """Each table has the columns of the mart of its name."""

    placed_sets: pa.Table
    placements: pa.Table
    language_confusions: pa.Table
    placement_maps: pa.Table  # empty unless maps were asked for


def place(db: Path, recordings: Path, options: IngestOptions, with_maps: bool) -> PlaceResult:
    summary = ingest_audio(db, recordings, options, role="query")
    notify(str(summary))
    with reading(db) as con:
        models = TemporaryModels(con)
        sets = where(models.ref("int_sets_to_place"), encoder=summary.encoder)
        just_ingested = pa.table({"language": pa.array(summary.languages, pa.string())})
        sets = sets.join(con.from_arrow(just_ingested), "language", "semi").order("language")
        encoders, labels = models.ref("int_encoders"), models.ref("stg_encoder_labels")
        vectors, neighbors = map(models.ref, ("int_placement_vectors", "int_placement_neighbors"))
        ready = list(placers(sets, encoders, vectors, labels, neighbors))
        confusions = confusions_table(
            sets,
            encoders,
            models.ref("int_placement_probabilities"),
            labels,
            models.ref("int_placement_languages"),
            study=models.ref("int_study_probabilities").limit(0),
            settings=models.ref("int_settings"),
        )
    results = [result for placer in ready for result in placer.place(with_maps)]
    return PlaceResult(
        placed_sets=from_rows(SET_COLUMNS, [result.about for result in results]),
        placements=from_rows(
            f"language varchar, {RANKING_COLUMNS}, space_size integer, encoder varchar",
            [result.about | row for result in results for row in result.ranking],
        ),
        language_confusions=confusions,
        placement_maps=from_rows(
            f"encoder varchar, language varchar, {MAP_COLUMNS}",
            [result.about | row for result in results for row in result.map],
        ),
    )
