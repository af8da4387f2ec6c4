"""Remake the shipped LDND table, and the choice of word lists that goes with it.

    python scripts/build_ldnd_table.py ASJP_CLDF_FOLDER_OR_ZIP

It covers the languages of corpus_labels.csv, varieties.csv and the built-in atlas, and those with a
two-letter code, under both rules of choice.
"""

import csv
import sys
from itertools import combinations_with_replacement
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection as Connection

from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.ingest.languages import resolve_labels
from isophone.ingest.languages.shipped import DATA, shipped_rows
from isophone.ingest.reference_data import ingest_asjp
from isophone.ingest.store.connection import reading
from isophone.warehouse.facts import Rule, language_facts
from isophone.warehouse.lexicon import SIDES, lexical_distances


def main(release: Path) -> None:
    keys = covered_languages()
    with TemporaryDirectory() as folder:
        db = Path(folder) / "asjp.duckdb"
        print(ingest_asjp(db, release))
        with reading(db) as con:
            doculects = write_choices(con, keys)
            write_distances(con, doculects)
    print(f"Wrote {len(doculects)} word lists for {len(keys)} languages.")


def covered_languages() -> list[str]:
    labels = [label for _, row in shipped_rows("corpus_labels.csv") for label in row.split()]
    labels += [key for key, *_ in shipped_rows("varieties.csv")]
    labels += atlas_named(DEFAULT_ENCODER).clips["language"].unique().to_pylist()
    other_codes = [code for row in shipped_rows("codes.csv.gz") for code in row[3].split()]
    labels += [code for code in other_codes if len(code) == 2]
    return sorted({language.key for language in resolve_labels(labels).values()})


def write_choices(con: Connection, keys: list[str]) -> list[str]:
    standard, first = (
        [row["asjp_doculect"] for row in language_facts(con, keys, word_list=rule).values()]
        for rule in get_args(Rule)
    )
    with (DATA / "word_lists.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("language", "standard", "first"), *zip(keys, standard, first, strict=True)]
        csv.writer(file, lineterminator="\n").writerows(rows)
    return sorted(set(filter(None, standard + first)))


def write_distances(con: Connection, doculects: list[str]) -> None:
    pairs = pa.table(list(zip(*combinations_with_replacement(doculects, 2), strict=True)), SIDES)
    table, with_loans = (lexical_distances(con, pairs, keep_loans) for keep_loans in (False, True))
    for column in ("ldnd", "n_concepts"):
        table = table.append_column(f"{column}_with_loans", with_loans[column])
    pq.write_table(table, DATA / "ldnd.parquet", compression="zstd", compression_level=19)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
