"""How well `place` hears the language and not the recording, on speech that the atlas lacks.

    python benchmarks/placement_scorecard.py DATA_FOLDER [ENCODER]

Field word lists and FLEURS sentences go through the real command into an empty warehouse.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from isophone import Warehouse
from isophone.warehouse.tables import Row


def nearest(warehouse: Warehouse, corpus: Path, encoder: str | None) -> list[Row]:
    result = warehouse.place(corpus / "manifest.csv", encoder=encoder)
    placements = result.placements.to_pylist()
    rows = []
    for about in result.placed_sets.to_pylist():
        ranking = [row for row in placements if row["language"] == about["language"]]
        known = {
            "has_family": any(row["same_family"] for row in ranking),
            "in_atlas": any(row["neighbor"] == about["language"] for row in ranking),
        }
        rows.append(about | ranking[0] | known)
    for row in rows:
        print(
            f"  {row['language']} -> {row['neighbor']}{'*' if row['same_family'] else ' '} "
            f"{row['distance']:.2f}  p {row['p_nearest']:.2f}  {row['duration_s']:4.0f} s  "
            f"{row['verdict']}"
        )
    return rows


def by_verdict(rows: list[Row]) -> None:
    for verdict, count in Counter(row["verdict"] for row in rows).most_common():
        right = sum(bool(row["same_family"]) for row in rows if row["verdict"] == verdict)
        print(f"  {verdict}: {count}, of which {right} are nearest to their own family")


def main(data: str, encoder: str | None = None) -> None:
    with TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder, "scorecard.duckdb"))
        words = nearest(warehouse, Path(data, "speech/words"), encoder)
        fleurs = nearest(warehouse, Path(data, "speech/fleurs"), encoder)

    findable = [row for row in words if row["has_family"]]
    right = sum(row["same_family"] for row in findable)
    hubs = Counter(row["neighbor"] for row in words if not row["same_family"]).most_common(1)
    print(f"Word lists nearest to their own family: {right} of {len(findable)}")
    print(f"Most lists from other families on one reference: {hubs}")
    by_verdict(words)
    inside = [row for row in fleurs if row["in_atlas"]]
    found = sum(row["neighbor"] == row["language"] for row in inside)
    print(f"FLEURS languages in the atlas that find themselves: {found} of {len(inside)}")
    by_verdict(inside)
    print("FLEURS languages outside the atlas:")
    by_verdict([row for row in fleurs if not row["in_atlas"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
