"""What a placement ignores: the microphone, the corpus, and whether words were said one by one."""

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.settings import Settings
from isophone.warehouse.study.atlas import BuiltInAtlas, both_ways
from isophone.warehouse.study.clips import Clips

# The mean of fewer languages says more about them than about their corpus.
FEWEST_LANGUAGES_IN_CORPUS = 5
# The variation of sentences says little about that of words. Imitated word lists find their kin
# more often when it counts for less, and when the corpora of sentences are not whitened away.
WORD_SETTINGS = Settings(shrinkage=0.9)


def space_for_sentences(clips: Clips, atlas: BuiltInAtlas) -> ReferenceSpace:
    rows = [atlas.nuisance_among(clips), both_ways(_corpus_offsets(clips, atlas))]
    return ReferenceSpace(clips, np.vstack(rows))


def space_for_words(clips: Clips, atlas: BuiltInAtlas) -> ReferenceSpace:
    return ReferenceSpace(clips, np.vstack([atlas.nuisance, atlas.word_nuisance]), WORD_SETTINGS)


def _corpus_offsets(clips: Clips, atlas: BuiltInAtlas) -> Floats:
    """Of the built-in atlas's corpora. The languages of the user's own may really be alike."""
    built_in = clips[np.array([clip in atlas.corpora for clip in clips.ids])]
    corpora = atlas.corpora_of(built_in)
    parts = [built_in[corpora == corpus] for corpus in np.unique(corpora)]
    means = [p.centroids.mean(axis=0) for p in parts if len(p.names) >= FEWEST_LANGUAGES_IN_CORPUS]
    return np.array(means) - built_in.centroids.mean(axis=0)
