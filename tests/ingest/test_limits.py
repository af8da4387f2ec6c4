"""Small files that would take gigabytes or minutes. Each command runs under caps on both."""

import struct
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from generated import ingest_vectors, vector_table
from sounds import write_manifest

from isophone.ingest.atlases.built_in import atlas_file

resource = pytest.importorskip("resource")

MOST_BYTES, MOST_CPU_S = 2 * 2**30, 20


def refusal(db, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_S, MOST_CPU_S))

    command = [sys.executable, "-m", "isophone", *map(str, arguments), "--db", db]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


@pytest.mark.parametrize("is_zipped", [True, False])
def test_a_cldf_release_of_endless_rows(db, tmp_path, is_zipped):
    path = tmp_path / "values.csv"
    path.write_bytes(b"Language_ID,Parameter_ID,Value\n" + b"fin,1,a\n" * 25_000_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "cldf/values.csv")
    given = tmp_path / "a.zip" if is_zipped else tmp_path
    assert "over the limit" in refusal(db, "ingest", "typology", given, "--name", "x")
    path.unlink()


def test_an_atlas_of_repeated_rows(db, tmp_path):
    rows = pq.read_table(atlas_file("whisper-base")).take(np.zeros(10_000, int))
    with pq.ParquetWriter(tmp_path / "a.parquet", rows.schema, compression="zstd") as writer:
        for _ in range(6):
            writer.write_table(rows)
    assert "unpacks to over" in refusal(db, "ingest", "atlas", tmp_path / "a.parquet")


def test_a_table_of_thousands_of_unknown_labels(warehouse, db, tmp_path):
    table = vector_table(["fin"], clips=2500)
    places = pa.array(f"village number {n}" for n in range(2500))
    ingest_vectors(warehouse, table.append_column("village", places))
    file = write_manifest(tmp_path / "t.csv", [f"vilage number {n},x" for n in range(2500)], "a,b")
    message = refusal(db, "ingest", "typology", file, "--name", "x")
    assert "did you mean 'village number 0'" in message and "2492 more" in message


def test_a_recording_of_25_hours(db, tmp_path):
    size = 25 * 3600 * 16_000 * 2
    form = struct.pack("<IHHIIHH", 16, 1, 1, 16_000, 32_000, 2, 16)
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(b"RIFF%bWAVEfmt %b" % (struct.pack("<I", size + 36), form))
        file.write(b"data" + struct.pack("<I", size))
        file.truncate(size + 44)
    assert "too long" in refusal(db, "ingest", "audio", tmp_path / "a.wav", "--language", "fi")


def test_a_study_of_3000_languages(warehouse, db):
    ingest_vectors(warehouse, vector_table([f"lect {n}" for n in range(3000)], clips=2))
    assert "3,000 languages, and a build compares at most 2,000" in refusal(db, "build")
