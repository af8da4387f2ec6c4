import os
import shutil
import signal
from pathlib import Path

import pytest
from common_voice_atlas import ingest_common_voice
from filelock import FileLock

from isophone import Warehouse

# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These take minutes. Started last, they would keep one core busy long after the others are done.
SLOWEST_FILES = {"test_any_sequence.py"}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="session")
def data():
    """The folder of real speech, reference releases and expected values."""
    folder = os.environ.get("ISOPHONE_TEST_DATA")
    if not folder:
        pytest.skip("set ISOPHONE_TEST_DATA to run the tests on real data")
    return Path(folder).resolve(strict=True)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Make a file once for the whole run, however many workers ask. Treat it as read-only."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def make_once(name, make):
        path = folder / name
        with FileLock(folder / f"{name}.lock"):
            if not (folder / f"{name}.done").exists():
                path.unlink(missing_ok=True)
                make(path)
                (folder / f"{name}.done").touch()
        # A copy for each worker, since even a reader's lock would get in another's way.
        return Path(shutil.copy(path, tmp_path_factory.mktemp("warehouse")))

    return make_once


@pytest.fixture(scope="session")
def atlas_db(once):
    """The 54 Common Voice languages of the atlas, fully built."""

    def make(db):
        ingest_common_voice(Warehouse(db))
        Warehouse(db).build()

    return once("atlas.duckdb", make)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "test.duckdb"


@pytest.fixture(autouse=True)
def no_ambient_warehouse(monkeypatch):
    monkeypatch.delenv("ISOPHONE_DB", raising=False)


@pytest.fixture
def warehouse(db):
    return Warehouse(db)


@pytest.fixture
def embedder(monkeypatch):
    """Puts a stand-in for the encoder into the real pipeline."""
    from sounds import SpectrumEmbedder

    stand_in = SpectrumEmbedder()
    monkeypatch.setattr("isophone.ingest.steps.embedding.open_embedder", stand_in.open)
    return stand_in


@pytest.fixture(scope="session")
def villages_db(once):
    """The survey of tests/villages.py, built by village."""
    from generated import ingest_vectors
    from villages import village_table

    def make(db):
        ingest_vectors(Warehouse(db), village_table())
        Warehouse(db).build(unit="village")

    return once("villages.duckdb", make)


@pytest.fixture(scope="session")
def placed_db(once):
    from field_work import place_and_build

    return once("placed.duckdb", place_and_build)
