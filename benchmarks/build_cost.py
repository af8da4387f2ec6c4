"""The time and memory of a whole `isophone build`.

    python benchmarks/build_cost.py DATA_FOLDER [SIZE ...] [--recipe paper]

A size is `atlas`, for the 54 real languages, or a number of generated clips for each of the 106
languages of Törö et al., with 512 dimensions. The default is `atlas 1000 10000`. The targets on
two cores are 45 s for the atlas, 5 minutes and 4 GB for 1000, and at most ten times that cost for
10000, which needs about 6 GB of disk.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from common_voice_atlas import ingest_common_voice

from isophone import Warehouse

DIMENSIONS = 512
CLIPS_OF_SPEAKER = 3
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("language", "speaker", "gender"), pa.string()),
        "embedding": pa.list_(pa.float32(), DIMENSIONS),
    }
)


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


def isophone(db: Path, *arguments: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak gigabytes of one command in a process of its own."""
    command = [sys.executable, "-m", "isophone", *arguments, "--db", str(db)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"isophone {' '.join(arguments)} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    seconds = time.perf_counter() - start
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9


def ingest(db: Path, size: str, data: Path) -> None:
    if size == "atlas":
        ingest_common_voice(Warehouse(db))
        return
    with (data / "paper" / "languages.csv").open(encoding="utf-8") as table:
        families = {row["iso"]: row["family"] for row in csv.DictReader(table)}
    file = db.with_name("vectors.parquet")
    write_vectors(file, families, int(size))
    isophone(db, "ingest", "embeddings", str(file), "--encoder", "generated")
    file.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description="The time and memory of a whole build.")
    parser.add_argument("data", type=Path)
    parser.add_argument("sizes", nargs="*", default=["atlas", "1000", "10000"])
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    arguments = parser.parse_args()
    print("| Size | Seconds | CPU seconds | Peak GB |\n|---|---|---|---|")
    for size in arguments.sizes:
        with TemporaryDirectory() as folder:
            db = Path(folder) / "benchmark.duckdb"
            ingest(db, size, arguments.data)
            seconds, cpu, peak = isophone(db, "build", "--recipe", arguments.recipe)
        print(f"| {size} | {seconds:.1f} | {cpu:.1f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main()
