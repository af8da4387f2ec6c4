"""Languages' phonemes or features, from a CLDF StructureDataset or a plain table."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.ingest.languages.cldf import Dataset, opened, read_columns, read_release
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.measures.feature_tables import read_features
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.tables.cells import MISSING
from isophone.ingest.tables.parquet import PARQUET_SUFFIXES
from isophone.ingest.tables.reading import TABLE_SUFFIXES

DATASET = Dataset("typology", "a CLDF StructureDataset", ("values.csv",))
UNKNOWN = {*MISSING, None} - {"-"}  # in a release, a dash is the opposite of +
INVENTORIES = ("Contribution_ID", "Inventory_ID")
# Only some of PHOIBLE's sources list tones, so they would tell sources apart and not languages.
TONE = re.compile("[˥-˩↓]")

Profile = dict[str, str]  # one language's value of each feature
Row = dict[str, Any]


def read_typology(path: Path, own_labels: Mapping[str, str]) -> Measure:
    if not path.exists():
        raise IsophoneError(f"There is nothing at {path}. Check the path.")
    if path.name == "values.csv" and path.with_name("languages.csv").exists():
        path = path.parent
    is_table = path.suffix.lower() in (*TABLE_SUFFIXES, *PARQUET_SUFFIXES)
    measure = read_features(path, own_labels) if is_table else _of_cldf(path)
    if len({value.label for value in measure.values}) < 2:
        raise IsophoneError(f"{path} has values for under two languages. Check the file.")
    return measure


def _of_cldf(path: Path) -> Measure:
    with opened(DATASET, path) as folder:
        release = read_release(folder, DATASET)
        columns = ["Language_ID", "Parameter_ID", "Value", "Code_ID", *INVENTORIES]
        rows = read_columns(folder / "values.csv", columns, required=3).to_pylist()
        languages = _by_id(folder, "languages.csv", "Name", "Glottocode", "ISO639P3code")
        features = _by_id(folder, "parameters.csv", "Name")
        codes = _by_id(folder, "codes.csv", "Name", "Description")
    rows = [row for row in rows if row["Value"] not in UNKNOWN]
    # In an inventory, each value only repeats the name of its phoneme.
    is_inventory = not codes and all(
        row["Value"] == features.get(row["Parameter_ID"], {}).get("Name") for row in rows
    )
    entries = map_reduce(
        rows, lambda row: (row["Language_ID"], is_inventory and tuple(map(row.get, INVENTORIES)))
    )
    profiles = map_reduce(
        entries.items(),
        lambda entry: _identity(entry[0][0], languages.get(entry[0][0], {})),
        lambda entry: _profile(entry[1], features, codes, is_inventory),
        _most_typical if is_inventory else lambda found: max(found, key=len),
    )
    measure = _with_shares(profiles, is_inventory)
    return replace(measure, licence=release.licence, citation=release.citation)


def _by_id(folder: Traversable, name: str, *columns: str) -> dict[str, Row]:
    if not (folder / name).is_file():
        return {}
    rows = read_columns(folder / name, ["ID", *columns], required=1).to_pylist()
    return {row["ID"]: row for row in rows}


def _identity(entry: str, language: Row) -> tuple[str, str]:
    """An entry's label and key. The ISO code leads from a dialect's entry to its language."""
    label = language.get("Glottocode") or language.get("ISO639P3code") or language.get("Name")
    return label or entry, resolve_label(language.get("ISO639P3code") or label or entry).key


def _profile(
    rows: list[Row], features: dict[str, Row], codes: dict[str, Row], is_inventory: bool
) -> Profile:
    if is_inventory:
        return {row["Value"]: "" for row in rows if not TONE.search(row["Value"])}
    return map_reduce(
        rows,
        lambda row: _feature_name(row["Parameter_ID"], features),
        lambda row: _meaning(codes.get(row["Code_ID"], {})) or row["Value"],
        lambda values: " and ".join(sorted(set(values))),
    )


def _meaning(code: Row) -> str | None:
    """Grambank's codes are named by their digits, and described as absent or present."""
    name = code.get("Name") or ""
    return name if name and not name.isdecimal() else code.get("Description") or name


def _feature_name(feature: str, features: dict[str, Row]) -> str:
    """With its id, since two features may have one name."""
    name = features.get(feature, {}).get("Name")
    return f"{name} ({feature})" if name else feature


def _most_typical(inventories: list[Profile]) -> Profile:
    """The one that shares most with the others, or on a tie the first."""

    def agreement(own: Profile) -> float:
        shares = (len(own.keys() & other) / len(own.keys() | other) for other in inventories)
        return round(sum(shares), 9)

    return max(inventories, key=agreement)


def _with_shares(profiles: Mapping[tuple[str, str], Profile], is_inventory: bool) -> Measure:
    values = [Value(*entry, *item) for entry, own in profiles.items() for item in own.items()]
    return Measure("inventory" if is_inventory else "features", values).with_shares()
