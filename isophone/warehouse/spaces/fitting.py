"""From reference clips to a fitted space, under a recipe. The build and `place` share this."""

from typing import NamedTuple

import numpy as np

from isophone.analytics.arrays import Floats, Mask
from isophone.analytics.distances.corrected import CorrectedDistances
from isophone.analytics.distances.noise import Sample, measure_sample
from isophone.analytics.spaces.lda import Space, fit_space, whiten_space
from isophone.analytics.spaces.selection import (
    lowest_share,
    ranks_within,
    seeded_draws,
    silhouettes,
)
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.strays import Neighbors, neighbors_of_references
from isophone.warehouse.study.atlas import BuiltInAtlas
from isophone.warehouse.study.clips import Clips, Texts

USED, OUTLIER = "used", "outlier"
# With less shrinkage, the space would be fitted to make the strays like their labels.
FOR_STRAYS = Settings(shrinkage=0.97)
# Unless `min_clips` is set, a language needs either of these.
FEWEST_CLIPS, FEWEST_SECONDS = 10, 20
FEWEST_WORD_SECONDS = 10  # a minute of a word list may hold no more, once its pauses are gone


def has_enough_clips(clips: Clips, settings: Settings) -> Mask:
    """For each clip, whether its language is large enough to analyse."""
    is_enough = np.bincount(clips.codes) >= (settings.min_clips or FEWEST_CLIPS)
    if settings.min_clips is None:
        seconds = np.bincount(clips.codes, np.nan_to_num(clips.seconds))
        is_enough |= seconds >= np.where(clips.are_word_lists, FEWEST_WORD_SECONDS, FEWEST_SECONDS)
    return is_enough[clips.codes]


def nuisance_of(atlas: BuiltInAtlas | None, settings: Settings, clips: Clips) -> Floats | None:
    """The directions in which microphones move a vector. Only an encoder's atlas knows them."""
    return atlas.nuisance_among(clips) if atlas and settings.ignore_microphones else None


class Judgement(NamedTuple):
    silhouette: Floats
    status: Texts  # used, too few clips, outlier or over the cap
    neighbors: Neighbors


def judge_clips(
    clips: Clips, settings: Settings, nuisance: Floats | None = None, strangers: Clips | None = None
) -> Judgement:
    """`strangers` are further languages that a clip may be said to sound like."""
    n = len(clips)
    found = Judgement(np.full(n, np.nan), np.full(n, "too few clips", object), Neighbors.unknown(n))
    enough = has_enough_clips(clips, settings)
    if not enough.any():
        return found
    kept = clips[enough]
    scores = silhouettes(kept.vectors, kept.codes, settings.silhouette_metric)
    neighbors = _neighbors(kept, nuisance, strangers)
    outlier = neighbors.is_stray
    if settings.outlier_share is not None:
        outlier = lowest_share(scores, kept.codes, settings.outlier_share)
    turn = ranks_within(kept.codes, outlier, seeded_draws(kept.ids, settings.seed))
    status = np.select([outlier, turn >= settings.max_clips], [OUTLIER, "over the cap"], USED)
    found.silhouette[enough], found.status[enough] = scores, status
    for column, values in zip(found.neighbors, neighbors, strict=True):
        column[enough] = values
    return found


def _neighbors(clips: Clips, nuisance: Floats | None, strangers: Clips | None) -> Neighbors:
    """Every clip is judged, but in a space that is fitted on a bounded number of them."""
    fitted = clips
    if np.bincount(clips.codes).max() > FOR_STRAYS.max_clips:
        turns = ranks_within(clips.codes, seeded_draws(clips.ids, FOR_STRAYS.seed))
        fitted = clips[turns < FOR_STRAYS.max_clips]
    space = whiten(fitted, FOR_STRAYS, nuisance)
    neighbors = neighbors_of_references(clips, space, strangers)
    if neighbors.is_stray.any():
        neighbors.is_stray[~_has_direction(fitted, space)[clips.codes]] = False
    return neighbors


def _has_direction(clips: Clips, space: Space) -> Mask:
    """For each language. Dropping clips from one that has none would give it a false one."""
    sample = measure(clips, space, FOR_STRAYS)
    return CorrectedDistances(sample, centre_weights(clips, FOR_STRAYS)).is_distinct


def used_clips(clips: Clips, settings: Settings, nuisance: Floats | None = None) -> Clips:
    is_used: Mask = judge_clips(clips, settings, nuisance).status == USED
    return clips[is_used]


def fit(clips: Clips, settings: Settings, nuisance: Floats | None = None) -> Space:
    return fit_space(
        clips.vectors, clips.codes, settings.shrinkage, settings.balance_languages, nuisance
    )


def whiten(clips: Clips, settings: Settings, nuisance: Floats | None = None) -> Space:
    """Quicker than `fit`, for when only distances are needed."""
    return whiten_space(
        clips.vectors, clips.codes, settings.shrinkage, settings.balance_languages, nuisance
    )


def measure(clips: Clips, space: Space, settings: Settings) -> Sample:
    """The centroids and their noise, for the clips that the space was fitted on."""
    return measure_sample(
        clips.vectors, clips.codes, clips.speaker_codes, space, settings.shrinkage
    )


def centre_weights(clips: Clips, settings: Settings) -> Floats:
    """Each language's share in the centre of the space."""
    weights = np.ones(len(clips.names)) if settings.balance_languages else np.bincount(clips.codes)
    return weights / weights.sum()
