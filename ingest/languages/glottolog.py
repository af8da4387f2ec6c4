"""Glottolog's CLDF release (Hammarström, Forkel, Haspelmath & Bank; https://glottolog.org)."""

import re
from importlib.resources.abc import Traversable
from pathlib import Path

import newick

from isophone.ingest.languages import cldf
from isophone.ingest.languages.store import insert_rows
from isophone.ingest.store.connection import mark_changed, writing

GLOTTOLOG = cldf.Dataset(
    name="glottolog",
    title="Glottolog",
    files=("languages.csv", "classification.nex"),
    version_in_citation=r"Glottolog (\d+(?:\.\d+)*)",
    url="https://zenodo.org/api/records/14006636/files/glottolog/glottolog-cldf-v5.1.zip/content",
    archive_hash="md5:7d75376524d39f892dc9013adf0f2d2b",
    languages_sha256="b5cb2e35d74d97d590469d3a219e16dd93629adf1e247c25a3da27327758c5e7",
)
COLUMNS = (
    "ID",
    "Name",
    "Level",
    "Latitude",
    "Longitude",
    "Macroarea",
    "ISO639P3code",
    "Family_ID",
    "Language_ID",
)


def ingest_glottolog(db: Path, path: Path | None) -> str:
    """Replace the warehouse's Glottolog with a CLDF folder or zip, or with the pinned download."""
    with cldf.opened(GLOTTOLOG, path) as folder:
        release = cldf.read_release(folder, GLOTTOLOG)
        parents = _parents(folder / "classification.nex")
        languoids = cldf.read_columns(folder / "languages.csv", COLUMNS).to_pylist()
        rows = [_row(languoid, parents) for languoid in languoids]
        if not rows:
            raise ValueError("languages.csv has no rows")

    with writing(db) as con:
        con.execute("delete from raw.glottolog")
        insert_rows(con, "raw.glottolog", rows)
        release.record(con)
        mark_changed(con)
    n_languages = sum(languoid["Level"] == "language" for languoid in languoids)
    return f"Glottolog {release.version or 'of unknown version'}: {n_languages:,} languages."


def _parents(nexus: Traversable) -> dict[str, str]:
    trees = re.findall(r"^\s*tree .*?(\(.*;)", nexus.read_text(encoding="utf-8-sig"), re.MULTILINE)
    return {
        child.name: node.name
        for root in newick.loads("".join(trees))
        for node in root.walk()
        for child in node.descendants
    }


def _row(languoid: dict[str, str], parents: dict[str, str]) -> tuple[object, ...]:
    if not (languoid["ID"] and languoid["Name"] and languoid["Level"]):
        raise ValueError("a row of languages.csv lacks its ID, Name or Level")
    # The trees hold neither dialects nor isolates.
    is_dialect = languoid["Level"] == "dialect"
    parent = languoid["Language_ID"] if is_dialect else parents.get(languoid["ID"])
    if languoid["Family_ID"] and not parent and languoid["Level"] == "language":
        raise ValueError(f"classification.nex lacks {languoid['ID']}")
    return (
        languoid["ID"],
        parent or languoid["Family_ID"],
        languoid["Name"],
        languoid["Level"],
        languoid["Latitude"] and float(languoid["Latitude"]),
        languoid["Longitude"] and float(languoid["Longitude"]),
        languoid["Macroarea"],
        languoid["ISO639P3code"],
    )
