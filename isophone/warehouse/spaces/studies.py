"""Selecting each encoder's clips and fitting its space."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.analytics.arrays import Floats
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import (
    fit,
    has_enough_clips,
    judge_clips,
    nuisance_of,
    used_clips,
    whiten,
)
from isophone.warehouse.study.atlas import BuiltInAtlas, atlas_additions, atlas_of
from isophone.warehouse.study.choices import check_size
from isophone.warehouse.study.clips import Clips, clips_by_encoder, matrix
from isophone.warehouse.tables import from_columns, from_rows, rows_of, settings_of, where

# With fewer languages than this, a cosine says more about the other languages than about the pair.
FEWEST_LANGUAGES_ALONE = 10


@dataclass(frozen=True)
class Study:
    """One encoder's used clips, and what else its space is fitted on."""

    encoder: str
    settings: Settings
    clips: Clips
    atlas: Clips | None
    nuisance: Floats | None = None

    def fit(self, clips: Clips) -> Space:
        """The recipe's space for these clips, or for any subset of them."""
        return fit(self.with_atlas(clips), self.settings, self.nuisance)

    def whiten(self, clips: Clips) -> Space:
        return whiten(self.with_atlas(clips), self.settings, self.nuisance)

    @property
    def is_corrected(self) -> bool:
        """Plain LDA fits few clips so exactly that they show nothing of their noise."""
        fitted = self.with_atlas(self.clips)
        has_room = len(fitted) - len(fitted.names) > 2 * fitted.vectors.shape[1]
        return self.settings.correct_noise and (self.settings.shrinkage > 0 or has_room)

    def with_atlas(self, clips: Clips) -> Clips:
        return clips if self.atlas is None else clips + self.atlas


def studies(vectors: Relation, encoders: Relation, settings: Relation) -> Iterator[Study]:
    """From `int_used_vectors`, `int_encoders` and `int_settings`."""
    recipe = settings_of(settings)
    atlases = _atlases(encoders)
    for encoder, clips in clips_by_encoder(vectors):
        atlas, additions = atlases[encoder], None
        nuisance = nuisance_of(atlas, recipe, clips)
        if atlas and _needs_atlas(clips, recipe):
            additions = _additions(_used(atlas, recipe.ignore_microphones), clips, recipe)
        yield Study(encoder, recipe, clips, additions, nuisance)


def fitted_studies(
    vectors: Relation, encoders: Relation, settings: Relation, spaces: Relation
) -> Iterator[tuple[Study, Space]]:
    """The same, each with its space from `int_spaces`."""
    for study in studies(vectors, encoders, settings):
        own = where(spaces, encoder=study.encoder).to_arrow_table()
        centre, between_shares, leftover = (
            np.array(own[name][0].as_py()) for name in ("centre", "between_shares", "leftover")
        )
        yield study, Space(centre, matrix(own["axes"][0].values).T, between_shares, leftover)


def _atlases(encoders: Relation) -> dict[str, BuiltInAtlas | None]:
    return {row["encoder"]: atlas_of(row, row["vector_name"]) for row in rows_of(encoders)}


@cache
def _used(atlas: BuiltInAtlas, ignore_microphones: bool) -> Clips:
    """Every model of a build asks for these. No seed matters, as no language is over the cap."""
    settings = Settings(ignore_microphones=ignore_microphones)
    return used_clips(atlas.clips, settings, nuisance_of(atlas, settings, atlas.clips))


def _needs_atlas(clips: Clips, settings: Settings) -> bool:
    """A word list is a few clips of one voice, and so shows little of what varies in a language.

    A study of chosen languages asks for exactly their space.
    """
    is_small = (~clips.are_word_lists).sum() < FEWEST_LANGUAGES_ALONE
    return settings.use_atlas and len(clips) > 0 and is_small and not settings.languages


def _additions(atlas: Clips, own: Clips, settings: Settings) -> Clips:
    if settings.unit != "language":
        # A village called cat is not Catalan, so both stay, under different names.
        is_namesake = np.isin(atlas.languages, own.names)
        names = np.where(is_namesake, atlas.languages + " (atlas)", atlas.languages)
        atlas = replace(atlas, languages=names)
    return atlas_additions(atlas, own, studied=own.names)


def selection_table(vectors: Relation, encoders: Relation, settings: Relation) -> pa.Table:
    recipe = settings_of(settings)
    atlases = _atlases(encoders)

    def parts() -> Iterator[dict[str, object]]:
        for encoder, clips in clips_by_encoder(vectors):
            check_size(len(clips.names), recipe)  # plain `dbt build` makes no checks beforehand
            # A language with too few clips has no say in how the others are judged.
            enough = has_enough_clips(clips, recipe)
            for part, atlas in ((clips[enough], atlases[encoder]), (clips[~enough], None)):
                yield {"encoder": [encoder] * len(part), **_judged(part, atlas, recipe)}

    return from_columns(
        "encoder varchar, clip_id varchar, silhouette double, status varchar, neighbor varchar, "
        "distance double, is_stray boolean",
        parts(),
    )


def _judged(clips: Clips, atlas: BuiltInAtlas | None, settings: Settings) -> dict[str, object]:
    """Among a few languages alone, the outliers would be just the clips that make two of them
    alike. So outliers are found among the atlas's languages too, as the space is fitted."""
    everyone, strangers = clips, None
    if atlas and _needs_atlas(clips, settings):
        everyone = clips + _additions(atlas.clips, clips, settings)
    elif atlas and settings.use_atlas and len(clips):
        strangers = _additions(atlas.clips, clips, settings)
    nuisance = nuisance_of(atlas, settings, clips)
    scores, status, neighbors = judge_clips(everyone, settings, nuisance, strangers)
    columns = {"clip_id": everyone.ids, "silhouette": scores, "status": status}
    own = np.isin(everyone.languages, clips.names)
    return {name: values[own] for name, values in (columns | neighbors._asdict()).items()}


def spaces_table(vectors: Relation, encoders: Relation, settings: Relation) -> pa.Table:
    def rows() -> Iterator[dict[str, object]]:
        for study in studies(vectors, encoders, settings):
            space = study.fit(study.clips)
            yield {
                "encoder": study.encoder,
                "n_languages": len(study.clips.names),
                "space_size": len(study.with_atlas(study.clips).names),
                "uses_atlas": study.atlas is not None,
                "ignores_microphones": study.nuisance is not None,
                "n_discriminants": space.n_discriminants,
                "centre": space.centre,
                "axes": list(space.axes.T),
                "between_shares": space.between_shares,
                "leftover": space.leftover,
            }

    return from_rows(
        "encoder varchar, n_languages integer, space_size integer, uses_atlas boolean, "
        "ignores_microphones boolean, n_discriminants integer, centre double[], axes double[][], "
        "between_shares double[], leftover double[]",
        rows(),
    )
