"""The samples of clips that FID is measured on, in a study and in a placement."""

import numpy as np

from isophone.analytics.arrays import Floats
from isophone.analytics.distances.frechet import frechet_distance, speaker_disjoint_samples
from isophone.warehouse.clips import Clips


def fid_sample(clips: Clips, size: int, seed: int) -> Floats:
    return clips.shuffled(seed, size).vectors


def fid_floor(clips: Clips, size: int, seed: int) -> float:
    """Between two samples of one language with no speaker in common. NaN if there are none."""
    known, speakers = clips.shuffled(seed).known_speakers()
    halves = [known.vectors[rows] for rows in speaker_disjoint_samples(speakers, size)]
    return frechet_distance(*halves) if halves else np.nan
