"""Ingesting facts about languages: releases, overrides, typology and distances."""

from pathlib import Path

from isophone.base.errors import IsophoneError
from isophone.base.progress import counted, listed, notify
from isophone.base.text import composed
from isophone.ingest.languages.asjp import read_asjp
from isophone.ingest.languages.glottolog import read_glottolog
from isophone.ingest.languages.overrides import check_overrides, read_overrides, unit_values
from isophone.ingest.measures.matrices import read_matrix
from isophone.ingest.measures.records import check_name
from isophone.ingest.measures.typology import read_typology
from isophone.ingest.store.connection import ensure_warehouse, reading, writing
from isophone.ingest.store.measures import own_labels, store_measure
from isophone.ingest.store.reference_data import store_asjp, store_glottolog, store_overrides


def ingest_glottolog(db: Path, path: Path | None) -> str:
    """Store a CLDF folder or zip. With no path, download the pinned release."""
    release, rows = read_glottolog(path)
    with writing(db) as con:
        store_glottolog(con, release, rows)
    n_languages = sum(row.level == "language" for row in rows)
    return f"Glottolog {release.version or 'of unknown version'}: {n_languages:,} languages."


def ingest_asjp(db: Path, path: Path | None) -> str:
    """Store a CLDF folder or zip. With no path, download the pinned release."""
    release, tables = read_asjp(path)
    with writing(db) as con:
        if not (n_lists := store_asjp(con, release, tables)):
            raise IsophoneError(
                f"{path} has no words for ASJP's 40 core concepts, which parameters.csv marks "
                "with *. Give the official CLDF folder or zip, unchanged."
            )
    return f"ASJP {release.version or 'of unknown version'}: {n_lists:,} word lists."


def ingest_overrides(db: Path, path: Path) -> str:
    """Store the user's table of overrides. A table with only a header clears them."""
    overrides = read_overrides(path)
    with writing(db) as con:
        values = unit_values(con, overrides.values())
        checked = check_overrides(con, overrides, values)
        store_overrides(con, checked)
        present = {key for (key,) in con.execute("select language from raw.languages").fetchall()}
    if values:
        notify(f"Taken as values for --unit, not as languages: {listed(sorted(values))}.")
    if absent := [row.language for row in checked if row.language not in present | values]:
        notify(f"Not in the warehouse, so overridden only once ingested: {', '.join(absent)}.")
    return f"Overrides for {counted(len(checked), 'language')}."


def ingest_measure(db: Path, path: Path, name: str, is_typology: bool) -> str:
    """Store a typological dataset, or the user's own distances, as a further measure."""
    check_name(name := composed(name), may_replace_shipped=is_typology)
    labels = {}
    if db.exists():
        ensure_warehouse(db)
        with reading(db) as con:
            labels = own_labels(con)
    measure = (read_typology if is_typology else read_matrix)(path, labels)
    with writing(db) as con:
        store_measure(con, name, measure)
    keys = {value.language for value in measure.values}
    known = f", of which the warehouse has {len(keys & set(labels.values())):,}" if labels else ""
    what = {"inventory": "phonemes", "features": "features", "matrix": "distances"}[measure.kind]
    return f"{name}: the {what} of {counted(len(keys), 'language')}{known}."
