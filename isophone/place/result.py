"""The whole of `isophone place`: ingest recordings as queries, then rank them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from isophone.base.progress import notify
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.store.connection import reading
from isophone.warehouse.placement import placing
from isophone.warehouse.placement.confusions import confusions_table
from isophone.warehouse.placement.donors import donor_languages
from isophone.warehouse.placement.sets import set_distances
from isophone.warehouse.project import TemporaryModels
from isophone.warehouse.tables import from_rows, rows_of, where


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


def place(
    db: Path,
    recordings: Path,
    options: IngestOptions,
    with_maps: bool,
    donors: Sequence[str] = (),
) -> PlaceResult:
    summary = ingest_audio(db, recordings, options, role="query")
    notify(str(summary))
    if summary.corpus in summary.languages and summary.corpus != recordings.name:
        notify("A file or folder may bear a speaker's name, so name the set with --language.")
    with reading(db) as con:
        models = TemporaryModels(con)
        just_ingested = con.from_arrow(pa.table([pa.array(summary.languages, "str")], ["language"]))
        placer = placing.current_placer(models, summary.encoder)
        confusions = confusions_table(
            where(models.ref("int_sets_to_place"), encoder=summary.encoder)
            .join(just_ingested, "language", "semi")
            .order("language"),
            models.ref("int_encoders"),
            models.ref("int_placement_probabilities"),
            models.ref("stg_encoder_labels"),
            models.ref("int_placement_languages"),
            study=models.ref("int_study_probabilities").limit(0),
            settings=models.ref("int_settings"),
        )
        spans = where(models.ref("int_clip_spans"), role="query")
        spans = spans.join(just_ingested, "language", "semi")
        spans = spans.select("* exclude (role, language)").distinct()
        span_table = spans.order("path, start_s").to_arrow_table()
        known = donor_languages(donors, rows_of(models.ref("int_placement_languages")))
    sets = placer.sets if placer else []
    results = [
        placer.place(one, with_maps) for one in sets if placer and one.language in summary.languages
    ]
    own = {"encoder": summary.encoder}
    return PlaceResult(
        placed_sets=from_rows(placing.SET_COLUMNS, [result.about for result in results]),
        placements=from_rows(
            f"language varchar, {placing.RANKING_COLUMNS}, space_size integer, encoder varchar",
            [
                result.about | row
                for result in results
                for row in result.ranking
                if not donors or row["neighbor"] in known
            ],
        ),
        language_confusions=confusions,
        placement_maps=from_rows(
            f"encoder varchar, language varchar, {placing.MAP_COLUMNS}",
            [result.about | row for result in results for row in result.map],
        ),
        clip_neighbors=from_rows(
            f"encoder varchar, role varchar, language varchar, {placing.CLIP_COLUMNS}",
            [result.about | row | {"role": "query"} for result in results for row in result.clips],
        ),
        clip_spans=span_table,
        explanations=from_rows(
            f"language varchar, {placing.EXPLANATION_COLUMNS}",
            [result.about | row for result in results for row in result.explanations],
        ),
        set_distances=from_rows(
            f"encoder varchar, {placing.PAIR_COLUMNS}",
            [own | row for row in set_distances(sets) if row["language_a"] in summary.languages],
        ),
    )
