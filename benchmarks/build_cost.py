"""The time and memory of a whole `isophone build`.

    python benchmarks/build_cost.py [SIZE ...] [--recipe paper] [--keep FOLDER]

A size is `atlas`, for the default encoder's whole atlas, or languages x clips, such as 106x1000.
Those are real languages with generated vectors of 512 dimensions. 106x10000 needs about 9 GB of
disk. The peer is `dbt build` on a project of one model that does nothing.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from isophone import Warehouse
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.languages.shipped import DATA

DIMENSIONS = 512
CLIPS_OF_SPEAKER = 3
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("language", "speaker", "gender"), pa.string()),
        "embedding": pa.list_(pa.float32(), DIMENSIONS),
    }
)
EMPTY_PROJECT = {
    "dbt_project.yml": "{name: empty, profile: empty, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "empty: {target: only, outputs: {only: {type: duckdb, path: empty.duckdb}}}",
    "models/nothing.sql": "select 1 as one",
}


def write_vectors(file: Path, families: dict[str, str], n_clips: int) -> None:
    """A clip is the sum of its family, its language, its speaker and noise."""
    rng = np.random.default_rng(0)

    def noise(rows: int) -> np.ndarray:
        return rng.standard_normal((rows, DIMENSIONS), np.float32)

    centres = {family: noise(1) for family in sorted(set(families.values()))}
    speakers = np.arange(n_clips) // CLIPS_OF_SPEAKER
    with pq.ParquetWriter(file, SCHEMA) as writer:
        for language, family in families.items():
            centre = 0.3 * (centres[family] + noise(1))
            vectors = centre + 0.5 * noise(speakers[-1] + 1)[speakers] + noise(n_clips)
            columns = [
                [language] * n_clips,
                [f"{language}-{speaker}" for speaker in speakers],
                np.where(speakers % 2, "female", "male"),
                pa.FixedSizeListArray.from_arrays(vectors.ravel(), DIMENSIONS),
            ]
            writer.write_table(pa.table(columns, schema=SCHEMA))


def cost_of(*arguments: str | Path, folder: Path | None = None) -> tuple[float, float]:
    """Seconds and peak gigabytes of Python in a process of its own."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9


def families_of(n_languages: int) -> dict[str, str]:
    """Of the languages that have built-in word lists, and then of others, in a seeded order."""
    languoids = duckdb.read_csv(str(DATA / "languoids.csv.gz"))
    parents = dict(languoids.select("glottocode, parent").fetchall())
    located = languoids.filter("level = 'language' and latitude is not null")
    codes = [code for (code,) in located.order("md5(glottocode)").select("glottocode").fetchall()]
    listed = duckdb.read_csv(str(DATA / "word_lists.csv")).filter("standard is not null")
    first = {resolve_label(key).glottocode for (key,) in listed.select("language").fetchall()}

    def family(code: str) -> str:
        return family(parents[code]) if parents.get(code) else code

    return {
        code: family(code) for code in sorted(codes, key=lambda c: c not in first)[:n_languages]
    }


def ingest(db: Path, size: str) -> None:
    if size == "atlas":
        Warehouse(db).ingest_atlas()
        return
    n_languages, n_clips = map(int, size.split("x"))
    file = db.with_name("vectors.parquet")
    write_vectors(file, families_of(n_languages), n_clips)
    cost_of("-m", "isophone", "ingest", "embeddings", file, "--encoder", "generated", "--db", db)
    file.unlink()


def empty_build(folder: Path) -> float:
    (folder / "models").mkdir()
    for name, text in EMPTY_PROJECT.items():
        (folder / name).write_text(text, encoding="utf-8")
    return cost_of("-c", "from dbt.cli.main import cli; cli(['build'])", folder=folder)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="The time and memory of a whole build.")
    parser.add_argument("sizes", nargs="*", default=["atlas", "1000x20", "106x10000"])
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    parser.add_argument("--keep", type=Path, help="a folder to leave the warehouses in")
    given = parser.parse_args()
    print("| Size | Seconds | Times an empty build | Peak GB |\n|---|---|---|---|")
    for size in given.sizes:
        with TemporaryDirectory() as folder:
            db = (given.keep or Path(folder)) / f"languages-{size}.duckdb"
            if not db.exists():
                ingest(db, size)
            empty = empty_build(Path(folder))
            seconds, peak = cost_of("-m", "isophone", "build", "--recipe", given.recipe, "--db", db)
        print(f"| {size} | {seconds:.1f} | {seconds / empty:.1f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main()
