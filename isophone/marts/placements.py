"""The results of `isophone place`, for every set in the warehouse."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from isophone.clips import clips_by_encoder
from isophone.marts.tables import Row, from_rows, rows_of, settings_of
from isophone.place import confusions
from isophone.place.placing import MAP_COLUMNS, RANKING_COLUMNS, SET_COLUMNS, Placer
from isophone.place.references import placed_languages


def placed_sets_table(con: Connection, encoders: Relation) -> pa.Table:
    def rows() -> Iterator[Row]:
        for encoder in (row["encoder"] for row in rows_of(encoders)):
            if languages := placed_languages(con, encoder):
                for result in Placer(con, encoder, languages).place(with_maps=True):
                    yield {**result.about, "ranking": result.ranking, "points": result.map}

    return from_rows(
        f"{SET_COLUMNS}, ranking struct({RANKING_COLUMNS})[], points struct({MAP_COLUMNS})[]",
        rows(),
    )


def confusions_table(
    con: Connection, encoders: Relation, probabilities: Relation, settings: Relation
) -> pa.Table:
    study = dict(clips_by_encoder(probabilities))

    def rows() -> Iterator[Row]:
        for encoder in sorted(row["encoder"] for row in rows_of(encoders)):
            placed = placed_languages(con, encoder)
            if encoder not in study and not placed:
                continue
            rates = confusions.Confusions(con, encoder)
            if encoder in study:
                yield from rates.rows("reference", study[encoder], settings_of(settings).unit)
            for key in placed:
                yield from rates.rows("query", confusions.probabilities(con, encoder, "query", key))

    return from_rows(confusions.COLUMNS, rows())
