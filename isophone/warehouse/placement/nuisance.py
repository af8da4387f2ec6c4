"""What a placement ignores: the microphone, the corpus, and whether words were said one by one."""

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.warehouse.placement.reference_space import SETTINGS
from isophone.warehouse.spaces.fitting import nuisance_of
from isophone.warehouse.study.atlas import BuiltInAtlas
from isophone.warehouse.study.clips import Clips

# The mean of fewer languages says more about them than about their corpus.
FEWEST_LANGUAGES_IN_CORPUS = 5


def placement_nuisance(atlas: BuiltInAtlas, clips: Clips, for_words: bool) -> Floats:
    """Rows for `fit_space`. `clips` are those of the atlas's from which corpora are learnt.

    The user's own corpora are left alone, since their languages may really be alike.
    """
    directions = _corpus_offsets(clips, atlas.corpora)
    parts = [nuisance_of(atlas, SETTINGS)]
    if for_words:
        shift = atlas.word_moves.mean(axis=0)
        directions.append(shift)
        parts.append((atlas.word_moves - shift) / np.sqrt(len(atlas.word_moves)))
    # Each direction goes in both ways, so that the rows' mean stays the microphones'.
    return np.vstack([*parts, *directions, *(-direction for direction in directions)])


def _corpus_offsets(clips: Clips, corpus_of: dict[str, str]) -> list[Floats]:
    corpora = np.array([corpus_of[clip] for clip in clips.ids])
    parts = [clips[corpora == corpus] for corpus in np.unique(corpora)]
    centre = clips.centroids.mean(axis=0)
    return [
        part.centroids.mean(axis=0) - centre
        for part in parts
        if len(part.names) >= FEWEST_LANGUAGES_IN_CORPUS
    ]
