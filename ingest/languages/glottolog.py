"""Glottolog's CLDF release (Hammarström, Forkel, Haspelmath & Bank; https://glottolog.org)."""

import re
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

import newick

from isophone.ingest.languages import cldf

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


class GlottologRow(NamedTuple):
    """The columns of raw.glottolog, in order."""

    glottocode: str
    parent: str | None
    name: str
    level: str  # family, language or dialect
    latitude: float | None
    longitude: float | None
    macroarea: str | None
    iso_639_3: str | None


def read_glottolog(path: Path | None) -> tuple[cldf.Release, list[GlottologRow]]:
    """Read a CLDF folder or zip. With no path, download the pinned release."""
    with cldf.opened(GLOTTOLOG, path) as folder:
        release = cldf.read_release(folder, GLOTTOLOG)
        parents = _parents(folder / "classification.nex")
        languoids = cldf.read_columns(folder / "languages.csv", COLUMNS).to_pylist()
        rows = [_row(languoid, parents) for languoid in languoids]
        if not rows:
            raise ValueError("languages.csv has no rows")
    return release, rows


def _parents(nexus: Traversable) -> dict[str, str]:
    trees = re.findall(r"^\s*tree .*?(\(.*;)", nexus.read_text(encoding="utf-8-sig"), re.MULTILINE)
    return {
        child.name: node.name
        for root in newick.loads("".join(trees))
        for node in root.walk()
        for child in node.descendants
    }


def _row(languoid: dict[str, str], parents: dict[str, str]) -> GlottologRow:
    if not (languoid["ID"] and languoid["Name"] and languoid["Level"]):
        raise ValueError("a row of languages.csv lacks its ID, Name or Level")
    # The trees hold neither dialects nor isolates.
    is_dialect = languoid["Level"] == "dialect"
    parent = languoid["Language_ID"] if is_dialect else parents.get(languoid["ID"])
    if languoid["Family_ID"] and not parent and languoid["Level"] == "language":
        raise ValueError(f"classification.nex lacks {languoid['ID']}")
    return GlottologRow(
        languoid["ID"],
        parent or languoid["Family_ID"],
        languoid["Name"],
        languoid["Level"],
        float(languoid["Latitude"]) if languoid["Latitude"] else None,
        float(languoid["Longitude"]) if languoid["Longitude"] else None,
        languoid["Macroarea"],
        languoid["ISO639P3code"],
    )
