from contextlib import ExitStack

import duckdb
import pytest
from queries import embedded, notebook, rows, run_interrupted
from sounds import write_corpus

from isophone import IsophoneError, Warehouse
from isophone.ingest.store.connection import writing


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Three batches of four clips."""
    monkeypatch.setattr("isophone.ingest.audio.jobs.JOB_S", 20)
    return write_corpus(tmp_path / "corpus", {"fi": 6, "et": 6})


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("isophone.ingest.store.connection.LOCK_WAIT_S", 0.2)


@pytest.mark.parametrize(
    ("fault", "function", "call", "left"),
    [
        ("kill", "isophone.ingest.store.rules.plan_clips", 1, 0),
        ("kill", "isophone.ingest.store.spool.store_vectors", 1, 8),
        ("kill", "isophone.ingest.store.spool.Spool.add", 2, 4),
        ("interrupt", "isophone.ingest.store.spool.store_vectors", 1, 8),
        ("full", "isophone.ingest.store.rules.plan_clips", 1, 0),
        ("full", "isophone.ingest.store.spool.store_vectors", 1, 8),
        ("full", "isophone.ingest.store.spool.Spool.add", 2, 4),
    ],
)
def test_the_same_command_finishes_a_broken_ingest(
    warehouse, embedder, corpus, db, tmp_path, fault, function, call, left
):
    broken = run_interrupted(fault, function, call, "ingest", "audio", corpus, "--db", db)
    assert broken.returncode == {"kill": -9, "interrupt": 130, "full": 1}[fault], broken.stderr
    assert "Traceback" not in broken.stderr
    assert fault == "kill" or "carries on" in broken.stderr
    assert "Unfinished" in str(warehouse.status())

    assert warehouse.ingest(corpus).n_new_clips == left
    assert "Unfinished" not in str(warehouse.status())
    assert [path.name for path in tmp_path.glob("test.*")] == [db.name]
    unbroken = Warehouse(tmp_path / "unbroken.duckdb")
    unbroken.ingest(corpus)
    assert embedded(db) == embedded(unbroken.path)
    for query in (f"from raw.{table} order by all" for table in ("measurements", "acoustics")):
        assert rows(db, query) == rows(unbroken.path, query)


def test_another_process_can_open_the_file_during_an_ingest(warehouse, embedder, corpus, db):
    visits = []

    def visit():
        with notebook(db) as process:
            visits.append(process.pid)

    embedder.after_batch = visit
    assert warehouse.ingest(corpus).n_new_clips == 12
    assert len(visits) == 3


def test_a_notebook_left_open_is_named_and_costs_no_embedding(
    warehouse, embedder, corpus, db, impatient
):
    with ExitStack() as stack:
        holders = []
        embedder.after_batch = lambda: holders or holders.append(stack.enter_context(notebook(db)))
        with pytest.raises(IsophoneError, match="held by") as raised:
            warehouse.ingest(corpus)
        assert f"PID {holders[0].pid}" in str(raised.value)
    assert warehouse.ingest(corpus).n_clips == 12
    assert len(embedder.heard) == 12


def test_a_connection_in_the_same_program_is_explained(warehouse, embedder, corpus, db, impatient):
    warehouse.ingest(corpus)
    with duckdb.connect(db), pytest.raises(IsophoneError, match="elsewhere in this program"):
        warehouse.status()


def test_a_newer_format_is_refused_untouched(warehouse, embedder, corpus, db):
    with writing(db) as con:
        con.execute("update raw.meta set value = 99 where key = 'format_version'")
    before = db.read_bytes()
    for action in (lambda: warehouse.ingest(corpus), warehouse.build, warehouse.status):
        with pytest.raises(IsophoneError, match="newer isophone"):
            action()
    assert db.read_bytes() == before


def test_a_file_that_is_no_warehouse_is_refused_untouched(warehouse, embedder, corpus, db):
    db.write_text("my notes")
    with pytest.raises(IsophoneError, match="Cannot open"):
        warehouse.ingest(corpus)
    assert db.read_text() == "my notes"
    db.unlink()
    duckdb.connect(db).execute("create table mine (x int)").close()
    with pytest.raises(IsophoneError, match="not an isophone warehouse"):
        warehouse.ingest(corpus)


@pytest.mark.parametrize("name", ["raw.duckdb", "main.duckdb", "it's.duckdb"])
def test_a_name_that_dbt_cannot_use_is_refused_before_any_work(embedder, corpus, tmp_path, name):
    with pytest.raises(IsophoneError, match="Choose another name"):
        Warehouse(tmp_path / name).ingest(corpus)
    assert not embedder.heard


@pytest.mark.parametrize("holder", ["PID 0", " (PID 0)", "/usr/bin/R (PID 0)"])
def test_a_lock_held_from_another_container_is_a_lock(db, monkeypatch, impatient, holder):
    def refuse(*_, **__):
        raise duckdb.IOException(
            f'IO Error: Could not set lock on file "{db}": Conflicting lock is held in {holder}.'
        )

    db.touch()
    monkeypatch.setattr(duckdb, "connect", refuse)
    with pytest.raises(IsophoneError, match=r"held by another program.*Close that"):
        Warehouse(db).status()
