"""What is plainly meant is used, what is not used is named, and what is implausible is refused."""

import json

import numpy as np
import pytest
import soundfile
from corpus_files import brief, rows, write
from generated import ingest_vectors, vector_table
from pympi import TextGrid
from sounds import noise_as_speech, write_voice

from isophone import IsophoneError
from isophone.ingest.languages.coordinates import place_of
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.measures.matrices import read_matrix
from isophone.ingest.measures.typology import read_typology

TIMES = ("start_s", "end_s")


def sound(file, seconds=12, rate=8000):
    file.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(file, np.sin(np.arange(seconds * rate) / 5), rate)


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        *((names, 1) for names in ("start,stop", "From,To", "seg_start,seg_end", "tmin,tmax")),
        ("In,Out", 1),
        ("Begin Time (ms),End Time (ms)", 1000),
        ("start_sample,end_sample", 8000),
    ],
)
def test_times_are_read_alike_from_a_table_and_from_json_lines(tmp_path, header, scale):
    sound(tmp_path / "a.wav")
    spans = [(0, 3 * scale), (6 * scale, 9 * scale)]
    objects = ({"path": "a.wav", **dict(zip(header.split(","), one, strict=True))} for one in spans)
    table = f"path,{header}\n" + "".join(f"a.wav,{a},{b}\n" for a, b in spans)
    write(tmp_path, {"m.csv": table, "m.jsonl": "\n".join(map(json.dumps, objects))})
    for name in ("m.csv", "m.jsonl"):
        assert brief(rows(tmp_path / name), tmp_path, *TIMES) == [("a.wav", 0, 3), ("a.wav", 6, 9)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("path,Anfang,Ende\na.wav,0,3\na.wav,6,9", "Anfang and Ende look like the times"),
        ("path,start,fin\na.wav,0:01,0:03", "start and fin look like the times"),
        ("path,start,end\na.wav,0,3000\na.wav,6000,9000", "start_ms and end_ms"),
        ("path,start,end\na.wav,0,30\na.wav,60,90", "start_ms and end_ms"),
        ("path,start\na.wav,0\na.wav,6", "several times under start"),
        ("path,Time\na.wav,0-3\na.wav,6-9", "several times under Time"),
    ],
)
def test_times_that_would_embed_the_wrong_sound_are_refused(tmp_path, table, message):
    sound(tmp_path / "a.wav")
    with pytest.raises(IsophoneError, match=message):
        rows(write(tmp_path, {"m.csv": table}) / "m.csv")


def test_a_length_ends_a_segment_and_a_generous_end_is_no_other_unit(tmp_path):
    for name in ("a.wav", "b.wav"):
        sound(tmp_path / name)
    tables = {"m.csv": "path,start,length\na.wav,6,3", "n.csv": "path,end\na.wav,30\nb.wav,30"}
    write(tmp_path, tables)
    assert brief(rows(tmp_path / "m.csv"), tmp_path, *TIMES) == [("a.wav", 6, 9)]
    assert [one.end_s for one in rows(tmp_path / "n.csv")] == [30, 30]


def test_columns_that_give_no_time_or_place_are_named(tmp_path, capsys):
    table = "path,from,in,vowel onset,Lat (°N),Longitude (°W)\na.wav,Brod,1,0.2,48,19\n"
    (found,) = rows(write(tmp_path, {"m.csv": table}) / "m.csv")
    assert (found.start_s, found.attributes["latitude"]) == (None, "48")
    assert "vowel onset, Lat (°N), Longitude (°W) gave no" in capsys.readouterr().err
    assert place_of({"latitude": "-13.8", "longitude": "188.2"}, "") == (-13.8, -171.8)


@pytest.mark.parametrize(
    ("columns", "cells", "is_named"),
    [
        ("Anfang,Ende", ("0.5,3.25", "2,9"), True),
        ("Début,Fin", ("0:01,0:03", "0:00,0:09"), True),
        ("down_votes,up_votes", ("0,2", "1,3"), False),
        ("snr,rating", ("0.5,3.5", "12.5,4.0"), False),
        ("lat,lon", ("18.5,48.5", "19.5,49.5"), False),
    ],
)
def test_one_segment_of_each_file_is_noticed_under_any_names(
    tmp_path, capsys, columns, cells, is_named
):
    rows(
        write(tmp_path, {"m.csv": "path,{}\na.wav,{}\nb.wav,{}".format(columns, *cells)}) / "m.csv"
    )
    assert (f"{columns.replace(',', ', ')} gave no time" in capsys.readouterr().err) == is_named


def test_a_path_finds_its_one_recording_whatever_its_folder_or_extension(tmp_path):
    write(tmp_path, ["audio/deu/01.flac", "audio/fra/01.wav", "audio/fra/02.wav"])
    table = "file,language\n01.mp3,deu\n01,fra\n$data_root/02.wav,fra\ndeu/02.wav,deu\n"
    found = brief(rows(write(tmp_path, {"metadata.csv": table})), tmp_path)
    assert found == [
        ("audio/deu/01.flac",),
        ("audio/fra/01.wav",),
        ("audio/fra/02.wav",),
        ("deu/02.wav",),
    ]


def test_a_missing_file_is_not_replaced_by_a_namesake_further_down(tmp_path):
    write(write(tmp_path, ["a.wav", "old/b.wav"]), {"m.csv": "path\na.wav\nb.wav\n"})
    assert brief(rows(tmp_path / "m.csv"), tmp_path) == [("a.wav",), ("b.wav",)]


def test_a_table_of_speakers_takes_its_languages_from_the_folders(tmp_path):
    write(write(tmp_path, ["fin/a.wav", "vep/b.wav"]), {"who.csv": "file,speaker\na,Ana\nb,Ben\n"})
    assert [(one.label, one.speaker) for one in rows(tmp_path)] == [("fin", "Ana"), ("vep", "Ben")]


@pytest.mark.parametrize(
    ("labels", "expected"), [("German fr", ["German", "fr"]), ("dog no", [None] * 2)]
)
def test_a_column_called_label_is_the_language_if_it_holds_languages(tmp_path, labels, expected):
    table = "file_name,label\na.wav,{}\nb.wav,{}\n".format(*labels.split())
    assert [one.label for one in rows(write(tmp_path, {"m.csv": table}) / "m.csv")] == expected


def test_unused_tables_and_transcripts_are_named_once(tmp_path, capsys):
    write(tmp_path, {"fin/a.wav": "", "fin/a.srt": "", "notes.csv": "village,size\nBrod,3\n"})
    write(tmp_path, {"fin/a.txt": "3.0\t6.0\tspeech\n", "README.txt": "Our recordings"})
    assert len(rows(tmp_path)) == 1
    (notice,) = capsys.readouterr().err.splitlines()
    assert "Not used" in notice and "a.srt" in notice and "notes.csv" in notice
    assert "a.txt" in notice and "README" not in notice


def test_a_folder_that_is_read_as_a_rare_code_is_named(warehouse, embedder, tmp_path, capsys):
    for seed, folder in enumerate(["fin", "car"]):
        write_voice(tmp_path / "corpus" / folder, 400, 1, seed)
    with noise_as_speech():
        warehouse.ingest(tmp_path / "corpus")
    assert "read as language codes: car (Galibi Carib)." in capsys.readouterr().err


def test_working_folders_and_people_are_no_languages(tmp_path):
    folders = ["fin", "old", "raw 2", "tmp", "mix", "doreco_beja1238_core_v1.3"]
    found = rows(write(tmp_path, [f"{folder}/a.wav" for folder in folders]))
    assert [one.label for one in found if not one.problem] == ["beja1238", "fin"]
    assert [one.label for one in rows(tmp_path / folders[-1])] == ["beja1238"]
    assert not any(resolve_label(name).is_known for name in ("Li", "Ana", "Tom"))


def test_one_recording_in_two_formats_counts_once(tmp_path):
    for name, seconds in {
        "a.flac": 3,
        "a.ogg": 3,
        "ogg/b.ogg": 3,
        "wav/b.wav": 3,
        "c.wav": 3,
        "c.ogg": 5,
        "compressed/a.ogg": 3,
        "a_converted.ogg": 3,
        "new/c.wav": 3,
    }.items():
        sound(tmp_path / name, seconds)
    found = [one for one in rows(tmp_path, language="fin") if not one.problem]
    kept = [name for (name,) in brief(found, tmp_path)]
    assert kept == ["a.flac", "c.ogg", "c.wav", "new/c.wav", "wav/b.wav"]


@pytest.mark.parametrize("folder", ["clan", "transcriber", "exmaralda"])
def test_other_transcripts_leave_out_the_interviewer(data, folder):
    (found,) = rows(data / "table_cases/other_transcripts" / folder, language="deu")
    assert (found.speaker, found.start_s, found.end_s, found.problem) == ("PAR", 3, 6, None)


def test_chat_gives_each_utterances_language(tmp_path):
    said = ["OBS:\tbonjour", "MOT:\thallo du da", "MOT:\t[- fra] salut toi", "CHI:\thallo Mama"]
    chat = "@Languages:\tdeu, fra\n@Participants:\tCHI Target_Child, MOT Mother, OBS Observer\n"
    chat += "".join(f"*{line} . \x15{n}000_{n + 1}000\x15\n" for n, line in enumerate(said))
    found = rows(write(tmp_path, {"a.wav": "", "a.cha": chat}))
    turns = sorted((one.start_s, one.speaker, one.label) for one in found)
    assert turns == [(1, "MOT", "deu"), (2, "MOT", "fra"), (3, "CHI", "deu")]


def test_an_interview_with_no_times_is_not_embedded_whole(tmp_path):
    chat = "@Participants:\tCHI Target_Child, INV Investigator\n*INV:\twhat ?\n*CHI:\tkoira .\n"
    (found,) = rows(write(tmp_path, {"a.wav": "", "a.cha": chat}), language="fin")
    assert "has an interviewer" in found.problem


def test_the_glosses_of_an_interlinear_text_are_no_speech(tmp_path):
    grid = TextGrid(xmax=9)
    said = {
        "ref": "0001_story",
        "tx": "ani batak",
        "ft": "I went down to the river at dawn",
        "gl": "1SG go",
    }
    for speaker, start in {"A": 0, "B": 4}.items():
        for line, text in said.items():
            # A translation often runs on into the pause.
            grid.add_tier(f"{line}@{speaker}").add_interval(
                start, start + 2 + 2 * (line == "ft"), text
            )
    grid.to_file(write(tmp_path, ["a.wav"]) / "a.TextGrid")
    found = [(one.speaker, one.start_s, one.end_s) for one in rows(tmp_path, language="bej")]
    assert found == [("A", 0, 2), ("B", 4, 6)]


def distances(measure):
    return sorted({one.number for one in measure.values if one.number})


def test_every_form_of_a_matrix_is_read(data):
    for file in sorted((data / "table_cases/matrix_forms").iterdir()):
        measure = read_matrix(file, {})
        assert (len({one.language for one in measure.values}), distances(measure)) == (
            3,
            [0.3, 0.7, 0.8],
        ), file


@pytest.mark.parametrize(
    "text",
    [
        "3\nfin 0.3 0.8\nekk 0.7\nhun\n",
        "3\nFinnish 0 0.3\n 0.8\nekk 0.3 0 0.7\nHakha Chin 0.8 0.7 0\n",
        "ekk,fin,0.3\nhun,fin,0.8\nhun,ekk,0.7\n",
        "3\nPortuguese0.0 0.3 0.8\nSpanish   0.3 0.0 0.7\nBasque    0.8 0.7 0.0\n",
        "fin,ekk,hun\n0,0.3,0.8\n0.3,0,0.7\n0.8,0.7,0\n",
        "    fin ekk\nekk 0.3\nhun 0.8 0.7\n",
    ],
)
def test_upper_wrapped_and_headless_matrices(tmp_path, text):
    assert distances(read_matrix(write(tmp_path, {"m.txt": text}) / "m.txt", {})) == [0.3, 0.7, 0.8]


@pytest.mark.parametrize(("near", "is_doubted"), [(0.9, True), (0.1, False)])
def test_a_measure_that_parts_relatives_is_doubted(tmp_path, capsys, near, is_doubted):
    table = f"a,b,score\nfin,ekk,{near}\nfin,jpn,0.5\nekk,jpn,0.4\n"
    read_matrix(write(tmp_path, {"m.csv": table}) / "m.csv", {})
    assert ("If it holds similarities" in capsys.readouterr().err) == is_doubted


@pytest.mark.parametrize("unit", ["language", "village"])
def test_every_exported_matrix_is_read_back(warehouse, tmp_path, unit):
    names = ["rm-sursilv", "K'iche'", "nan", "my lect, old"]
    table = vector_table(names)
    villages = dict(zip(names, ["3", "Nová Ves", "=Bor", "Old (Upper)"], strict=True))
    table = table.append_column(
        "village", [[villages[one] for one in table["language"].to_pylist()]]
    )
    ingest_vectors(warehouse, table)
    warehouse.build(unit=unit, n_permutations=19, n_resamples=10)
    forms = [
        (form, labels)
        for form in ("matrix", "phylip", "nexus")
        for labels in ("key", "name", "plain")
    ]
    for form, labels in forms:
        (file,) = warehouse.export(form, tmp_path / f"{form}-{labels}.txt", labels=labels)
        warehouse.ingest_distances(file, f"{form} {labels}")
    warehouse.build(unit=unit, n_permutations=19, n_resamples=10)
    expected = warehouse.distance_matrix().values
    for form, labels in forms:
        assert warehouse.distance_matrix(f"{form} {labels}").values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("read", "table", "message"),
    [
        (read_matrix, ',fin,jpn\nfin,0,"7,820"\njpn,"7,820",0', "could be 7820 or 7.820"),
        (read_matrix, "a,b,% shared cognates\nfin,ekk,62", "highest for the most alike"),
        (read_matrix, "#NEXUS\nbegin trees; end;", "no DISTANCES block"),
        (read_matrix, "3\nfin 0 1\nekk 1 0", "PHYLIP matrix of 3"),
        (read_typology, 'language,speakers\nfin,"5,400"\nkat,37', "could be 5400"),
        (read_typology, "language,rate\nfin,1.5\nekk,1.6\nkat,fast", "rate of kat: 'fast'"),
        (read_typology, "fin,SVO\ndeu,SOV\ncmn,SVO", "Add a header row"),
        (read_typology, "code,Name,f\nfin,Finnish,a\nlat,Latvian,b", "lat is Latin"),
    ],
)
def test_an_implausible_table_is_refused_with_its_cause(tmp_path, read, table, message):
    with pytest.raises(IsophoneError, match=message):
        read(write(tmp_path, {"t.csv": table}) / "t.csv", {})


def profiles(path):
    found = {}
    for one in read_typology(path, {}).values:
        found.setdefault(one.language, {})[one.feature] = one.value or one.number
    return found


def test_features_lose_what_describes_a_language_and_what_is_unknown(tmp_path, capsys):
    table = (
        "wals_code,ISO 639-3,Name,Family,Latitude,consonants,order,tone\n"
        "lat,lav,Latvian,Indo-European,57,30,SVO,-\nmnd,cmn,Mandarin,Sino-Tibetan,34,NaN,--,+\n"
    )
    assert profiles(write(tmp_path, {"t.csv": table}) / "t.csv") == {
        resolve_label("lav").key: {"consonants": 30, "order": "SVO", "tone": "-"},
        "cmn": {"tone": "+"},
    }
    assert "ISO 639-3, Name, Family, Latitude" in capsys.readouterr().err


@pytest.mark.parametrize(
    "table",
    [
        ",language,Top-level family,Long.,order,tone\n1,fin,U,25.2,SVO,n.d.\n2,jpn,J,135,SOV,.",
        "Language,Feature,Value\nfin,order,SVO\njpn,order,SOV\njpn,tone,N.A.",
    ],
)
def test_numbered_rows_and_long_tables_give_only_their_features(tmp_path, table):
    found = profiles(write(tmp_path, {"t.csv": table}) / "t.csv")
    assert found == {"fin": {"order": "SVO"}, "jpn": {"order": "SOV"}}


def test_cldf_as_the_field_publishes_it(tmp_path):
    values = "Language_ID,Parameter_ID,Value,Code_ID\nfin,GB020,0,c0\nhun,GB020,1,c1\n"
    assert profiles(write(tmp_path / "lone", {"values.csv": values}) / "values.csv")["hun"] == {
        "GB020": "1"
    }
    languages = "ID,Name\nfin,Finnish\nhun,Hungarian\n"
    codes = "ID,Name,Description\nc0,0,absent\nc1,1,present\n"
    write(tmp_path, {"values.csv": values, "languages.csv": languages, "codes.csv": codes})
    assert profiles(tmp_path / "values.csv")["hun"] == {"GB020": "present"}
    inventories = ["fin,p,p,1", "fin,t,t,1", "fin,p,p,2", "fin,k,k,2", "hun,p,p,3", "hun,˥,˥,3"]
    files = {
        "values.csv": "\n".join(["Language_ID,Parameter_ID,Value,Inventory_ID", *inventories]),
        "parameters.csv": "ID,Name\np,p\nt,t\nk,k\n˥,˥\n",
    }
    found = profiles(write(tmp_path / "phoible", files))
    assert (list(found["fin"]), list(found["hun"])) == (["p", "t"], ["p"])
