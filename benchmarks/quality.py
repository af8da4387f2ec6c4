"""How good the default recipe's distances are. Exits with 1 if a figure is under its floor.

    python benchmarks/quality.py WAREHOUSE

The warehouse must be built, by `isophone run` on the 54 languages.
"""

import sys
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats
from isophone.base.sql import scalar
from isophone.ingest.store.connection import reading
from isophone.warehouse.distances.samples import refitted_distances
from isophone.warehouse.settings import Settings
from isophone.warehouse.spaces.fitting import nuisance_of
from isophone.warehouse.spaces.studies import Study
from isophone.warehouse.study.atlas import atlas_of
from isophone.warehouse.study.clips import Clips, read_clips
from isophone.warehouse.tables import rows_of, where

FLOORS = {"combined r": 0.46, "subfamily": 0.80, "split-half": 0.87}
SPLITS = 10

COMBINED_R = """
    select emb_geo_lex from distance_correlations where encoder = ? and language_group = 'Overall'
"""
SUBFAMILY = """
    with neighbors as (
        select
            arg_min(a.subfamily = b.subfamily, lda_cosine) as is_nearest,
            bool_or(a.subfamily = b.subfamily) as has_relative
        from language_distances
        inner join languages as a on a.language = language_a
        inner join languages as b on b.language = language_b
        where encoder = ?
        group by language_a
    )
    select avg(is_nearest::integer) from neighbors where has_relative
"""


def split_half(clips: Clips, nuisance: Floats | None, seed: int) -> float:
    """Correlation of two matrices, each fitted on half of every language's speakers."""
    rng = np.random.default_rng(seed)
    clips, speakers = clips.known_speakers()
    first = np.zeros(len(clips), bool)
    for code in range(len(clips.names)):
        first |= np.isin(speakers, rng.permutation(np.unique(speakers[clips.codes == code]))[::2])
    pairs = np.triu_indices(len(clips.names), 1)
    halves = (Study("", Settings(), half, None, nuisance) for half in (clips[first], clips[~first]))
    matrices = [refitted_distances(half)[pairs] for half in halves]
    return float(np.corrcoef(matrices[0], matrices[1])[0, 1])


def figures(con: Connection, encoder: str) -> dict[str, float]:
    vectors = con.sql(
        "from main_intermediate.int_study_vectors where encoder = ?", params=[encoder]
    )
    clips = read_clips(vectors)
    (row,) = rows_of(where(con.sql("from main_intermediate.int_encoders"), encoder=encoder))
    nuisance = nuisance_of(atlas_of(row, row["vector_name"]), Settings(), clips)
    return {
        "combined r": scalar(con, COMBINED_R, [encoder]),
        "subfamily": scalar(con, SUBFAMILY, [encoder]),
        "split-half": float(np.mean([split_half(clips, nuisance, seed) for seed in range(SPLITS)])),
    }


def main(db: str) -> None:
    with reading(Path(db)) as con:
        encoders = con.execute("select encoder from spaces order by is_default desc").fetchall()
        results = [(encoder, figures(con, encoder)) for (encoder,) in encoders]
    for encoder, found in results:
        for name, value in found.items():
            print(f"{encoder}  {name:11} {value:.3f}  (floor {FLOORS[name]:.2f})")
    sys.exit(any(results[0][1][name] < floor for name, floor in FLOORS.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
