import os
import signal
import socket
import threading
from contextlib import closing, nullcontext
from itertools import count, repeat
from unittest.mock import Mock

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from distributed import Client

from isophone.base.errors import IsophoneError
from isophone.ingest.audio.waves import load_clips
from isophone.ingest.encoders import cluster, load_encoder, open_embedder
from isophone.ingest.encoders.embedder import LocalEmbedder
from isophone.ingest.options import IngestOptions
from isophone.ingest.pipeline import ingest_audio
from isophone.ingest.spans import Clip, Span


@pytest.fixture(scope="module")
def spec(checkpoints):
    return str(checkpoints["xls-r"])


@pytest.fixture(scope="module")
def assert_complete(spec, clips):
    """Checks that results hold each clip `times` times, with the vector that it has alone."""
    encoder = load_encoder(spec)
    alone = {c.clip_id: encoder.embed(load_clips([c])).vectors["embedding"][0] for c in clips}

    def check(results, times=1):
        rows = pa.concat_tables(result.table for result in results).to_pylist()
        assert sorted(row["clip_id"] for row in rows) == sorted(list(alone) * times)
        for row in rows:
            gaps = {key: np.linalg.norm(row["embedding"] - alone[key]) for key in alone}
            assert min(gaps, key=gaps.get) == row["clip_id"]
            assert gaps[row["clip_id"]] < 0.01 * np.linalg.norm(row["embedding"])

    return check


def stored_vectors(db):
    with duckdb.connect(db, read_only=True) as con:
        rows = con.sql("select vector from raw.embeddings order by clip_id").fetchall()
    return np.array(rows)[:, 0]


def test_every_clip_is_a_row_or_a_failure(spec, clips, assert_complete, tmp_path):
    gone = Clip("gone", (Span(str(tmp_path / "gone.wav")),))
    with open_embedder(spec) as embedder:
        results = list(embedder.run([clips[:5], [gone], [], [gone, *clips[5:]]]))
    assert len(results) == 4
    assert_complete(results)
    assert [list(result.failures) for result in results if result.failures] == [["gone"]] * 2
    assert results[0].table.schema.field("probabilities").type == pa.list_(pa.float32())


def test_a_non_finite_vector_fails_its_own_clip_alone(spec, clips, monkeypatch):
    def with_a_fault(batch):
        waves = load_clips(batch)
        waves[1][100] = np.nan
        return waves

    monkeypatch.setattr("isophone.ingest.encoders.embedder.load_clips", with_a_fault)
    with open_embedder(spec) as embedder:
        (result,) = embedder.run([clips[:3]])
    assert result.table["clip_id"].to_pylist() == [clips[0].clip_id, clips[2].clip_id]
    assert result.failures[clips[1].clip_id].startswith("non-finite")


def test_an_endless_corpus_is_read_a_little_ahead_and_ctrl_c_stops_it(spec, clips):
    threads, pulled = set(threading.enumerate()), count()
    batches = (clips[:1] for _ in pulled)
    with pytest.raises(KeyboardInterrupt), open_embedder(spec) as embedder:
        for number, _ in enumerate(embedder.run(batches)):
            if number == 3:
                signal.raise_signal(signal.SIGINT)
    assert next(pulled) <= 4 + embedder.in_flight
    assert set(threading.enumerate()) <= threads


def test_a_batch_is_decoded_while_another_is_in_the_encoder(spec, clips, monkeypatch):
    meeting = threading.Barrier(2, timeout=30)
    encoder = load_encoder(spec)
    forward = encoder.forward

    def decode(batch):
        if len(batch) == 2:
            meeting.wait()
        return load_clips(batch)

    def infer(waves):
        if len(waves) == 1:
            meeting.wait()
        return forward(waves)

    monkeypatch.setattr("isophone.ingest.encoders.embedder.load_clips", decode)
    monkeypatch.setattr(encoder, "forward", infer)
    with closing(LocalEmbedder(encoder)) as embedder:
        assert len(list(embedder.run([clips[:1], clips[1:3]]))) == 2


def test_decoding_in_processes_as_for_a_gpu(spec, clips, assert_complete):
    with closing(LocalEmbedder(load_encoder(spec), decoding_processes=1)) as embedder:
        assert_complete(embedder.run([clips[:5], clips[5:]]))


def test_non_commercial_weights_are_announced(monkeypatch, capsys):
    monkeypatch.setattr(LocalEmbedder, "load", lambda *_: Mock())
    with open_embedder("mms-lid-126"):
        assert "non-commercial" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "width", "labels", "class_vectors"),
    [
        ("ecapa", 256, 107, 0),
        ("epaca-tdnn", 256, 107, 107),
        ("xls-r", 512, 107, 0),
        ("mms", 1024, 10, 0),
    ],
)
def test_the_whole_pipeline(checkpoints, corpus, db, kind, width, labels, class_vectors):
    ingest_audio(db, corpus, IngestOptions(encoder=str(checkpoints[kind]), join_words=False))
    assert stored_vectors(db).shape == (12, width)
    with duckdb.connect(db, read_only=True) as con:
        assert con.sql(
            "select encoder, count(*), count(class_vector) from raw.encoder_labels group by all"
        ).fetchall() == [(f"random-{kind}", labels, class_vectors)]
        assert ("swe",) in con.sql("select language from raw.encoder_labels").fetchall()


def test_a_two_worker_cluster(spec, corpus, clips, assert_complete, tmp_path, monkeypatch):
    """One test, because each new worker takes seconds to import its libraries."""
    with cluster.local_cluster(2) as workers, Client(workers, set_as_default=False) as client:
        address = workers.scheduler_address
        assert all(a.startswith("tcp://127.0.0.1:") for a in [address, *client.nthreads()])

        for name, scheduler in {"local": None, "remote": address}.items():
            options = IngestOptions(encoder=spec, join_words=False, scheduler=scheduler)
            ingest_audio(tmp_path / f"{name}.duckdb", corpus, options)
        local, remote = (stored_vectors(tmp_path / f"{n}.duckdb") for n in ("local", "remote"))
        np.testing.assert_allclose(remote, local, atol=0.01 * abs(local).max())

        with open_embedder(spec, scheduler=address) as embedder:
            pulled = count()
            results = embedder.run([clip] for clip, _ in zip(clips * 5, pulled, strict=False))
            first = next(results)
            assert next(pulled) <= 2 * sum(client.nthreads().values())
            os.kill(workers.workers[0].pid, signal.SIGKILL)
            assert_complete([first, *results], times=5)

            with pytest.raises(IsophoneError, match="different weights"):
                embedder._submit(cluster._Batch(clips, "another fingerprint")).result()

        client.wait_for_workers(2)
        monkeypatch.setattr(cluster, "local_cluster", lambda _: nullcontext(workers))
        with open_embedder(spec, "cpu,cpu") as embedder:
            assert_complete(embedder.run(repeat(clips, 2)), times=2)
        # Only the second worker is given the second device.
        with pytest.raises(IsophoneError, match="cuda:99"), open_embedder(spec, "cpu,cuda:99"):
            pass
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        assert not any("isophone" in name for names in plugins.values() for name in names)


def test_a_scheduler_that_does_not_answer(spec, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        for device, message in {"cpu": "No Dask scheduler", "cpu,cpu": "one device"}.items():
            with pytest.raises(IsophoneError, match=message), open_embedder(spec, device, address):
                pass
