"""The study is built from planted secrets, so a mart added later that leaks one fails here."""

import re
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
from report_examples import unpacked

from isophone import IsophoneError, Warehouse
from isophone.exports import FORMATS, export
from isophone.ingest.store.connection import reading
from isophone.warehouse.publishing import refuse_private_names

PLANTED = {
    "speaker": r"-voice-\d",
    "folder": "private-folder",
    "file": r"private-take|main\.parquet",
    "manifest column": "private-address",
}


def text_of(path):
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return f"{table.schema.metadata} {table.to_pylist()}"
    if path.suffix == ".html":
        return unpacked(path.read_text(encoding="utf-8"))
    if path.suffix == ".docx":
        with ZipFile(path) as parts:
            return str([parts.read(name) for name in parts.namelist()])
    return path.read_text(encoding="utf-8")


def leaks(study, paths):
    """The kinds of secret in some files. A vector is known by the first digits of its numbers."""
    vector = Warehouse(study).sql(
        "select vector from raw.embeddings where encoder = 'main' limit 1"
    )
    digits = (f"{value:.9f}"[:-5] for value in vector["vector"][0].as_py()[:3])
    patterns = PLANTED | {"vector": r"\d*\W+".join(map(re.escape, digits))}
    text = "\n".join(f"{path.name} {text_of(path)}" for path in paths)
    return {kind for kind, pattern in patterns.items() if re.search(pattern, text)}


@pytest.mark.parametrize("form", sorted(FORMATS.keys() - {"atlas", "manifest", "tiers"}))
def test_no_export_holds_anything_private(study, tmp_path, form):
    paths = export(study, form, tmp_path)
    assert paths and set(paths) == set(tmp_path.iterdir())
    assert leaks(study, paths) == set()


def test_an_atlas_is_refused_unasked_and_holds_no_name_or_path_even_so(study, tmp_path):
    with pytest.raises(IsophoneError, match="--include-private"):
        export(study, "atlas", tmp_path)
    assert not list(tmp_path.iterdir())
    assert leaks(study, export(study, "atlas", tmp_path, include_private=True)) <= {"vector"}


def test_the_report_holds_nothing_private(study, tmp_path):
    from isophone.report.page import write_report

    write_report(study, tmp_path / "report.html")
    assert "Min Nan" in text_of(tmp_path / "report.html")
    assert leaks(study, [tmp_path / "report.html"]) == set()


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_the_search_finds_every_secret_once_they_are_asked_for(study, tmp_path, form):
    paths = export(study, form, tmp_path, include_private=True)
    assert leaks(study, paths) == {*PLANTED, "vector"}


def test_a_folder_with_an_earlier_private_export_is_refused(study, tmp_path):
    (vectors,) = export(study, "parquet", tmp_path, table="clip_vectors", include_private=True)
    with pytest.raises(IsophoneError, match="not be safe to share"):
        export(study, "csv", tmp_path)
    assert list(tmp_path.iterdir()) == [vectors]


@pytest.mark.parametrize("table", ["clip_vectors", "raw.recordings", "stg_clips", "recordings"])
def test_nothing_behind_the_marts_can_be_named(study, tmp_path, table):
    with pytest.raises(IsophoneError, match=r"are private|no table"):
        export(study, "csv", tmp_path / "out", table=table)
    assert not (tmp_path / "out").exists()


def test_a_users_table_is_written_only_by_name_and_is_searched(edited, tmp_path, capsys):
    db = edited(
        """
        create view mine as
        select
            clips.language, clips.gender, silhouette, 'said by ' || upper(clips.speaker) as who,
            {'a': [path]} as nested, parse_filename(container) as source, vector::double[] as v
        from clips
        inner join raw.embeddings using (encoder, clip_id)
        inner join raw.recordings on recording_id = clip_id
        """
    )
    assert "mine" not in [path.stem for path in export(db, "parquet", tmp_path / "all")]
    assert "--table names one: mine" in capsys.readouterr().err
    (path,) = export(db, "parquet", tmp_path / "mine.parquet", table="mine")
    assert pq.read_table(path).column_names == ["language", "gender", "silhouette"]
    assert "left out who, nested, source, v," in capsys.readouterr().err


def test_a_new_mart_loses_its_private_columns(edited, tmp_path):
    db = edited(
        """
        create table loudest as select 3 as n_speakers, 'a' as top_speaker, [1.5::float] as centre;
        insert into main_intermediate.build_log
        select * replace ('loudest' as relation) from main_intermediate.build_log limit 1
        """
    )
    export(db, "parquet", tmp_path / "all")
    assert pq.read_table(tmp_path / "all/loudest.parquet").column_names == ["n_speakers"]


@pytest.mark.parametrize(
    ("unit", "value", "refusal"),
    [
        ("speaker", "speaker", "speaker ids"),
        ("client_id", "speaker", "speaker ids"),
        ("session", "'2024 ' || speaker", "speaker ids"),
        ("audio", "path", "file names"),
        ("take", "parse_filename(path, true)", "file names"),
        ("dialect", "language || ' north'", None),
        ("group", "min(speaker) over (partition by language)", None),
    ],
)
def test_a_unit_that_names_speakers_or_files_is_refused(edited, unit, value, refusal):
    db = edited(
        f"""
        update raw.recordings set path = '/corpus/' || rowid || '.wav';
        create temp table units as select recording_id, {value} as value from raw.recordings;
        update raw.recordings as r set attributes = map {{'{unit}': value}}
        from units where r.recording_id = units.recording_id;
        update clips set language = value from units where recording_id = clip_id;
        update spaces set unit = '{unit}'
        """
    )
    with reading(db) as con:
        if refusal is None:
            refuse_private_names(con)
            return
        with pytest.raises(IsophoneError, match=f"--unit {unit}.*{refusal}.*--include-private"):
            refuse_private_names(con)


def test_every_format_refuses_speakers_as_units_until_asked(edited, tmp_path):
    db = edited("update spaces set unit = 'speaker'")
    for form in FORMATS.keys() - {"tiers"}:
        with pytest.raises(IsophoneError, match="--include-private"):
            export(db, form, tmp_path / "out")
    assert export(db, "matrix", tmp_path / "out", include_private=True)[0].is_file()
