"""Clips on the first principal components and discriminants, and how these differ by gender."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Floats, encode, group_means, row_chunks
from isophone.analytics.spaces.components import principal_axes
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.spaces.studies import fitted_studies
from isophone.warehouse.study.clips import Clips, Texts
from isophone.warehouse.tables import Row, from_columns, from_rows, where

N_COMPONENTS = 5
PREFIXES = {"pca": "pc", "lda": "ld"}
COLUMNS = [f"{prefix}{n + 1}" for prefix in PREFIXES.values() for n in range(N_COMPONENTS)]
GENDERS = ("female", "male")


@dataclass(frozen=True)
class Component:
    method: str
    number: int
    variance_share: float
    scores: Floats  # of each clip


def clip_coordinates_table(vectors: Relation, *study_inputs: Relation) -> pa.Table:
    def parts() -> Iterator[Row]:
        for study, space in fitted_studies(vectors, *study_inputs):
            clips = study.clips
            yield {
                "encoder": [study.encoder] * len(clips),
                "clip_id": clips.ids,
                "language": clips.languages,
                "gender": _genders(where(vectors, encoder=study.encoder)),
                **dict.fromkeys(COLUMNS, np.full(len(clips), np.nan)),
                **{f"{PREFIXES[c.method]}{c.number}": c.scores for c in _components(clips, space)},
            }

    numbers = ", ".join(f"{name} double" for name in COLUMNS)
    return from_columns(
        f"encoder varchar, clip_id varchar, language varchar, gender varchar, {numbers}", parts()
    )


def components_table(vectors: Relation, *study_inputs: Relation) -> pa.Table:
    def rows() -> Iterator[Row]:
        for study, space in fitted_studies(vectors, *study_inputs):
            genders = _genders(where(vectors, encoder=study.encoder))
            for component in _components(study.clips, space):
                yield {
                    "encoder": study.encoder,
                    "method": component.method,
                    "component": component.number,
                    "variance_share": component.variance_share,
                    **_gender_tests(component.scores, genders, study.clips.speakers),
                }

    return from_rows(
        "encoder varchar, method varchar, component integer, variance_share double, "
        "speaker_p double, speaker_ks double, ks_statistic double, clip_p double, "
        "n_female integer, n_male integer",
        rows(),
    )


def _genders(vectors: Relation) -> Texts:
    """In the order of `Clips`."""
    rows = vectors.filter("part = 0").order("language, clip_id").select("gender").fetchall()
    return np.array([gender if gender in GENDERS else None for (gender,) in rows], object)


def _components(clips: Clips, space: Space) -> Iterator[Component]:
    mean = group_means(clips.vectors, np.zeros(len(clips), int))[0]
    shares = space.between_shares[:N_COMPONENTS]
    for method, centre, axes, variance_shares in (
        ("pca", mean, *principal_axes(clips.vectors, N_COMPONENTS)),
        ("lda", space.centre, space.axes[:, : len(shares)], shares),
    ):
        scores = np.vstack([(clips.vectors[r] - centre) @ axes for r in row_chunks(len(clips))])
        for index, share in enumerate(variance_shares):
            yield Component(method, index + 1, share, scores[:, index])


def _gender_tests(scores: Floats, genders: Texts, speakers: Texts) -> Row:
    """On clips, as in the paper, and on speakers' means, since one voice's clips are alike."""
    sides = [genders == gender for gender in GENDERS]
    row: Row = {"n_female": sides[0].sum(), "n_male": sides[1].sum()}
    if not all(side.any() for side in sides):
        return row
    from scipy.stats import ks_2samp  # a second to import

    row["ks_statistic"], row["clip_p"] = ks_2samp(*(scores[side] for side in sides))
    named = [side & speakers.astype(bool) for side in sides]
    if all(side.any() for side in named):
        means = [group_means(scores[s, None], encode(speakers[s].astype(str)))[:, 0] for s in named]
        row["speaker_ks"], row["speaker_p"] = ks_2samp(*means)
    return row
