"""From reference clips to a fitted space, under a recipe. The build and `place` share this."""

import numpy as np

from isophone.analytics.arrays import Floats, Mask
from isophone.analytics.distances.noise import Sample, measure_sample
from isophone.analytics.spaces.lda import Space, fit_space
from isophone.analytics.spaces.selection import (
    lowest_share,
    ranks_within,
    seeded_draws,
    silhouettes,
)
from isophone.analytics.spaces.strays import find_strays
from isophone.warehouse.settings import Settings
from isophone.warehouse.study.atlas import BuiltInAtlas
from isophone.warehouse.study.clips import Clips, Texts

USED = "used"
# Unless `min_clips` is set, a language needs either of these.
FEWEST_CLIPS, FEWEST_SECONDS = 10, 20


def has_enough_clips(clips: Clips, settings: Settings) -> Mask:
    """For each clip, whether its language is large enough to analyse."""
    is_enough = np.bincount(clips.codes) >= (settings.min_clips or FEWEST_CLIPS)
    if settings.min_clips is None:
        is_enough |= np.bincount(clips.codes, np.nan_to_num(clips.seconds)) >= FEWEST_SECONDS
    return is_enough[clips.codes]


def nuisance_of(atlas: BuiltInAtlas | None, settings: Settings) -> Floats | None:
    """The directions in which microphones move a vector. Only an encoder's atlas knows them."""
    return atlas.nuisance if atlas and settings.ignore_microphones else None


def judge_clips(
    clips: Clips, settings: Settings, nuisance: Floats | None = None
) -> tuple[Floats, Texts]:
    """Each clip's silhouette, and its status: used, too few clips, outlier or over the cap."""
    scores = np.full(len(clips), np.nan)
    status = np.full(len(clips), "too few clips", object)
    enough = has_enough_clips(clips, settings)
    if enough.any():
        kept = clips[enough]
        scores[enough] = silhouettes(kept.vectors, kept.codes, settings.silhouette_metric)
        if settings.outlier_share is None:
            outlier = find_strays(kept.vectors, kept.codes, fit(kept, settings, nuisance))
        else:
            outlier = lowest_share(scores[enough], kept.codes, settings.outlier_share)
        turn = ranks_within(kept.codes, outlier, seeded_draws(kept.ids, settings.seed))
        status[enough] = np.select(
            [outlier, turn >= settings.max_clips], ["outlier", "over the cap"], USED
        )
    return scores, status


def used_clips(clips: Clips, settings: Settings, nuisance: Floats | None = None) -> Clips:
    is_used: Mask = judge_clips(clips, settings, nuisance)[1] == USED
    return clips[is_used]


def fit(clips: Clips, settings: Settings, nuisance: Floats | None = None) -> Space:
    return fit_space(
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
