import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, nullcontext
from functools import partial
from itertools import count
from unittest.mock import Mock

import duckdb
import numpy as np
import psutil
import pyarrow as pa
import pytest
from distributed import Client

from isophone.base.errors import IsophoneError
from isophone.ingest.audio.jobs import JOB_S, of_clips
from isophone.ingest.audio.waves import load_clips
from isophone.ingest.encoders import cluster, load_encoder, open_embedder
from isophone.ingest.encoders import embedder as embedding
from isophone.ingest.encoders.catalogue import locate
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


@pytest.fixture
def a_batch_for_each_job(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_JOBS_IN_BATCH", 1)


def jobs_of(*batches):
    return [partial(of_clips, batch) for batch in batches]


def stored_vectors(db):
    with duckdb.connect(db, read_only=True) as con:
        rows = con.sql("select vector from raw.embeddings order by clip_id").fetchall()
    return np.array(rows)[:, 0]


def test_every_clip_is_a_row_or_a_failure(spec, clips, assert_complete, tmp_path):
    gone = Clip("gone", (Span(str(tmp_path / "gone.wav")),))
    with open_embedder(spec) as embedder:
        (result,) = embedder.run(jobs_of(clips[:5], [], [gone, *clips[5:]]))
    assert_complete([result])
    assert (list(result.decoded.failures), len(result.decoded.acoustics)) == (["gone"], len(clips))
    assert result.table.schema.field("probabilities").type == pa.list_(pa.float32())


@pytest.mark.parametrize("kind", ["xls-r", "whisper", "whisper-fast", "wav2vec2-base"])
def test_a_non_finite_vector_fails_its_own_clip_alone(checkpoints, clips, kind):
    decoded = of_clips(clips[:3])
    decoded.waves[clips[1].clip_id][100] = np.nan
    with open_embedder(str(checkpoints[kind])) as embedder:
        (result,) = embedder.run([lambda: decoded])
    assert result.table["clip_id"].to_pylist() == [clips[0].clip_id, clips[2].clip_id]
    assert result.decoded.failures[clips[1].clip_id].startswith("non-finite")


def test_an_endless_corpus_is_read_a_little_ahead_and_ctrl_c_stops_it(
    spec, clips, a_batch_for_each_job
):
    threads, pulled = set(threading.enumerate()), count()
    jobs = (partial(of_clips, clips[:1]) for _ in pulled)
    with pytest.raises(KeyboardInterrupt), closing(LocalEmbedder(locate(spec), "cpu", 2)) as local:
        for number, _ in enumerate(local.run(jobs)):
            if number == 19:
                signal.raise_signal(signal.SIGINT)
    assert next(pulled) <= 20 + 2 * embedding.JOBS_AHEAD + 3
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
    assert not [
        child for child in psutil.Process().children() if "popen_loky" in str(child.cmdline())
    ]


def test_a_batch_is_decoded_while_another_is_in_the_encoder(
    spec, clips, monkeypatch, a_batch_for_each_job
):
    meeting = threading.Barrier(2, timeout=30)

    def decode_late():
        meeting.wait()
        return of_clips(clips[1:3])

    def infer(waves):
        if len(waves) == 1 and len(waves[0]) == len(first.waves[clips[0].clip_id]):
            meeting.wait()
        return forward(waves)

    with open_embedder(spec) as local:
        first = of_clips(clips[:1])
        local.encoder.embed(load_clips(clips[3:4]))  # the trial of half precision
        network = local.encoder._encoder
        forward = network.forward
        monkeypatch.setattr(network, "forward", infer)
        monkeypatch.setattr(embedding, "JOBS_AHEAD", 1)
        monkeypatch.setattr(local, "_cores", 1)
        assert len(list(local.run([lambda: first, decode_late]))) == 2


def test_a_large_corpus_is_decoded_in_processes(spec, clips, assert_complete):
    with open_embedder(spec) as local:
        assert_complete(local.run(jobs_of(*([clip] for clip in clips))))
        assert local._processes


def test_no_decoding_process_outlives_a_killed_ingest(tmp_path):
    program = (
        "import itertools, os, psutil\n"
        "from isophone.ingest.audio.jobs import Decoded\n"
        "from isophone.ingest.encoders import open_embedder\n"
        "with open_embedder('whisper-tiny') as local:\n"
        "    next(local.run(itertools.repeat(Decoded)))\n"
        "    print(*(child.pid for child in psutil.Process().children()), flush=True)\n"
        "    os.kill(os.getpid(), 9)"
    )
    # The workers hold the pipe open, so this returns only once they have all ended.
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, bool(done.stdout.split())) == (-9, True)


def test_the_encoder_is_not_loaded_for_jobs_that_give_it_nothing(clips, monkeypatch):
    monkeypatch.setattr(embedding, "_load", Mock(side_effect=AssertionError))
    with open_embedder("whisper-tiny") as local:
        (result,) = local.run(jobs_of([clips[0]._replace(needs_vector=False)]))
    assert (result.table, len(result.decoded.acoustics)) == (None, 1)


def test_non_commercial_weights_are_announced(capsys):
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
            pulled, embedder._batch_seconds = count(), JOB_S
            jobs = jobs_of(*([clip] for clip in clips * 5))
            results = embedder.run(job for job, _ in zip(jobs, pulled, strict=False))
            first = next(results)
            assert next(pulled) <= 2 * sum(client.nthreads().values())
            os.kill(workers.workers[0].pid, signal.SIGKILL)
            assert_complete([first, *results], times=5)

            with pytest.raises(IsophoneError, match="different weights"):
                embedder._submit(cluster._Batch(jobs, "another fingerprint")).result()

        client.wait_for_workers(2)
        monkeypatch.setattr(cluster, "local_cluster", lambda _: nullcontext(workers))
        with open_embedder(spec, "cpu,cpu") as embedder:
            embedder._batch_seconds = JOB_S
            assert_complete(embedder.run(jobs_of(clips, clips)), times=2)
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
