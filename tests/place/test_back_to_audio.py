"""From a placement back to the recordings: strays, tiers, other sets and donor clips."""

import csv
import json
import pickle
import shutil
import zipfile
from collections import Counter
from io import StringIO
from pathlib import Path

import lhotse
import numpy as np
import parselmouth
import pytest
from Bio import Phylo
from field_work import PITCHES
from lhotse.kaldi import load_kaldi_data_dir
from queries import column, rows, value
from sounds import RATE, write_voice, write_wav

from isophone import IsophoneError, Warehouse
from isophone.ingest.corpora.annotations import elan
from isophone.ingest.corpora.recognition import read_corpus
from isophone.place.text import describe
from isophone.warehouse.status import findings

STRAYS = ["x/0.wav", "x/1.wav", "x/2.wav"]


@pytest.fixture(scope="module")
def placed(placed_db):
    """The warehouse, the result of placing each set, and the folder of the recordings."""
    folder = Path(
        value(placed_db, "select origin from raw.recordings where language = 'clean' limit 1")
    ).parent
    return Warehouse(placed_db), pickle.loads((folder / "results.pickle").read_bytes()), folder


def test_strays_are_named_and_the_set_is_ranked_without_them(placed):
    _, results, folder = placed
    mixed, clean = (results[n].placements["distance"].to_pylist() for n in ("mixed", "clean"))
    assert mixed == pytest.approx(clean)
    text = " ".join(describe(results["mixed"], details=True).split())
    assert "leaves out 3 of the 15 clips, for not belonging with the rest" in text
    assert all(f"{folder}/mixed/{name} 0:00.0 to 0:02.0 Thai" in text for name in STRAYS)
    lines = describe(results["mixed"]).splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 100 and "mixed/x/" in "".join(lines)
    assert "leaves out" not in describe(results["clean"], 3)


def test_a_build_names_the_same_strays_and_a_mislabelled_reference(placed):
    warehouse, _, folder = placed
    found = rows(
        warehouse.path,
        "select language, neighbor, path, start_s, end_s from clip_neighbors "
        "join clip_spans using (clip_id) where is_stray order by all",
    )
    assert found == [
        ("fin", "deu", f"{folder}/corpus/wrong/0.wav", 0, 2),
        *(("mixed", "tha", f"{folder}/mixed/{name}", 0, 2) for name in STRAYS),
    ]
    assert column(warehouse.path, "select status from clips where speaker = 'fin-bo'") == [
        "outlier"
    ]
    assert "corpus/wrong/0.wav" in findings(warehouse.path)


def test_sets_are_compared_with_those_placed_before(placed):
    warehouse, results, _ = placed
    stored = {
        (a, b): numbers
        for a, b, *numbers in rows(
            warehouse.path,
            "select language_a, language_b, distance, distance_low, distance_high "
            "from set_distances",
        )
    }
    assert len(stored) == 6 and stored["deu", "clean"] == stored["clean", "deu"]
    assert stored["mixed", "clean"][0] < 0.01 < 0.5 < stored["deu", "clean"][1]
    printed = " ".join(describe(results["deu"], 3).split())
    assert "deu and clean {:.2f} {:.2f} to {:.2f}".format(*stored["deu", "clean"]) in printed


def test_exports_include_placed_sets_with_the_distances_of_their_placements(placed, tmp_path):
    warehouse, results, _ = placed
    (file,) = warehouse.export("matrix", tmp_path, include_placed=True)
    cells = {next(iter(row.values())): row for row in csv.DictReader(StringIO(file.read_text()))}
    for row in results["deu"].placements.to_pylist():
        assert float(cells["deu (placed)"][row["neighbor"]]) == pytest.approx(row["distance"], 1e-3)
    tree = Phylo.read(warehouse.export("newick", tmp_path, include_placed=True)[0], "newick")
    assert len(tree.common_ancestor("German", "German (placed)").get_terminals()) == 2
    for form in ("nexus", "phylip", "geojson"):
        assert "placed" in warehouse.export(form, tmp_path, include_placed=True)[0].read_text()
    with pytest.raises(IsophoneError, match="only lda_cosine"):
        warehouse.export("matrix", tmp_path, include_placed=True, measure="fid")


def test_tiers_open_in_praat_and_lead_to_the_audio(placed, tmp_path, capsys):
    warehouse, _, folder = placed
    assert len(warehouse.export("tiers", tmp_path, set="mixed")) == 15
    assert "paths of your recordings" in capsys.readouterr().err
    transcript = elan.parse(tmp_path / "x/1.isophone.eaf")
    assert (tmp_path / "x" / transcript.media[0].paths[0]).samefile(folder / "mixed/x/1.wav")
    (stray,) = transcript.tiers[0].intervals
    assert (transcript.tiers[0].name, *stray[:2], stray.text[:4]) == ("strays", 0, 2, "Thai")
    assert not elan.parse(tmp_path / "1.isophone.eaf").tiers[0].intervals
    warehouse.export("tiers", tmp_path, set="mixed", layout="praat")
    grid = parselmouth.read(str(tmp_path / "x/1.isophone.TextGrid"))
    assert parselmouth.praat.call(grid, "Get label of interval", 1, 1) == stray.text


def test_tiers_replace_no_file_and_do_not_cut_the_recordings_beside_them(placed, tmp_path):
    warehouse, _, folder = placed
    beside = shutil.copytree(folder / "far", tmp_path / "far")
    (beside / "0.isophone.eaf").write_text("annotated since")
    first = warehouse.export("tiers", beside, set="deu")
    assert warehouse.export("tiers", beside, set="deu") == first
    assert beside / "0-2.isophone.eaf" in first
    assert (beside / "0.isophone.eaf").read_text() == "annotated since"
    read = [(one.start_s, one.problem) for one in read_corpus(beside, "deu").recordings]
    assert read == [(None, None)] * 12


def test_donor_clips_are_near_spread_over_speakers_and_of_the_languages_asked_for(placed):
    db = placed[0].path
    donors = rows(db, "select language, speaker from nearest_clips('clean', hours := 40 / 3600)")
    assert len(donors) == 20 and Counter(one[0] for one in donors)["fin"] >= 13
    assert max(Counter(one[1] for one in donors).values()) == 2
    everything = column(db, "select speaker from nearest_clips('clean', hours := 9)")
    assert len(everything) == 96 and "fin-bo" not in everything
    known = (
        "select distinct language from nearest_clips('clean', languages := ['Thai', 'deu', 'xx'])"
    )
    assert sorted(column(db, known)) == ["deu", "tha"]


@pytest.mark.parametrize(
    ("layout", "name"),
    [("nemo", "donors.json"), ("csv", "donors.csv"), ("kaldi", "data"), ("lhotse", "cuts")],
)
def test_our_readers_read_each_manifest_back(placed, tmp_path, layout, name):
    warehouse, _, _ = placed
    options = {"set": "clean", "hours": 0.01, "donors": ["et", "th"]}
    files = warehouse.export("manifest", tmp_path / name, layout=layout, **options)
    expected = rows(
        warehouse.path,
        "select path, language, speaker "
        "from nearest_clips('clean', hours := 0.01, languages := ['ekk', 'tha']) order by path",
    )
    read = sorted(read_corpus(tmp_path / name).recordings)
    assert [(one.path, one.label) for one in read] == [one[:2] for one in expected]
    pairs = {(one.speaker, other[2]) for one, other in zip(read, expected, strict=True)}
    assert len(pairs) == len({one[2] for one in expected}) == len({one.speaker for one in read})
    assert read[0].attributes["text"] == f"{read[0].label} text {Path(read[0].path).stem}"
    assert not any(b"-ana" in file.read_bytes() for file in files)


def test_lhotse_loads_the_audio_of_its_own_manifests_and_of_kaldis(placed, tmp_path):
    warehouse, _, _ = placed
    own = map(
        lhotse.load_manifest, warehouse.export("manifest", tmp_path, layout="lhotse", set="deu")
    )
    warehouse.export("manifest", tmp_path / "kaldi", layout="kaldi", set="deu")
    for recordings, supervisions in (own, load_kaldi_data_dir(tmp_path / "kaldi", RATE)[:2]):
        lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
        cuts = lhotse.CutSet.from_manifests(recordings, supervisions).trim_to_supervisions()
        assert [cut.load_audio().shape for cut in cuts] == [(1, 2 * RATE)] * 96


def test_a_manifest_says_what_is_missing(placed, tmp_path):
    warehouse, out = placed[0], tmp_path / "donors.csv"
    for options, message in (
        ({}, "Name one with --set: clean, deu, mixed"),
        ({"set": "other"}, "no other among the sets"),
        ({"set": "deu", "donors": ["yor"]}, "no reference audio in these languages"),
        ({"set": "deu", "hours": 0}, "above 0"),
    ):
        with pytest.raises(IsophoneError, match=message):
            warehouse.export("manifest", out, **options)
    assert not out.exists()


def test_donors_inside_an_archive_are_copied_out(warehouse, embedder, tmp_path, monkeypatch):
    monkeypatch.setattr("isophone.ingest.audio.measuring.other_sound", lambda wave: None)
    (tmp_path / "corpus").mkdir()
    for seed, (language, pitch) in enumerate(PITCHES.items()):
        with zipfile.ZipFile(tmp_path / f"corpus/{language}.zip", "w") as archive:
            for file in write_voice(tmp_path / language, pitch, 10, seed).iterdir():
                archive.write(
                    file, f"{language}/video{seed}{file.stem:0>5}__U__S0---0001.000-0003.000.wav"
                )
    warehouse.ingest(tmp_path / "corpus")
    result = warehouse.place(write_voice(tmp_path / "mine", 1450, 10, 9), donors=["fi", "Thai"])
    assert sorted(result.placements["neighbor"].to_pylist()) == ["fin", "tha"]
    warehouse.build(n_permutations=19, n_resamples=10)
    (file,) = warehouse.export("manifest", tmp_path / "donors.json", hours=0.002)
    listed = [json.loads(line) for line in file.read_text().splitlines()]
    assert [(row["lang"], row["duration"]) for row in listed] == [("deu", 2)] * 3
    sound = parselmouth.Sound(listed[0]["audio_filepath"]).values[0]
    assert np.abs(np.fft.rfft(sound)).argmax() / 2 == pytest.approx(1500, abs=300)


def test_a_stretch_of_a_contact_language_is_found_inside_a_long_session(warehouse, data, tmp_path):
    import soundfile

    def sentences(language, count):
        files = sorted((data / "speech/fleurs" / language).glob("*.ogg"))[:count]
        waves = (soundfile.read(file)[0] for file in files)
        return [np.r_[0.5 * wave / np.abs(wave).max(), np.zeros(RATE)] for wave in waves]

    slovak, german = sentences("slk", 9), sentences("deu", 3)
    write_wav(tmp_path / "session.wav", np.concatenate([*slovak[:5], *german, *slovak[5:]]))
    start, end = np.cumsum([sum(map(len, part)) for part in (slovak[:5], german)]) / RATE
    result = warehouse.place(tmp_path / "session.wav")
    assert result.placements["neighbor"][0].as_py() == "slk"
    clips = result.clip_neighbors.join(result.clip_spans, "clip_id").to_pylist()
    strays = [clip for clip in clips if clip["is_stray"]]
    assert {clip["neighbor"] for clip in strays} == {"deu"}
    inside = [max(min(c["end_s"], end) - max(c["start_s"], start), 0) for c in strays]
    spoken = sum(max(min(c["end_s"], end) - max(c["start_s"], start), 0) for c in clips)
    assert sum(inside) > 0.7 * max(spoken, sum(c["end_s"] - c["start_s"] for c in strays))
