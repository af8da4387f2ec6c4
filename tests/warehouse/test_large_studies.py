"""A large study takes other paths, which must give the numbers of a small one."""

import numpy as np
import pytest
from generated import ingest_vectors, vector_table

from isophone.warehouse import vectors

LANGUAGES = ["fin", "ekk", "hun", "spa", "ita", "deu", "nld", "rus", "pol", "tur", "tha"]
MODELS = [
    *("int_clip_selection", "int_speech_distances", "int_fid", "int_tree_nodes"),
    *("leave_one_out", "mantel_tests", "components"),
]


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_threads_and_vectors_on_disk_change_no_number(warehouse, db, monkeypatch, recipe):
    ingest_vectors(warehouse, vector_table(LANGUAGES, clips=[30] * 10 + [3]))

    def results():
        warehouse.build(recipe=recipe, n_permutations=19)
        tables = (f"main{'_intermediate' * name.startswith('int_')}.{name}" for name in MODELS)
        return [warehouse.sql(f"from {table} order by all") for table in tables]

    small = results()
    monkeypatch.setattr(vectors, "MOST_BYTES_IN_MEMORY", 5000)
    monkeypatch.setattr(vectors, "BYTES_TOUCHED_AT_ONCE", 4096)
    monkeypatch.setattr("isophone.analytics.threads.FEWEST_LANGUAGES", 0)
    assert results() == small


def test_vectors_on_disk_are_picked_and_interleaved(monkeypatch):
    monkeypatch.setattr(vectors, "MOST_BYTES_IN_MEMORY", 100)
    rng = np.random.default_rng(0)
    first, second, order = rng.random((3000, 4)), rng.random((50, 4)), rng.permutation(3050)
    both = vectors.interleaved(first, second, order)
    assert isinstance(both, np.memmap)
    picked = vectors.picked(both, order.argsort()[:3000])
    np.testing.assert_array_equal(picked[:], first)


def test_vectors_of_over_2_gb_are_kept_on_disk():
    room = vectors.room_for(np.int32(1_060_000), np.empty((0, 512), np.float32))
    assert isinstance(room, np.memmap)
