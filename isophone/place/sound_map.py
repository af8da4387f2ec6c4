"""A t-SNE map of a placed set's clips among those of its nearest languages."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from isophone.place.measuring import SETTINGS
from isophone.warehouse.clips import Clips
from isophone.warehouse.tables import Row

NEIGHBORS = 10
CLIPS_PER_NEIGHBOR = 25
PLACED_CLIPS = 100


def sound_map(clips: Clips, nearest: Mapping[str, Clips]) -> list[Row]:
    """One row per clip. `neighbor` is None for the placed set's own."""
    from sklearn.manifold import TSNE  # a second to import, which `place` needs only for a plot

    groups = {None: clips.shuffled(SETTINGS.seed, PLACED_CLIPS).vectors} | {
        name: own.shuffled(SETTINGS.seed, CLIPS_PER_NEIGHBOR).vectors
        for name, own in islice(nearest.items(), NEIGHBORS)
    }
    points = np.concatenate(list(groups.values()))
    tsne = TSNE(
        perplexity=min(30, (len(points) - 1) / 3),
        metric="cosine",
        max_iter=500,
        random_state=SETTINGS.seed,
    )
    owners = [name for name, vectors in groups.items() for _ in vectors]
    return [
        {"neighbor": owner, "x": x, "y": y}
        for owner, (x, y) in zip(owners, tsne.fit_transform(points).tolist(), strict=True)
    ]
