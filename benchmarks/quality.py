"""How good the default recipe's distances are. Exits with 1 if a figure is under its floor.

    python benchmarks/quality.py [ENCODER] [--quick]

The 54 Common Voice languages are ingested and built in a space that is fitted without them, as a
user's corpus would be. Last, half of their speakers are left out of the atlas, to see whether the
atlas's own speakers lie as far apart as new ones do. `--quick` leaves that out, and takes three
splits of the speakers in place of ten.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common_voice_atlas import atlas_without, ingest_clips, real_clips
from numpy.random import Generator
from scipy.stats import pearsonr

from isophone import Warehouse
from isophone.analytics.arrays import Floats, Mask
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.clips import Clips

FLOORS = {"combined r": 0.50, "subfamily": 0.80, "split-half": 0.88}
N_CLOSEST = 30

COMBINED_R = "select emb_geo_lex from distance_correlations where language_group = 'Overall'"
SUBFAMILY = """
    with neighbors as (
        select
            arg_min(a.subfamily = b.subfamily, lda_cosine) as is_nearest,
            bool_or(a.subfamily = b.subfamily) as has_relative
        from language_distances
        inner join languages as a on a.language = language_a
        inner join languages as b on b.language = language_b
        group by language_a
    )
    select avg(is_nearest::integer) from neighbors where has_relative
"""


def study_of(clips: Clips, encoder: str, folder: str) -> Warehouse:
    warehouse = Warehouse(Path(folder, f"{len(list(Path(folder).iterdir()))}.duckdb"))
    ingest_clips(warehouse, clips, encoder)
    warehouse.build(min_clips=2, n_permutations=19, n_resamples=10)
    return warehouse


def half_of_speakers(clips: Clips, rng: Generator) -> Mask:
    chosen = [rng.permutation(sorted(set(own.speakers)))[::2] for own in clips.by_language()]
    return np.isin(clips.speakers, np.concatenate(chosen))


def distances_of_halves(clips: Clips, is_first: Mask, encoder: str, folder: str) -> Floats:
    """Two rows of the same pairs. In the built-in space both halves can go into one study."""
    halves = replace(
        clips, languages=np.where(is_first, "a ", "b ").astype(object) + clips.languages
    )
    n, matrix = len(clips.names), study_of(halves, encoder, folder).distance_matrix()
    rows = [[matrix.labels.index(f"{half} {name}") for name in clips.names] for half in "ab"]
    pairs = np.array([matrix.values[np.ix_(own, own)][np.triu_indices(n, 1)] for own in rows])
    return pairs[:, ~np.isnan(pairs).any(axis=0)]


def figures(encoder: str, n_splits: int) -> dict[str, float]:
    clips, rng = real_clips(encoder), np.random.default_rng(0)
    is_out = atlas_named(encoder).clips["corpus"].to_numpy() == "common_voice"
    with atlas_without(encoder, is_out), TemporaryDirectory() as folder:
        study = study_of(clips, encoder, folder)
        splits = (half_of_speakers(clips, rng) for _ in range(n_splits))
        halves = [distances_of_halves(clips, is_first, encoder, folder) for is_first in splits]
        return {
            "combined r": study.sql(COMBINED_R)[0][0].as_py(),
            "subfamily": study.sql(SUBFAMILY)[0][0].as_py(),
            "split-half": float(np.mean([pearsonr(*pairs).statistic for pairs in halves])),
        }


def own_and_new_speakers(encoder: str) -> Floats:
    """The closest pairs' mean distance by each. The halves take turns, so chance cancels."""
    clips, ids = real_clips(encoder), atlas_named(encoder).clips["clip_id"].to_numpy()
    first, found = half_of_speakers(clips, np.random.default_rng(0)), []
    for is_own in (first, ~first):
        with (
            atlas_without(encoder, np.isin(ids, clips.ids[~is_own])),
            TemporaryDirectory() as folder,
        ):
            pairs = distances_of_halves(clips, is_own, encoder, folder)
        found.append(pairs[:, pairs.sum(axis=0).argsort()[:N_CLOSEST]].mean(axis=1))
    return np.mean(found, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", nargs="?", default=DEFAULT_ENCODER)
    parser.add_argument("--quick", action="store_true")
    given = parser.parse_args()
    found = figures(given.encoder, 3 if given.quick else 10)
    for name, value in found.items():
        print(f"{name:11} {value:.3f}  (floor {FLOORS[name]:.2f})", flush=True)
    if not given.quick:
        own, new = own_and_new_speakers(given.encoder)
        print(f"The closest pairs: {own:.3f} by the atlas's speakers, and {new:.3f} by new ones")
    sys.exit(any(found[name] < floor for name, floor in FLOORS.items()))


if __name__ == "__main__":
    main()
