"""A t-SNE map of a placed set's clips among those of its nearest languages."""

from collections.abc import Sequence

import numpy as np

from isophone.warehouse.placement.reference_space import SETTINGS, ReferenceSpace
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row

NEIGHBORS = 10
CLIPS_PER_NEIGHBOR = 25
PLACED_CLIPS = 100


def sound_map(clips: Clips, references: ReferenceSpace, nearest: Sequence[str]) -> list[Row]:
    """One row per clip. `neighbor` is None for the placed set's own."""
    from sklearn.manifold import TSNE  # a second to import, which `place` needs only for a plot

    groups = {None: clips.shuffled(SETTINGS.seed).vectors[:PLACED_CLIPS]} | {
        name: references.used.of(name).shuffled(SETTINGS.seed).vectors[:CLIPS_PER_NEIGHBOR]
        for name in nearest[:NEIGHBORS]
    }
    points = references.space.transform(np.concatenate(list(groups.values())))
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
