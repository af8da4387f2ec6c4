import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_files import workbook

from isophone.base.errors import IsophoneError
from isophone.ingest.corpora.layouts import embedding_tables
from isophone.ingest.corpora.layouts.embedding_tables import read_embeddings

VECTORS = np.random.default_rng(0).normal(size=(5, 12)).astype(np.float32)
LABELS = {
    "Language": ["no", "nan", "fi ", "fi", "Võro"],
    "speaker": ["007", "", "a", "a", "b"],
    "gender": ["F", "male", "", "", ""],
    "site": list("vwxyz"),
    "take": list("12345"),
}
# In the order that sorting their names gives: D1, D10, D11, D12, D2, ...
DIMENSIONS = dict(sorted((f"D{n}", column.tolist()) for n, column in enumerate(VECTORS.T, 1)))
FORMS = {
    "dimensions": DIMENSIONS,
    "json": {"embedding": [str(vector.tolist()) for vector in VECTORS]},
    "numpy": {"embedding": [np.array2string(vector, floatmode="unique") for vector in VECTORS]},
}


def read(path):
    return [row for batch in read_embeddings(path) for row in batch.to_pylist()]


def save(path, columns):
    cells = [list(columns), *zip(*columns.values(), strict=True)]
    if path.suffix == ".parquet":
        pq.write_table(pa.table(columns), path)
    elif path.suffix == ".xlsx":
        workbook(cells).save(path)
    else:
        path.write_text("".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in cells))
    return path


def assert_is_the_table(found):
    np.testing.assert_array_equal(np.float32([row["vector"] for row in found]), VECTORS)
    assert [row["label"] for row in found] == ["no", "nan", "fi", "fi", "Võro"]
    assert [(r["speaker"], r["gender"]) for r in found[:2]] == [("007", "female"), (None, "male")]
    assert found[3]["attributes"] == [("site", "y"), ("take", "4")]
    assert np.diff([row["line"] for row in found]).min() > 0


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(embedding_tables, "BATCH_ROWS", 3)
    monkeypatch.setattr(embedding_tables, "TEXT_ROWS", 3)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_every_form_gives_the_same_rows(tmp_path, suffix, form):
    assert_is_the_table(read(save(tmp_path / f"e.{suffix}", LABELS | FORMS[form])))


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float64()), pa.list_(pa.float32(), 12), pa.large_list(pa.float32())]
)
def test_parquet_lists(tmp_path, kind):
    columns = LABELS | {"embedding": pa.array(VECTORS.tolist(), kind)}
    assert_is_the_table(read(save(tmp_path / "e.parquet", columns)))


@pytest.mark.parametrize(
    "text",
    [
        "language;D1;D2\nfi;1,125;-0,5",
        'language,embedding\nfi,"[1,125; -0,5]"',
        "language\tembedding\nfi\tc(1.125, -5e-1)",
        "language\td0\td1\nfi\t1.125\t−0.5",
    ],
)
def test_ways_to_write_numbers(tmp_path, text):
    (tmp_path / "e.csv").write_text(text)
    assert [row["vector"] for row in read(tmp_path / "e.csv")] == [[1.125, -0.5]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_bad_rows_are_kept_with_their_reason(tmp_path, suffix):
    cases = [
        ("fi", [1.0], "has 1 values where the table has 2"),
        ("fi", [1.0, 2.0], None),
        ("", [1.0, 2.0], "has no language"),
        ("fi", [float("nan"), 2.0], "has a value that is missing or not finite"),
        ("fi", [1e300, 2.0], "has a value that is missing or not finite"),
        ("fi", [0.0, 0.0], "has a vector of zeros"),
        ("fi", [], "has no vector"),
        ("Total", [3.0, 4.0], "is a row of totals"),
        ("fi", [3.0, 4.0], None),
    ]
    labels, vectors, _ = zip(*cases, strict=True)
    found = read(save(tmp_path / f"e.{suffix}", {"language": labels, "embedding": vectors}))
    unit, first = ("line", 2) if suffix == "csv" else ("row", 1)
    assert [(row["vector"], row["problem"]) for row in found] == [
        (None, f"{unit} {line} {reason}") if reason else (vector, None)
        for line, (_, vector, reason) in enumerate(cases, first)
    ]


def test_a_vector_that_numpy_abbreviated_is_refused(tmp_path):
    columns = {"language": ["fi"], "embedding": [str(np.ones(2000))]}
    assert "'...' is not a number" in read(save(tmp_path / "e.csv", columns))[0]["problem"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"D1": [1]}, "no column named language"),
        ({"language": ["fi"], "x": [1]}, "has no vectors"),
        ({"language": ["fi"], "D1": [1], "D3": [1]}, "column D2"),
        ({"language": [], "D1": []}, "has no rows"),
    ],
)
def test_a_table_of_the_wrong_shape_is_explained(tmp_path, suffix, columns, message):
    with pytest.raises(IsophoneError, match=message):
        read(save(tmp_path / f"e.{suffix}", columns))
