"""CSV, Parquet, the matrix, GeoJSON and CLDF, read back by pyarrow, GDAL and pycldf."""

import csv
import json
import math
import subprocess
import sys

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pyogrio.raw
import pytest
from pycldf import Dataset
from pycldf.trees import TreeTable
from queries import model_files

from isophone import IsophoneError, Warehouse
from isophone.base.sql import scalar
from isophone.exports import export
from isophone.ingest.store.connection import reading
from isophone.warehouse.matrix import MEASURES, DistanceMatrix, distance_matrix

NAMES = {"Min Nan", "K'iche'", "Māori"}


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_folder_gets_every_mart(study, tmp_path, form):
    models = [path for name, path in model_files().items() if not name.startswith(("stg_", "int_"))]
    marts = {
        path.stem for path in models if "table_function" not in path.read_text(encoding="utf-8")
    }
    paths = export(study, form, tmp_path / "new" / "results")
    assert set(paths) == set((tmp_path / "new" / "results").iterdir())
    assert {path.stem for path in paths} == marts
    read = pyarrow.csv.read_csv if form == "csv" else pq.read_table
    with reading(study) as con:
        for path in paths:
            assert len(read(path)) == scalar(con, f"select count(*) from {path.stem}")
    assert set(read(paths[0].with_stem("languages"))["name"].to_pylist()) > NAMES


def test_parquet_keeps_values_and_names_its_space(atlas_db, tmp_path):
    (path,) = export(atlas_db, "parquet", tmp_path / "x.parquet", table="language_coordinates")
    table = pq.read_table(path)
    assert table.to_pylist() == Warehouse(atlas_db).sql("from language_coordinates").to_pylist()
    about = table.schema.metadata[b"isophone"].decode()
    assert all(
        fact in about for fact in ("whisper-base", "the space whisper-base atlas", "Common Voice")
    )


def test_a_csv_file_with_no_table_named_gets_the_distances(study, stored, tmp_path):
    (path,) = export(study, "csv", tmp_path / "out.CSV", encoder="main")
    rows = pyarrow.csv.read_csv(path).to_pylist()
    found = {(r["language_a"].lstrip("'"), r["language_b"].lstrip("'")): r for r in rows}
    assert len(found) == len(rows)
    for measure in MEASURES:
        assert {pair: row[measure] for pair, row in found.items()} == stored(measure)
    assert None in stored("lexical_ldnd").values()


def test_with_no_distances_it_gets_the_placements(edited, tmp_path):
    (path,) = export(edited("update spaces set n_languages = 0"), "csv", tmp_path / "out.csv")
    assert set(pyarrow.csv.read_csv(path)["language"].to_pylist()) == {"gla"}


def test_csv_text_stays_text_and_numbers_stay_numbers(edited, tmp_path):
    db = edited(
        """create table "my/own" as
        select '=1+1' as "@sum", '-ing' as suffix, -1.5 as x, -2 as n, ['a', 'b,"c'] as members"""
    )
    (path,) = export(db, "csv", tmp_path / "out", table="my/own", include_private=True)
    assert path.parent == tmp_path / "out"
    header, row = csv_rows(path)
    assert header[0] == "'@sum"
    assert row[:4] == ["'=1+1", "'-ing", "-1.5", "-2"]
    assert json.loads(row[4]) == ["a", 'b,"c']


@pytest.mark.parametrize("measure", MEASURES)
def test_matrix_is_square_with_empty_cells_for_missing_distances(study, stored, tmp_path, measure):
    (path,) = export(study, "matrix", tmp_path / "m.csv", measure=measure)
    (corner, *labels), *rows = csv_rows(path)
    assert corner.startswith(f"{measure} (main; fitted on 8 languages ")
    assert [row[0] for row in rows] == labels
    assert "'=1+1" in labels
    keys = [label.lstrip("'") for label in labels]
    found = {
        (a, b): float(cell) if cell else None
        for a, row in zip(keys, rows, strict=True)
        for b, cell in zip(keys, row[1:], strict=True)
    }
    assert found == stored(measure) | {(key, key): 0 for key in keys}


def test_matrix_takes_names(study, tmp_path):
    (path,) = export(study, "matrix", tmp_path, labels="name")
    assert set(pyarrow.csv.read_csv(path).column_names) > NAMES


def test_the_api_matrix_is_labelled_and_has_nan_for_missing(study, stored):
    matrix = distance_matrix(study, "geographic_km")
    assert (matrix.measure, matrix.encoder, matrix.space_size) == ("geographic_km", "main", 8)
    assert matrix.names[matrix.labels.index("quc")] == "K'iche'"
    assert matrix["fin", "ekk"] == stored("geographic_km")["fin", "ekk"]
    assert math.isnan(matrix["fin", "=1+1"])
    np.testing.assert_array_equal(matrix.values, matrix.values.T)
    assert distance_matrix(study, "raw_cosine", "other").labels == ["nan", "quc"]
    with pytest.raises(KeyError):
        matrix["fin", "swe"]
    with pytest.raises(IsophoneError, match=r"no measure 'note'.*lexical_ldnd"):
        distance_matrix(study, "note")


def test_a_gap_between_two_languages_costs_only_one_of_them():
    values = 1 - np.eye(5)
    values[0, 1:] = values[1:, 0] = values[2, 3] = values[3, 2] = np.nan
    whole = DistanceMatrix(list("abcde"), list("ABCDE"), values, "fid", "e", 5).without_gaps()
    assert (whole.labels, whole.names) == (list("bce"), list("BCE"))
    np.testing.assert_array_equal(whole.values, 1 - np.eye(3))


def test_gdal_reads_languages_as_points_and_one_with_no_place_is_not_at_zero(
    study, stored, tmp_path
):
    (path,) = export(study, "geojson", tmp_path)
    about, _, shapes, columns = pyogrio.raw.read(path)
    assert (about["geometry_type"], about["crs"]) == ("Point", "EPSG:4326")
    fields = dict(zip(about["fields"], map(list, columns), strict=True))
    assert set(fields["name"]) > NAMES
    maori = fields["language"].index("mri")
    assert list(np.frombuffer(shapes[maori][-16:])) == [176, -38]
    assert shapes[fields["language"].index("=1+1")] is None
    nearest = min((d, b) for (a, b), d in stored().items() if a == "mri")
    assert (fields["nearest_lda_cosine"][maori], fields["nearest"][maori]) == nearest


def test_a_line_across_the_pacific_is_cut_at_the_antimeridian(edited, tmp_path):
    db = edited("update closest_pairs set language_a = 'haw', language_b = 'mri'")
    (path,) = export(db, "geojson", tmp_path, table="closest_pairs")
    assert pyogrio.read_info(path)["geometry_type"] == "MultiLineString"
    line = json.loads(path.read_bytes())["features"][0]["geometry"]["coordinates"]
    crossing = 21.9 - (21.9 + 38) * 19.9 / (19.9 + 4)
    expected = [[[-160.1, 21.9], [-180, crossing]], [[180, crossing], [176, -38]]]
    np.testing.assert_allclose(line, expected)


def test_cldf_validates_and_reads_back(study, stored, tmp_path):
    export(study, "cldf", tmp_path)
    metadata = tmp_path / "Generic-metadata.json"
    command = [sys.executable, "-m", "pycldf", "validate", metadata]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")

    dataset = Dataset.from_metadata(metadata)
    languages = {row["ID"]: row for row in dataset["LanguageTable"]}
    assert {row["Name"] for row in languages.values()} > NAMES | {"'=1+1"}
    assert (languages["nan"]["ISO639P3code"], languages["1_1"]["ISO639P3code"]) == ("nan", None)
    rows = {(r["Language_A_ID"], r["Language_B_ID"]): r for r in dataset["distances.csv"]}
    assert len(rows) == 8 * 7 / 2
    assert rows["mri", "nan"]["lda_cosine"] == stored()["mri", "nan"]
    assert rows["1_1", "nan"]["lexical_ldnd"] is None
    assert set(next(iter(TreeTable(dataset))).newick().get_leaf_names()) == set(languages)
    assert {"asjp", "glottolog"} <= {source["title"] for source in dataset.sources}


def test_cldf_of_the_real_languages_validates(atlas_db, tmp_path):
    export(atlas_db, "cldf", tmp_path)
    assert Dataset.from_metadata(tmp_path / "Generic-metadata.json").validate()


@pytest.mark.parametrize("form", ["nexus", "geojson", "cldf"])
def test_the_space_is_named_and_the_sources_credited(atlas_db, tmp_path, form):
    text = "".join(path.read_text(encoding="utf-8") for path in export(atlas_db, form, tmp_path))
    facts = ("the space whisper-base atlas", "Ardila", "Radford", "Wichmann", "CC BY-SA")
    assert [fact for fact in facts if fact not in text] == []
