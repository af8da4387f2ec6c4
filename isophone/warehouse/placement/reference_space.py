"""The fitted references that sets are placed among. No placed set enters the fit."""

from functools import cached_property

import numpy as np

from isophone.analytics.arrays import Codes, Floats, cosine_distances, encode
from isophone.analytics.placement.uncertainty import Scatter, concentration, speaker_scatter
from isophone.analytics.spaces.lda import Space
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import fit, used_clips
from isophone.warehouse.study.clips import Clips

# Placements always follow the default recipe, so a build's settings never change them.
SETTINGS = Settings()
FEWEST_REFERENCES = 3
FOLDS = 6
TRIALS_PER_LANGUAGE = 8


def speaker_codes(clips: Clips) -> Codes:
    """A number for each known speaker, and -1 for the unknown."""
    codes = np.full(len(clips), -1)
    codes[[speaker is not None for speaker in clips.speakers]] = clips.known_speakers()[1]
    return codes


class ReferenceSpace:
    def __init__(self, clips: Clips, seconds: dict[str, float]) -> None:
        """`seconds` has each clip's length, by its id."""
        self.clips = clips
        self.used = used_clips(clips, SETTINGS) if len(clips) else clips
        self.names = self.used.names
        self._seconds = seconds

    @cached_property
    def space(self) -> Space:
        return fit(self.used, SETTINGS)

    @cached_property
    def coordinates(self) -> Floats:
        return self.space.transform(self.used.vectors)

    @cached_property
    def speakers(self) -> Codes:
        return speaker_codes(self.used)

    @cached_property
    def speaker_variation(self) -> Scatter:
        """Learnt before the outlier filter, since a placed speaker may be an outlier too."""
        return self._scatter(speaker_codes(self.clips))

    @cached_property
    def clip_variation(self) -> Scatter:
        return self._scatter(np.full(len(self.clips), -1))

    def _scatter(self, speakers: Codes) -> Scatter:
        coordinates = self.space.transform(self.clips.vectors)
        return speaker_scatter(coordinates, self.clips.codes, speakers)

    @cached_property
    def _fold_spaces(self) -> list[Space]:
        """Spaces that have not seen a language's clips, as this one has not seen a placed set's."""
        return [fit(self.used[self.used.codes % FOLDS != fold], SETTINGS) for fold in range(FOLDS)]

    @cached_property
    def _to_raw(self) -> Floats:
        return np.linalg.pinv(self.space.axes)

    def left_out_distances(self, duration_s: float, speaker_share: float) -> Floats:
        """Languages x trials: how near each reference comes to the others, when placed itself.

        A trial has as much audio as the placed set, or all that the language has. Where the set
        rests more on single speakers (`speaker_share`), the difference is added as speaker noise.
        """
        rng = np.random.default_rng(SETTINGS.seed)
        nearest = []
        for code, name in enumerate(self.names):
            clips = self.clips.of(name)
            means, shares = zip(
                *(self._trial(clips, duration_s, rng) for _ in range(TRIALS_PER_LANGUAGE)),
                strict=True,
            )
            extra = np.sqrt(np.maximum(speaker_share - np.array(shares), 0))[:, None]
            noise = extra * self.speaker_variation.draw(TRIALS_PER_LANGUAGE, rng) @ self._to_raw
            others = np.delete(self.used.centroids, code, axis=0)
            centre, axes = others.mean(axis=0), self._fold_spaces[code % FOLDS].axes
            placed = (np.array(means) + noise - centre) @ axes
            nearest.append(cosine_distances(placed, (others - centre) @ axes).min(axis=1))
        return np.array(nearest)

    def _trial(
        self, clips: Clips, duration_s: float, rng: np.random.Generator
    ) -> tuple[Floats, float]:
        order = rng.permutation(len(clips))
        elapsed = np.cumsum([self._seconds[clip] for clip in clips.ids[order]])
        taken = order[: np.abs(elapsed - duration_s).argmin() + 1]
        speakers = [
            speaker or clip for speaker, clip in zip(clips.speakers[taken], taken, strict=True)
        ]
        return clips.vectors[taken].mean(axis=0), concentration(encode(list(map(str, speakers))))
