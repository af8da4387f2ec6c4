"""The distances of placed sets, by the SQL of a build with each set as one more language."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import duckdb
import numpy as np
import pyarrow as pa

from isophone.analytics.arrays import Codes, Floats
from isophone.analytics.distances.resampling import Samples, chances_of_nearest
from isophone.analytics.spaces.noise import UNKNOWN
from isophone.warehouse.clips import Clips, lists
from isophone.warehouse.project import macros
from isophone.warehouse.samples import samples_of
from isophone.warehouse.selection import Selection
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces import COLUMNS, CalibratedSpace, has_enough_clips, own_centre
from isophone.warehouse.tables import Row, from_rows, rows_of

# Placements always follow the default recipe, so a build's settings never change them.
SETTINGS = Settings()
N_DRAWS = 500


class Measurement:
    """Samples are numbered: the references, the sets, and then each reference again as it is
    without the audio that it shares with a set."""

    def __init__(
        self,
        space: CalibratedSpace,
        references: Clips,
        sets: Clips,
        shared: Mapping[str, Collection[str]] = {},
    ) -> None:
        self.space, self.known = space, Selection.of(references, space, SETTINGS)
        self.placed = {
            one.names[0]: Selection.of(one, space, SETTINGS) for one in sets.by_language()
        }
        self.points = list(self.known.used.by_language())
        self.clips = list(references.by_language())
        self.numbers = {name: n for n, name in enumerate(self.placed, len(self.points))}
        self.points += [one.used for one in self.placed.values()]
        self.clips += sets.by_language()
        self.references = {
            name: self._references_without(set(shared.get(name, ()))) for name in self.placed
        }
        self._con = duckdb.connect()
        self._estimate()

    def _references_without(self, ids: set[str]) -> dict[str, int]:
        known = self.known.points
        numbers = {name: number for number, name in enumerate(known.names)}
        for name in sorted(
            {one for one, clip in zip(known.languages, known.ids, strict=True) if clip in ids}
        ):
            rest = self.clips[numbers.pop(name)].without(ids)
            if has_enough_clips(rest).any():
                numbers[name] = len(self.points)
                self.points.append(Selection.of(rest, self.space, SETTINGS).used)
                self.clips.append(rest)
        return dict(sorted(numbers.items()))

    def _estimate(self) -> None:
        con, sql, parts = self._con, macros(), self.points
        ids, speakers, seconds, is_joined, points = (
            np.concatenate([getattr(one, field) for one in parts])
            for field in ("ids", "speakers", "seconds", "is_joined", "vectors")
        )
        if self.space.centre != "atlas":
            points -= own_centre(self.known.used, SETTINGS).astype(np.float32)
        numbers = np.arange(len(parts)).repeat(list(map(len, parts)))
        voices = Clips(ids, ids, speakers, points, seconds, is_joined).speaker_codes
        clips = {
            "encoder": np.zeros(len(ids), np.int8),
            "clip_id": pa.array(ids, pa.string()),
            "language": numbers,
            "speaker": pa.array(voices, mask=voices == UNKNOWN),
            "duration_s": pa.array(seconds, from_pandas=True),
            "preparation": np.where(is_joined, "joined", "whole"),
            "coordinates": lists(points),
        }
        con.register("clips", pa.table(clips))
        con.register(
            "spaces", from_rows(f"encoder tinyint, {COLUMNS}", [self.space.row() | {"encoder": 0}])
        )
        is_reference = f"language < {len(self.known.points.names)}"
        for table, query in {
            "speakers": sql.speaker_means("clips"),
            "means": sql.sample_means("speakers", "spaces", is_reference),
            "products": sql.sample_products("speakers", "means", "spaces"),
            "samples": sql.sample_lengths("means", "products", "spaces", is_reference),
        }.items():
            con.execute(f"create table {table} as {query}")
        pairs = con.sql(sql.pair_distances("products", "samples")).fetchnumpy()
        self.distances, self.low, self.high, self._variances = np.full(
            (4, *[len(parts)] * 2), np.nan
        )
        cells = pairs["language_a"], pairs["language_b"]
        self.distances[cells], self._variances[cells] = pairs["distance"], pairs["variance_b"]
        self.low[cells], self.high[cells] = pairs["distance_low"], pairs["distance_high"]
        found = con.sql(
            "select has_direction, languages_differ from samples order by language"
        ).fetchall()
        self.has_direction, self.references_differ = (
            np.array([row[0] for row in found]),
            found[0][1],
        )

    def ranking(self, name: str) -> list[Row]:
        """The references that have a distance to a set, nearest first."""
        own, known = self.numbers[name], self.references[name]
        names = [one for one, number in known.items() if not np.isnan(self.distances[own, number])]
        if not names:
            return []
        others = np.array([known[one] for one in names])
        columns = {
            "number": others,
            "distance": self.distances[own, others],
            "distance_low": self.low[own, others],
            "distance_high": self.high[own, others],
            "p_nearest": chances_of_nearest(
                self.distances[own, others],
                self.samples(np.array([own])),
                self._directions[others],
                np.sqrt(self._variances[own, others]),
                N_DRAWS,
                SETTINGS.seed,
            ),
        }
        values = zip(*(column.tolist() for column in columns.values()), strict=True)
        rows = [
            {"neighbor": one, **dict(zip(columns, row, strict=True))}
            for one, row in zip(names, values, strict=True)
        ]
        return sorted(rows, key=lambda row: (row["distance"], -row["p_nearest"], row["neighbor"]))

    def samples(self, numbers: Codes) -> Samples:
        every = self._samples
        arrays = {k: v[numbers] for k, v in vars(every).items() if k != "speakers"}
        return Samples([every.speakers[number] for number in numbers], **arrays)

    @cached_property
    def _samples(self) -> Samples:
        found = samples_of(self._con.table("speakers"), self._con.table("samples"))
        return replace(found, square=np.where(self.has_direction, found.square, np.nan))

    @cached_property
    def _directions(self) -> Floats:
        return self._samples.directions

    def acoustics(self, of_clips: pa.Table) -> dict[int, Row]:
        """As in `language_acoustics`, for each sample that has been measured."""
        self._con.register("acoustics", of_clips)
        measured = "(select *, speaker as person from clips inner join acoustics using (clip_id))"
        return {
            row["language"]: row
            for row in rows_of(self._con.sql(macros().mean_acoustics(measured)))
        }
