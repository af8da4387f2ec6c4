"""Comparing like with like: a word list against the references as word lists.

Words said one by one move every language's vector, and each in its own way. Set against read
sentences, a word list lands on whichever languages happen to be read slowly.
"""

from collections.abc import Container

import numpy as np

from isophone.analytics.arrays import Floats, group_means
from isophone.ingest.atlas import Atlas
from isophone.warehouse.study.atlas import atlas_clips
from isophone.warehouse.study.clips import Clips


class WordStyle:
    def __init__(self, atlas: Atlas, joined_ids: Container[str]) -> None:
        sentences = atlas_clips(atlas)
        moves = atlas.word_vectors - sentences.centroids
        self.shift: Floats = moves.mean(axis=0)  # what all languages have in common
        self._own_moves = dict(zip(sentences.names, moves - self.shift, strict=True))
        self._joined_ids = joined_ids

    def fits(self, clips: Clips) -> bool:
        return bool(self._are_joined(clips).mean() > 0.5)

    def centroids(self, references: Clips) -> Floats:
        """Where each language would be as a word list, less the common shift.

        A language outside the atlas has no known move of its own, and one that was recorded as
        words has moved already.
        """
        joined = group_means(self._are_joined(references)[:, None], references.codes)
        still = np.zeros_like(self.shift)
        moves = np.array([self._own_moves.get(name, still) for name in references.names])
        return references.centroids + (1 - joined) * moves - joined * self.shift

    def _are_joined(self, clips: Clips) -> Floats:
        return np.array([clip_id in self._joined_ids for clip_id in clips.ids], float)
