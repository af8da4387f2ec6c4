"""Languages' phonemes or features, from a CLDF StructureDataset or a plain table."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.ingest.languages.cldf import Dataset, opened, read_columns, read_release
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.measures.labels import keys_of, label_of
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.tables.reading import MISSING, TABLE_SUFFIXES, parse_number, read_grid

DATASET = Dataset("typology", "a CLDF StructureDataset", ("values.csv",))
UNKNOWN = {*MISSING, "?", None} - {"-"}  # beside +, a dash is a value
# A column of whole numbers holds codes, as in WALS, unless it has more different ones than this.
MOST_CODES = 10

Profile = dict[str, str]  # one language's value of each feature
Row = dict[str, Any]


def read_typology(path: Path, own_labels: Mapping[str, str]) -> Measure:
    if not path.exists():
        raise IsophoneError(f"There is nothing at {path}. Check the path.")
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    measure = _of_table(path, own_labels) if is_table else _of_cldf(path)
    if len({value.label for value in measure.values}) < 2:
        raise IsophoneError(f"{path} has values for under two languages. Check the file.")
    return measure


def _of_cldf(path: Path) -> Measure:
    with opened(DATASET, path) as folder:
        release = read_release(folder, DATASET)
        columns = ["Language_ID", "Parameter_ID", "Value", "Code_ID", "Contribution_ID"]
        rows = read_columns(folder / "values.csv", columns, required=3).to_pylist()
        languages = _by_id(folder, "languages.csv", "Name", "Glottocode", "ISO639P3code")
        features, codes = (_by_id(folder, name, "Name") for name in ("parameters.csv", "codes.csv"))
    rows = [row for row in rows if row["Value"] not in UNKNOWN]
    # In an inventory, each value only repeats the name of its phoneme.
    is_inventory = not codes and all(
        row["Value"] == features.get(row["Parameter_ID"], {}).get("Name") for row in rows
    )
    entries = map_reduce(rows, lambda row: (row["Language_ID"], is_inventory and row[columns[4]]))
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
        return {row["Value"]: "" for row in rows}
    return map_reduce(
        rows,
        lambda row: _feature_name(row["Parameter_ID"], features),
        lambda row: codes.get(row["Code_ID"], {}).get("Name") or row["Value"],
        lambda values: " and ".join(sorted(set(values))),
    )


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


def _of_table(path: Path, own_labels: Mapping[str, str]) -> Measure:
    """The first column names the languages, and every other is a feature."""
    table = read_grid(path)
    titles, profiles = dict(zip(table.columns, table.titles, strict=False)), dict[str, Profile]()
    for row in table.rows:
        (_, label), *cells = row.cells.items()
        if row.problem or not label or label_of(label) in profiles:
            fault = f"line {row.line} {f'repeats {label}' if label else 'has no language'}"
            raise IsophoneError(f"{path}: {row.problem or fault}. Give each language one row.")
        known = ((name, cell) for name, cell in cells if cell not in UNKNOWN)
        profiles[label_of(label)] = dict(known)
    keys = keys_of(profiles, own_labels, path)
    measure = _with_shares({(label, keys[label]): own for label, own in profiles.items()}, False)
    columns = map_reduce(measure.values, lambda one: one.feature, lambda one: one.value, set)
    if amounts := [name for name, cells in columns.items() if _are_amounts(cells)]:
        notify(f"Compared as amounts, not as categories: {listed([titles[n] for n in amounts])}.")

    def typed(one: Value) -> Value:
        named = one._replace(feature=titles[one.feature] or one.feature)
        if one.feature not in amounts:
            return named
        number = parse_number(one.value or "", f"{path}, {one.label}", table.decimal_mark)
        return named._replace(value=None, number=number, world_share=None)

    return replace(measure, values=list(map(typed, measure.values)))


def _are_amounts(cells: set[Any]) -> bool:
    are_numbers = all(re.fullmatch(r"[-−]?\d+([.,]\d+)?", cell) for cell in cells)
    return are_numbers and (len(cells) > MOST_CODES or any(re.search("[.,]", c) for c in cells))
