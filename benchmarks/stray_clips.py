"""How many clips of another language are found in a set, and how many of its own are flagged.

    python benchmarks/stray_clips.py [ENCODER]

Sets are mixed from the atlas's clips. The rule's limits were chosen on one half of the languages,
and only the other half is scored.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from isophone.analytics.arrays import cosine_distances, cosines
from isophone.analytics.spaces.strays import find_strays
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.placement.nuisance import space_for_sentences
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import judge_clips
from isophone.warehouse.study.atlas import BuiltInAtlas, vector_choices
from isophone.warehouse.study.clips import Clips
from isophone.warehouse.tables import Row

sys.path.append(str(Path(__file__).parents[1] / "scripts/atlas"))
import trials

READ_CORPORA = ("common_voice", "fleurs")
CLEAN, RELATIVE = "clean", "a fifth from the nearest relative"
UNRELATED = {"a tenth unrelated": 0.1, "three tenths unrelated": 0.3}
MOST_CLIPS, FEWEST_CLIPS, DRAWS = 20, 5, 3

Flags = dict[str, list[bool]]  # for each kind of clip, whether it was flagged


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
        if trials.is_for_tuning(name) or len(own) < FEWEST_CLIPS:
            continue
        yield CLEAN, own, some(name, 0)
        unrelated, relatives = others_of(name, clips, facts)
        for kind, share in UNRELATED.items():
            for other in rng.choice(unrelated, DRAWS):
                yield kind, own, some(other, max(len(own) * share / (1 - share), 1))
        if relatives:
            yield RELATIVE, own, some(relatives[0], len(own) / 4)


def when_placed(atlas: BuiltInAtlas, is_placed: np.ndarray, facts: dict[str, Row]) -> Flags:
    references = space_for_sentences(atlas.clips[~is_placed], atlas)
    flags: Flags = defaultdict(list)
    transform = references.space.transform
    centroids, placed = transform(references.used.centroids), atlas.clips[is_placed]
    for kind, own, added in mixtures(replace(placed, vectors=transform(placed.vectors)), facts):
        points, seconds = np.vstack([own.vectors, added.vectors]), np.r_[own.seconds, added.seconds]
        found = find_strays(points, seconds, cosines(points, centroids)).is_stray
        flags[kind] += list(found[len(own) :] if len(added) else found)
    return flags


def when_built(atlas: BuiltInAtlas, corpus: str, facts: dict[str, Row]) -> Flags:
    """A third of the languages are no part of the study, but for the clips that stray into it."""
    clips = atlas.clips[atlas.corpora_of(atlas.clips) == corpus]
    flags: Flags = defaultdict(list)
    study = clips[clips.codes % 3 > 0]
    is_scored = ~np.array(list(map(trials.is_for_tuning, study.languages)))
    flags[CLEAN] += list(
        judge_clips(study, Settings(), atlas.nuisance).neighbors.is_stray[is_scored]
    )
    drawn = [one for one in mixtures(clips, facts) if one[1].names[0] in study.names]
    for kind in (*UNRELATED, RELATIVE):
        mixed = study
        for own, added in {o.names[0]: (o, a) for k, o, a in drawn if k == kind}.values():
            label = np.full(len(added), own.names[0], object)
            mixed = mixed[mixed.languages != own.names[0]].without(set(added.ids)) + own
            mixed += replace(added, languages=label, ids=added.ids + " moved")
        found = judge_clips(mixed, Settings(), atlas.nuisance).neighbors.is_stray
        flags[kind] += list(found[np.char.endswith(mixed.ids.astype(str), " moved")])
    return flags


def cases(atlas: BuiltInAtlas, facts: dict[str, Row]) -> Iterator[tuple[str, Flags]]:
    corpora = atlas.corpora_of(atlas.clips)
    for corpus in READ_CORPORA:
        is_left_out = (corpora == corpus) & (atlas.clips.codes % 3 > 0)
        yield f"{corpus}, placed", when_placed(atlas, is_left_out, facts)
        yield f"{corpus}, placed without its corpus", when_placed(atlas, corpora == corpus, facts)
        yield f"{corpus}, built", when_built(atlas, corpus, facts)
    yield "field recordings, placed", when_placed(atlas, ~np.isin(corpora, READ_CORPORA), facts)


def main(encoder: str = DEFAULT_ENCODER) -> None:
    atlas = BuiltInAtlas(encoder, vector_choices(atlas_named(encoder).vectors)[-1])
    pooled: Flags = defaultdict(list)
    for title, flags in cases(atlas, trials.language_facts()):
        print(title, *(f"{k}: {np.mean(v):.1%} of {len(v)}" for k, v in flags.items()), sep="; ")
        for kind, found in flags.items():
            pooled[kind] += found
    print("all", *(f"{k}: {np.mean(v):.1%} of {len(v)}" for k, v in pooled.items()), sep="; ")


if __name__ == "__main__":
    main(*sys.argv[1:])
