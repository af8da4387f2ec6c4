"""LDND in list pairs a second, against a loop over word pairs with the same edit distance.

    python benchmarks/ldnd_speed.py DATA_FOLDER

The target is 5,000 pairs a second on one core.
"""

import random
import sys
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from rapidfuzz.distance import Levenshtein

from isophone.analytics.languages.ldnd import sounds
from isophone.ingest.reference_data import ingest_asjp
from isophone.ingest.store.connection import reading
from isophone.warehouse.lexicon import SIDES, lexical_distances

N_LISTS = 300
N_LOOPED_LISTS = 20

WordList = dict[str, list[list[str]]]


def main(data: Path) -> None:
    with TemporaryDirectory() as folder:
        db = Path(folder) / "asjp.duckdb"
        ingest_asjp(db, data / "asjp" / "asjp-v20.zip")
        with reading(db) as con:
            full = con.execute("select doculect from raw.asjp_doculects where n_concepts >= 28")
            names = random.Random(0).sample(sorted(name for (name,) in full.fetchall()), N_LISTS)
            pairs = pa.table(list(zip(*combinations(sorted(names), 2), strict=True)), SIDES)
            lexical_distances(con, pairs[:1])  # loads the libraries
            start = time.process_time()
            table = lexical_distances(con, pairs)
            rate = len(table) / (time.process_time() - start)
            lists = {name: word_list(con, name) for name in sorted(names[:N_LOOPED_LISTS])}

    start = time.process_time()
    looped = {(a, b): looped_ldnd(lists[a], lists[b]) for a, b in combinations(lists, 2)}
    looped_rate = len(looped) / (time.process_time() - start)

    ours = {(row["doculect_a"], row["doculect_b"]): row["ldnd"] for row in table.to_pylist()}
    gap = max(abs(ours[pair] - value) for pair, value in looped.items())
    print(f"isophone, {len(table):,} pairs read from the warehouse: {rate:,.0f} pairs a second")
    print(f"loop over word pairs, {len(looped):,} pairs: {looped_rate:,.0f} pairs a second")
    print(f"ratio: {rate / looped_rate:.0f}; largest difference: {gap:.6f}")


def word_list(con: Connection, doculect: str) -> WordList:
    query = (
        "select concept, form from raw.asjp_forms "
        "where doculect = ? and synonym <= 2 and not is_loan"
    )
    words = defaultdict(list)
    for concept, form in con.execute(query, [doculect]).fetchall():
        words[concept].append(sounds(form))
    return words


def looped_ldnd(first: WordList, second: WordList) -> float:
    by_sameness = defaultdict(list)
    for concept_a, words_a in first.items():
        for concept_b, words_b in second.items():
            apart = [Levenshtein.normalized_distance(a, b) for a in words_a for b in words_b]
            by_sameness[concept_a == concept_b].append(sum(apart) / len(apart))
    return fmean(by_sameness[True]) / fmean(by_sameness[False])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
