"""One lab exports an atlas, and another places recordings against it with no audio."""

from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from queries import column, model_rows, rows, value
from sounds import write_manifest, write_voice

from isophone import IsophoneError, Warehouse
from isophone.ingest.atlases.file import read_atlas, write_atlas
from isophone.ingest.encoders.interface import EncoderInfo
from isophone.ingest.store.connection import CONFIG, ensure_warehouse

PITCHES = {"fin": 300, "ekk": 420, "deu": 1500, "tha": 2600}


@pytest.fixture
def lab(embedder, tmp_path, monkeypatch):
    monkeypatch.setattr("isophone.ingest.audio.measuring.other_sound", lambda wave: None)
    embedder.info = replace(embedder.info, name="whisper-medium", class_vectors=np.eye(3, 16))
    for seed, (language, pitch) in enumerate(PITCHES.items()):
        write_voice(tmp_path / "survey" / language, pitch, 12, seed)
    lines = [f"{key}/{n}.wav,{key},Secret {key} {n % 3},Hush" for key in PITCHES for n in range(12)]
    write_manifest(tmp_path / "survey/manifest.csv", lines, "path,language,speaker,village")
    warehouse = Warehouse(tmp_path / "lab.duckdb")
    warehouse.ingest(tmp_path / "survey")
    return warehouse


@pytest.fixture
def file(lab, tmp_path):
    return lab.export("atlas", tmp_path / "north.parquet", include_private=True)[0]


def studied(db):
    return model_rows(db, "int_clips", "count(*) filter (is_in_study)")[0][0]


def test_writing_one_is_a_choice_and_it_holds_no_name_or_placed_set(lab, tmp_path):
    lab.place(write_voice(tmp_path / "mine", 1450, 3, 9))
    with pytest.raises(IsophoneError, match=r"identify a voice.*--include-private"):
        lab.export("atlas", tmp_path / "a.parquet")
    assert not (tmp_path / "a.parquet").exists()
    table = pq.read_table(lab.export("atlas", tmp_path / "a.parquet", include_private=True)[0])
    text = str(table.to_pylist()) + str(table.schema.metadata)
    assert not [word for word in ("Secret", "Hush", ".wav", tmp_path.name, "mine") if word in text]
    assert (len(table), len(table["speaker"].unique())) == (48, 12)


@pytest.mark.parametrize("place_only", [False, True])
def test_it_places_as_the_audio_did(lab, file, warehouse, db, tmp_path, place_only):
    mine = write_voice(tmp_path / "mine", 1450, 12, 10)
    summary = warehouse.ingest_atlas(file=file, place_only=place_only)
    assert (summary.corpus, summary.n_new_clips) == ("north", 48)
    here, there = warehouse.place(mine), lab.place(mine)
    assert here.placements == there.placements
    assert here.placed_sets == there.placed_sets
    assert here.language_confusions == there.language_confusions
    assert studied(db) == (0 if place_only else 48)
    for table in ("raw.encoders", "raw.encoder_labels", "raw.acoustics"):
        assert rows(db, f"from {table} order by all") == rows(
            lab.path, f"from {table} order by all"
        )

    warehouse.ingest_atlas(file=file, place_only=not place_only)
    assert studied(db) == (48 if place_only else 0)


def test_its_recordings_count_once_and_are_no_references_for_themselves(
    file, warehouse, db, tmp_path
):
    warehouse.ingest_atlas(file=file)
    assert "fin" not in warehouse.place(tmp_path / "survey/fin").placements["neighbor"].to_pylist()
    warehouse.ingest(tmp_path / "survey/tha", language="mine")
    query = "select language from raw.clips where role = 'reference' group by all order by all"
    assert column(db, query) == ["deu", "ekk", "fin", "mine"]
    warehouse.remove(corpus="north")
    assert column(db, query) == ["mine"]
    # What stays is said of the files that the user has too.
    assert value(db, "select count(*) from raw.stated_clips") == 24


def test_one_for_other_weights_is_refused_by_name(lab, file, warehouse, db):
    atlas = read_atlas(file)
    for name, target in (("whisper-small", warehouse), ("whisper-medium", lab)):
        write_atlas(replace(atlas, info=replace(atlas.info, name=name, fingerprint="x1")), file)
        with pytest.raises(IsophoneError, match=rf"made with {name} \(fingerprint x1\)"):
            target.ingest_atlas(file=file)
    assert not db.exists()

    other = EncoderInfo("ecapa", "x2", ("bands",), 16)
    write_atlas(replace(atlas, info=other, probabilities=np.empty((48, 0))), file)
    with pytest.raises(IsophoneError, match=r"made with ecapa .* with whisper-medium"):
        lab.ingest_atlas(file=file)
    assert lab.ingest_atlas("ecapa", file=file).n_new_clips == 48


@pytest.mark.parametrize("fault", ["text", "cut", "bit", "other table", "no vector", "nan"])
def test_a_damaged_one_is_refused_and_nothing_is_stored(file, warehouse, db, fault):
    whole, atlas = bytearray(file.read_bytes()), read_atlas(file)
    if fault == "bit":
        group = pq.read_metadata(file).row_group(0)
        vectors = group.column(group.num_columns - 2)
        whole[vectors.data_page_offset + vectors.total_compressed_size // 2] ^= 1
    file.write_bytes({"text": b"hello", "cut": whole[:-100]}.get(fault, whole))
    if fault == "other table":
        pq.write_table(pa.table({"language": ["fin"]}), file)
    elif fault == "no vector":
        pq.write_table(pq.read_table(file).drop_columns("bands"), file)
    elif fault == "nan":
        write_atlas(replace(atlas, vectors={"bands": atlas.vectors["bands"] * np.nan}), file)
    with pytest.raises(IsophoneError, match="cannot be read as an atlas"):
        warehouse.ingest_atlas(file=file)
    assert not db.exists()


def corpora(db):
    return rows(
        db,
        "select corpus, is_for_placing, list_sort(list(distinct language)), count(*) "
        "from raw.recordings join raw.corpora using (role, corpus) group by all order by all",
    )


@pytest.fixture
def write_part(file):
    """Writes the clips of some of the languages, less the first few, as an atlas of their own."""
    whole = read_atlas(file)

    def write(path, *languages, without=0):
        chosen = np.isin(whole.clips["language"].to_pylist(), languages)
        chosen[np.flatnonzero(chosen)[:without]] = False
        write_atlas(whole.only(chosen), path)
        return path

    return write


@pytest.mark.parametrize("second_folder", ["one", "two"])
def test_two_labs_files_of_one_name_are_two_atlases(
    write_part, warehouse, db, tmp_path, second_folder
):
    warehouse.ingest_atlas(file=write_part(tmp_path / "one/atlas.parquet", "ekk", "fin"))
    second = write_part(tmp_path / second_folder / "atlas.parquet", "fin", "tha")
    for _ in range(2):
        warehouse.ingest_atlas(file=second, place_only=True)
        assert corpora(db) == [
            ("atlas (file)", False, ["ekk", "fin"], 24),
            ("atlas (file) (2)", True, ["fin", "tha"], 24),
        ]
    assert studied(db) == 24


def test_a_moved_atlas_is_the_same_and_a_new_edition_replaces_it(
    write_part, warehouse, db, tmp_path
):
    warehouse.ingest_atlas(file=(first := write_part(tmp_path / "a.parquet", "ekk", "fin")))
    warehouse.ingest_atlas(file=(moved := first.rename(tmp_path / "b.parquet")), place_only=True)
    assert (corpora(db), studied(db)) == ([("a", True, ["ekk", "fin"], 24)], 0)
    warehouse.ingest_atlas(file=write_part(moved, "ekk", "fin", "tha", without=2))
    assert corpora(db) == [("a", False, ["ekk", "fin", "tha"], 34)]


def test_the_upgrade_parts_atlases_that_format_2_pooled(write_part, warehouse, db, tmp_path):
    for language in ("fin", "ekk", "tha"):
        warehouse.ingest_atlas(file=write_part(tmp_path / language / "atlas.parquet", language))
    clips = "select corpus, language, clip_id from raw.clips order by all"
    apart = corpora(db), rows(db, clips)
    with duckdb.connect(db, config=CONFIG) as con:
        con.execute("delete from raw.corpora where corpus != 'atlas (file)'")
        for table in ("recordings", "clips"):
            con.execute(f"update raw.{table} set corpus = 'atlas (file)'")
        con.execute("update raw.meta set value = 2 where key = 'format_version'")
    ensure_warehouse(db)
    assert (corpora(db), rows(db, clips)) == apart


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("spans", [], "no spans"),
        ("spans", [{"source_id": "a", "start_s": 2, "end_s": 1}], "impossible times"),
        ("spans", [{"source_id": "a" * 2000}], "label of over"),
        ("duration_s", -1.0, "duration"),
        ("duration_s", float("nan"), "duration"),
        ("snr_db", float("inf"), "acoustic"),
        ("bands", [0.0] * 16, "all zeros"),
        ("language", " ", "language is empty"),
        ("clip_id", "same", "same clip_id"),
    ],
)
def test_an_impossible_one_is_refused_with_the_cause(file, warehouse, db, column, cell, cause):
    table = pq.read_table(file)
    cells = pa.array([cell, cell, *table[column].to_pylist()[2:]], table[column].type)
    pq.write_table(table.set_column(table.column_names.index(column), column, cells), file)
    with pytest.raises(IsophoneError, match=f"not a sound atlas.*{cause}"):
        warehouse.ingest_atlas(file=file)
    assert not db.exists()
