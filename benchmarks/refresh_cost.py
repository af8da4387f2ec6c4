"""The time of a build after one more language is ingested, against that of the first build.

    python benchmarks/refresh_cost.py [LANGUAGES [CLIPS]] [--keep FOLDER]

The vectors are generated about the atlas's languages, as if by the default encoder. The refreshed
marts must equal those of a build from nothing.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from build_cost import CLIPS_OF_SPEAKER, cost_of
from common_voice_atlas import default_atlas, ingest_clips

from isophone import Warehouse
from isophone.warehouse.clips import Clips

MARTS = "select table_name from duckdb_tables() where schema_name = 'main' order by 1"


def generated(language: str, n_clips: int, seed: int) -> Clips:
    """A clip is its language's mean, and a mixture of the residuals of real clips."""
    atlas, rng = default_atlas().clips, np.random.default_rng(seed)
    rows, speakers = rng.choice(len(atlas), 1000), np.arange(n_clips) // CLIPS_OF_SPEAKER
    residuals = atlas.vectors[rows] - atlas.centroids[atlas.codes[rows]]
    shares = rng.normal(size=(2, n_clips, len(rows))) / len(rows) ** 0.5
    vectors = atlas.of(language).centroids + (shares[0] + 0.3 * shares[1][speakers]) @ residuals
    ids = np.array([f"{language}-{clip:05}" for clip in range(n_clips)], object)
    labels = np.full(n_clips, language, object), ids[speakers]
    return Clips(ids, *labels, vectors.astype(np.float32), np.full(n_clips, 6.0), speakers < 0)


def different_marts(one: Path, other: Path) -> list[str]:
    def is_same(ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> bool:
        """Sums in parallel differ in their last bits, and now and then in how those round."""
        if pa.types.is_floating(ours.type) and len(ours) == len(theirs):
            return np.allclose(ours, theirs, rtol=1e-9, atol=2e-9, equal_nan=True)
        return ours == theirs

    def columns(db: Path, mart: str) -> list[pa.ChunkedArray]:
        return Warehouse(db).sql(f"from {mart} order by all").columns

    marts = Warehouse(one).sql(MARTS)[0].to_pylist()
    return [m for m in marts if not all(map(is_same, columns(one, m), columns(other, m)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="?", type=int, default=106)
    parser.add_argument("clips", nargs="?", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder to leave the warehouses in")
    given = parser.parse_args()
    *names, extra = default_atlas().clips.names[: given.languages + 1]
    with TemporaryDirectory() as folder:
        db, anew = ((given.keep or Path(folder)) / f"{name}.duckdb" for name in ("study", "anew"))
        for seed, name in enumerate(names):
            ingest_clips(Warehouse(db), generated(name, given.clips, seed))
        shutil.copy(db, anew)
        first = cost_of("-m", "isophone", "build", "--db", db)
        for each in (db, anew):
            ingest_clips(Warehouse(each), generated(extra, given.clips, len(names)))
        again = cost_of("-m", "isophone", "build", "--db", db)
        print("First build {:.1f} s in {:.2f} GB;".format(*first), end=" ")
        print("refresh {:.1f} s in {:.2f} GB:".format(*again), f"{again[0] / first[0]:.2f} of it")
        Warehouse(anew).build()
        if different := different_marts(db, anew):
            sys.exit(f"A build from nothing gives other rows in {different}.")


if __name__ == "__main__":
    main()
