"""The report from a cold process, against two stock figures, and how soon it shows a choice.

Run as `python benchmarks/report_speed.py [WAREHOUSE]`. With no warehouse it builds the 54 Common
Voice languages. `build_cost.py --keep` leaves larger ones. The choice is timed in `chromium`.
"""

import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from build_cost import cost_of
from common_voice_atlas import ingest_common_voice
from playwright.sync_api import sync_playwright

from isophone import Warehouse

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
# From a name in one of the two boxes to the frame that shows it.
CHOOSE = """
async (turn) => {
  const names = [...document.querySelectorAll("#names option")].map((option) => option.value);
  const started = performance.now();
  const input = document.getElementById(turn % 2 ? "other" : "language");
  input.value = names[(turn * 7) % names.length];
  input.dispatchEvent(new Event("change"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - started;
}
"""


def choice_times(page: Path) -> list[float]:
    """In milliseconds."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(offline=True, viewport={"width": 1366, "height": 650})
        tab.goto(page.as_uri())
        tab.wait_for_selector("body[data-drawn]", timeout=120_000)
        times = []
        for turn in range(20):
            times.append(tab.evaluate(CHOOSE, turn))
            tab.wait_for_timeout(500)
        return times


def main() -> None:
    with TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        warehouse = Warehouse(sys.argv[1] if sys.argv[1:] else Path(folder) / "atlas.duckdb")
        if not sys.argv[1:]:
            ingest_common_voice(warehouse)
            warehouse.build()
        ours, peak = cost_of("-c", REPORT, warehouse.path, page)
        stock, _ = cost_of("-c", STOCK, warehouse.path, page.with_suffix(".svg"))
        n_figures = page.read_text(encoding="utf-8").count('class="picture"')
        print(
            f"{n_figures} figures: {ours:.1f} s, {peak:.2f} GB, {page.stat().st_size / 1e6:.1f} MB"
        )
        print(f"{ours / stock:.1f} times two stock figures, which take {stock:.1f} s")
        times = choice_times(page)
        print(f"a choice: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
