"""One measure of the study as a labelled square matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats
from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.ingest.store.connection import reading
from isophone.warehouse.names import Names, names_in
from isophone.warehouse.publishing import Space, check_marts, choose_space
from isophone.warehouse.tables import rows_of, square_of

MEASURES = {
    "lda_cosine": "cosine distance between speech centroids in the LDA space",
    "raw_cosine": "cosine distance between plain mean speech vectors",
    "fid": "Fréchet distance between equal samples of speech vectors",
    "geographic_km": "great-circle distance in kilometres",
    "lexical_ldnd": "LDND between ASJP word lists",
}
ANALYSED = """
    from languages
    semi join (from language_samples where encoder = ? and is_analysed) using (language)
    order by language
"""


@dataclass(frozen=True, eq=False)
class DistanceMatrix:
    """Symmetric distances, NaN where unknown. `matrix["fin", "ekk"]` looks one up."""

    labels: list[str]  # the keys of `languages`, in the order of the rows
    names: list[str]
    values: Floats
    measure: str
    encoder: str
    space_size: int | None  # the languages that the space was fitted on
    space: str | None = None  # its name: two matrices of `lda_cosine` compare if they share it

    def __getitem__(self, pair: tuple[str, str]) -> float:
        if unknown := [label for label in pair if label not in self.labels]:
            raise KeyError(unknown[0])
        return float(self.values[self.labels.index(pair[0]), self.labels.index(pair[1])])

    def without_gaps(self) -> Self:
        """Leave out languages, the one with most unknown distances first, until none is unknown."""
        kept = list(range(len(self.labels)))
        while (gaps := np.isnan(self.values[np.ix_(kept, kept)]).sum(axis=1)).any():
            del kept[np.flatnonzero(gaps == gaps.max())[-1]]
        return replace(
            self,
            labels=[self.labels[row] for row in kept],
            names=[self.names[row] for row in kept],
            values=self.values[np.ix_(kept, kept)],
        )


def distance_matrix(
    db: Path, measure: str, encoder: str | None = None, languages: Sequence[str] = ()
) -> DistanceMatrix:
    with reading(db) as con:
        check_marts(con)
        return read_matrix(con, choose_space(con, encoder), measure, languages)


def study_names(con: Connection, space: Space) -> Names:
    return names_in(rows_of(con.sql(ANALYSED, params=[space.encoder])), space.unit)


def read_matrix(
    con: Connection, space: Space, measure: str, languages: Sequence[str] = ()
) -> DistanceMatrix:
    if measure not in MEASURES:
        others = con.execute("select distinct measure from measure_distances order by 1").fetchall()
        if (measure,) not in others:
            known = dict.fromkeys([*MEASURES, *(name for (name,) in others)])
            raise IsophoneError(
                f"This study has no measure {measure!r}. Choose from: {listed(list(known), 30)}."
            )
    names = dict(con.sql(ANALYSED, params=[space.encoder]).select("language, name").fetchall())
    if languages:
        names = {key: names[key] for key in sorted(study_names(con, space).many(languages))}
    if len(names) < 2:
        raise IsophoneError(
            f"There are no distances: it takes two languages with enough clips, and "
            f"{'--languages' if languages else space.encoder} has {len(names)}. "
            "`isophone status` says what was left out."
        )
    query, value = (
        f"select *, {measure} as distance from language_distances where encoder = ?",
        space.encoder,
    )
    if measure not in MEASURES:
        query, value = "from measure_distances where measure = ?", measure
    pairs = con.sql(query, params=[value]).select("language_a, language_b, distance")
    values = square_of(pairs.to_arrow_table(), "distance", list(names))
    np.fill_diagonal(values, 0)
    return DistanceMatrix(
        list(names),
        list(names.values()),
        values,
        measure,
        space.encoder,
        space.space_size,
        space.name,
    )
