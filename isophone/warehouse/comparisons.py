"""Comparing languages by each measure. A study's pairs and a placement both come here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.languages import profiles
from isophone.analytics.relationships.ancestry import Classification
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.languages.shipped import DATA
from isophone.warehouse.recording import PROSODY
from isophone.warehouse.tables import Row

RECORDING = ("snr_db", "bandwidth_hz", "clipped_percent")
UNUSUAL_SHARE = 0.1  # of the pairs, at either end
FEWEST_PAIRS_TO_JUDGE = 10
COLUMNS = "distance double, n_compared integer, percentile double, reading varchar, shared varchar"
ALIKE, UNLIKE, ORDINARY = "unusually alike", "unusually unlike", "ordinary"
RARE_SHARE = 0.15  # of a dataset's languages
MARKED_SCORE = 0.75
MOST_SHARED = {"inventory": 8, "features": 3}


@dataclass(frozen=True)
class Comparison:
    distances: Floats  # languages by languages, NaN where unknown
    counts: Floats | None = None  # of the phonemes or features compared
    shared: Callable[[int, int], str] | None = None  # what two languages have that few others do
    n_known: int | None = None  # if given, only the pairs of so many first languages set the scale

    @cached_property
    def _ordered(self) -> Floats:
        values = self.distances[np.triu_indices(self.n_known or len(self.distances), 1)].round(10)
        return np.sort(values[~np.isnan(values)])

    def columns(self, first: Codes, second: Codes) -> Row:
        """Those of `measure_distances`, for these pairs."""
        distances, n = self.distances[first, second].round(10), len(self._ordered)
        # Equal distances count as half nearer, so a value that most pairs have is never unusual.
        ranks = (
            self._ordered.searchsorted(distances) + self._ordered.searchsorted(distances, "right")
        ) / 2
        shares = np.where(
            np.isnan(distances) | (n < FEWEST_PAIRS_TO_JUDGE), np.nan, ranks / max(n, 1)
        )
        ends = [shares <= UNUSUAL_SHARE, shares >= 1 - UNUSUAL_SHARE, ~np.isnan(shares)]
        shared = np.full(len(first), None)
        for pair in np.flatnonzero(ends[0]):
            shared[pair] = (self.shared and self.shared(first[pair], second[pair])) or None
        return {
            "distance": distances,
            "n_compared": np.full(len(first), None)
            if self.counts is None
            else self.counts[first, second],
            "percentile": shares,
            "reading": np.array([ALIKE, UNLIKE, ORDINARY, None])[np.select(ends, [0, 1, 2], 3)],
            "shared": shared,
        }


def known_measures(con: Connection) -> pa.Table:
    """A row for each dataset or matrix. An ingested one replaces the built-in of its name."""
    return con.sql(
        "from raw.measures union all by name "
        "from read_parquet(?) anti join raw.measures using (measure) order by measure",
        params=[str(DATA / "measures.parquet")],
    ).to_arrow_table()


def classification_of(languages: Sequence[Row]) -> Classification:
    return Classification(
        [row["classification"] if row["is_genealogical"] else () for row in languages]
    )


def comparisons(
    languages: Sequence[Row],
    acoustics: Sequence[Row | None],
    measures: pa.Table,
    unit: str,
    n_known: int | None = None,
) -> Iterator[tuple[str, Comparison]]:
    """From each language's facts and its averages, and from `known_measures`."""

    def scores(columns: Sequence[str]) -> Floats:
        values = [[(row or {}).get(column) for column in columns] for row in acoustics]
        return profiles.standard_scores(np.array(values, float).reshape(-1, len(columns)), n_known)

    glottocodes = [row["glottocode"] for row in languages]
    tree = classification_of(languages).distances()
    yield "glottolog_tree", Comparison(np.where(_are_one(glottocodes), np.nan, tree))
    yield "prosody", _by_prosody(scores(list(PROSODY)))
    yield "recording", Comparison(profiles.score_distances(scores(RECORDING)))
    for number, name in enumerate(measures["measure"].to_pylist()):
        values = pa.Table.from_struct_array(measures["entries"][number].values)
        entries = _entries_of(languages, values, unit)
        kind = measures["kind"][number].as_py()
        found = (
            _by_matrix(values, entries) if kind == "matrix" else _by_values(values, entries, kind)
        )
        # Two villages that have only their language's entry are not known to be the same.
        found.distances[_are_one(entries)] = np.nan
        yield name, found


def _are_one(names: Sequence[str | None]) -> np.ndarray:
    codes = np.unique([name or "" for name in names], return_inverse=True)[1]
    return codes[:, None] == codes


def _by_prosody(scores: Floats) -> Comparison:
    def shared(a: int, b: int) -> str:
        return ", ".join(
            words[int(one > 0)]
            for words, one, other in zip(PROSODY.values(), scores[a], scores[b], strict=True)
            if one * other > 0 and min(abs(one), abs(other)) > MARKED_SCORE
        )

    return Comparison(profiles.score_distances(scores), shared=shared)


def _entries_of(languages: Sequence[Row], values: pa.Table, unit: str) -> list[str | None]:
    """Each language's label in a dataset. Where several stand for it, the fullest is taken."""
    sizes = values.group_by(["label", "language"]).aggregate([([], "count_all")])
    ordered = sizes.sort_by([("count_all", "ascending"), ("label", "descending")]).to_pylist()
    labels = {row["label"]: row["label"] for row in ordered}
    by_key = {row["language"]: row["label"] for row in ordered}

    def entry(row: Row) -> str | None:
        key, glottocode = row["language"], row["glottocode"]
        spoken = glottocode and resolve_label(glottocode).key
        own = [labels.get(key), labels.get(glottocode), unit == "language" and by_key.get(key)]
        return next(filter(None, [*own, spoken and by_key.get(spoken.split("-")[0])]), None)

    return list(map(entry, languages))


def _positions(column: pa.ChunkedArray, entries: Sequence[str | None]) -> tuple[Codes, Codes]:
    """A number for each cell and for each entry, the same for the same label.

    Cells of other labels have the number after the last, and unknown entries the one after that.
    """
    labels = pa.array(sorted(set(filter(None, entries))), pa.string())
    cells, own = (pc.index_in(side, labels) for side in (column, pa.array(entries, pa.string())))
    return cells.fill_null(len(labels)).to_numpy(), own.fill_null(len(labels) + 1).to_numpy()


def _by_matrix(values: pa.Table, entries: Sequence[str | None]) -> Comparison:
    (a, own), (b, _) = (_positions(values[side], entries) for side in ("label", "feature"))
    square = np.full((len(entries) + 2,) * 2, np.nan)
    square[a, b] = square[b, a] = values["number"].to_numpy()
    return Comparison(square[np.ix_(own, own)])


def _by_values(values: pa.Table, entries: Sequence[str | None], kind: str) -> Comparison:
    rows, own = _positions(values["label"], entries)
    (features, names), (codes, texts) = map(_encoded, (values["feature"], values["value"]))
    numbers = values["number"].to_numpy()

    def laid_out(cells: Floats) -> Floats:
        table = np.full((len(entries) + 2, len(names)), np.nan)
        table[rows, features] = cells
        return table[own]

    table = laid_out(np.where(np.isnan(numbers), codes, numbers))
    world_shares = laid_out(values["world_share"].to_numpy())

    def shared(a: int, b: int) -> str:
        rare = np.flatnonzero((table[a] == table[b]) & (world_shares[a] < RARE_SHARE))
        rarest = rare[world_shares[a, rare].argsort(kind="stable")][: MOST_SHARED[kind]]
        if kind == "inventory":
            return " ".join(f"/{names[feature]}/" for feature in rarest)
        return "; ".join(f"{names[n]}: {texts[int(table[a, n])]}" for n in rarest)

    if kind == "inventory":
        return Comparison(*profiles.inventory_distances(~np.isnan(table)), shared)
    # An amount's range is the whole dataset's, so that no other language of a study affects it.
    lowest, highest = np.full((2, len(names)), np.nan)
    np.fmin.at(lowest, features, numbers)
    np.fmax.at(highest, features, numbers)
    return Comparison(*profiles.feature_distances(table, highest - lowest), shared)


def _encoded(column: pa.ChunkedArray) -> tuple[Codes, list[str]]:
    encoded = column.fill_null("").combine_chunks().dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
