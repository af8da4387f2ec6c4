"""How many clips of another language are found in a set, and how many of its own are flagged.

    python benchmarks/stray_clips.py [ENCODER]

Sets are mixed from the atlas's clips. A set has the same strays in a study and when it is placed.
The rule's limits were chosen on one half of the languages,
and only the other half is scored.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from common_voice_atlas import calibrate, default_atlas

from isophone.analytics.arrays import cosine_distances
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.clips import Clips
from isophone.warehouse.selection import Selection
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces import atlas_space
from isophone.warehouse.tables import Row

READ_CORPORA = ("common_voice", "fleurs")
CLEAN, RELATIVE = "clean", "a fifth from the nearest relative"
UNRELATED = {"a tenth unrelated": 0.1, "three tenths unrelated": 0.3}
MOST_CLIPS, FEWEST_CLIPS, DRAWS = 20, 5, 3


def others_of(name: str, clips: Clips, facts: dict[str, Row]) -> tuple[list[str], list[str]]:
    """The unrelated languages, and those of its own branch with the most alike first."""
    about_centre = clips.centroids - clips.centroids.mean(axis=0)
    distances = cosine_distances(about_centre[[clips.names.index(name)]], about_centre)[0]
    others = [clips.names[code] for code in distances.argsort() if clips.names[code] != name]
    return (
        [other for other in others if facts[other]["family"] != facts[name]["family"]],
        [other for other in others if facts[other]["subfamily"] == facts[name]["subfamily"]],
    )


def mixtures(clips: Clips, facts: dict[str, Row]) -> Iterator[tuple[str, Clips, Clips]]:
    """A language's clips, with some of another language from the same corpus."""
    rng = np.random.default_rng(0)

    def some(name: str, count: float) -> Clips:
        own = clips.of(name)
        return own[rng.permutation(len(own))[: round(count)]]

    for name in clips.names:
        own = some(name, MOST_CLIPS)
        if calibrate.is_for_tuning(name) or len(own) < FEWEST_CLIPS:
            continue
        yield CLEAN, own, some(name, 0)
        unrelated, relatives = others_of(name, clips, facts)
        for kind, share in UNRELATED.items():
            for other in rng.choice(unrelated, DRAWS):
                yield kind, own, some(other, max(len(own) * share / (1 - share), 1))
        if relatives:
            yield RELATIVE, own, some(relatives[0], len(own) / 4)


def main(encoder: str = DEFAULT_ENCODER) -> None:
    material = calibrate.Material(default_atlas(encoder))
    space, facts = atlas_space(material.atlas), calibrate.built_in_facts(material.clips.names)
    groups = {name: material.corpora == name for name in READ_CORPORA}
    groups["field recordings"] = ~np.isin(material.corpora, READ_CORPORA)
    flags: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for title, is_in in groups.items():
        for kind, own, added in mixtures(material.clips[is_in], facts):
            mixed = own + replace(added, languages=np.full(len(added), own.names[0], object))
            is_stray = Selection.of(mixed, space, Settings()).is_stray
            found = is_stray[np.isin(mixed.ids, added.ids)] if len(added) else is_stray
            flags[title][kind] += list(found)
            flags["all"][kind] += list(found)
    for title, kinds in flags.items():
        print(title, *(f"{k}: {np.mean(v):.1%} of {len(v)}" for k, v in kinds.items()), sep="; ")


if __name__ == "__main__":
    main(*sys.argv[1:])
