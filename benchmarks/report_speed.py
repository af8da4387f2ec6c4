"""The report on the 54 Common Voice languages from a cold process, against two stock figures.

Run as `python benchmarks/report_speed.py [WAREHOUSE]`. With no warehouse it builds those.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common_voice_atlas import ingest_common_voice

from isophone import Warehouse

REPEATS = 3
REPORT = """
import sys, pathlib
from isophone.report.page import write_report
write_report(*map(pathlib.Path, sys.argv[1:]))
"""
# What an analyst would write for a labelled heat map and a dendrogram of the same distances.
STOCK = """
import sys, duckdb, numpy
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import average, dendrogram
from scipy.spatial.distance import squareform

rows = duckdb.connect(sys.argv[1], read_only=True).sql(
    "select language_a, language_b, lda_cosine from language_distances inner join spaces "
    "using (encoder) where is_default and language_a < language_b order by all"
).fetchall()
names = sorted({name for row in rows for name in row[:2]})
distances = numpy.array([row[2] for row in rows])
figure = Figure(figsize=(16, 8), layout="constrained")
left, right = figure.subplots(1, 2)
left.imshow(squareform(distances))
left.set_xticks(range(len(names)), names, rotation=90)
left.set_yticks(range(len(names)), names)
dendrogram(average(distances), labels=names, orientation="left", ax=right)
figure.savefig(sys.argv[2])
"""


def best_seconds(script: str, *arguments: Path) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", script, *arguments], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        warehouse = Warehouse(sys.argv[1] if sys.argv[1:] else Path(folder) / "atlas.duckdb")
        if not sys.argv[1:]:
            ingest_common_voice(warehouse)
            warehouse.build()
        ours = best_seconds(REPORT, warehouse.path, page)
        stock = best_seconds(STOCK, warehouse.path, page.with_suffix(".svg"))
        n_figures = page.read_text(encoding="utf-8").count('class="picture"')
        print(f"report: {ours:.1f} s for {n_figures} figures, {page.stat().st_size / 1e6:.1f} MB")
        print(f"stock Matplotlib and SciPy: {stock:.1f} s for 2 figures")
        print(f"ratio: {ours / stock:.1f}")


if __name__ == "__main__":
    main()
