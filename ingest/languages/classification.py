"""Glottolog's tree of families, languages and dialects, built in or from an ingested release."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.languages.shipped import shipped_rows


class Languoid(NamedTuple):
    glottocode: str
    parent: str | None
    name: str
    level: str
    latitude: float | None
    longitude: float | None
    macroarea: str | None


Tree = Mapping[str, Languoid]


@cache
def built_in_tree() -> Tree:
    return {
        code: Languoid(code, parent or None, name, level, _degrees(y), _degrees(x), area or None)
        for code, parent, name, level, y, x, area in shipped_rows("languoids.csv.gz")
    }


@cache
def contact_languages() -> frozenset[str]:
    """The glottocodes of creoles, pidgins and mixed languages, and of groups of them."""
    return frozenset(code for code, _ in shipped_rows("contact_languages.csv"))


def official_tree(con: Connection) -> Tree:
    """Empty until a release is ingested."""
    rows = con.execute(f"select {', '.join(Languoid._fields)} from raw.glottolog").fetchall()
    return {row[0]: Languoid(*row) for row in rows}


def lineage(tree: Tree, glottocode: str | None) -> list[Languoid]:
    """From the family down to the languoid itself. Empty if the tree lacks it."""
    path = []
    while glottocode and glottocode in tree:
        path.append(tree[glottocode])
        glottocode = path[-1].parent
    return path[::-1]


def _degrees(text: str) -> float | None:
    return float(text) if text else None
