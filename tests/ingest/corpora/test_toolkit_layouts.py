import gzip
import json

import numpy as np
import pytest
from corpus_files import brief, rows, write
from scipy.io import wavfile

from isophone.base.errors import IsophoneError

FIELDS = ("label", "speaker", "gender", "start_s", "end_s")


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def test_kaldi_segments(tmp_path):
    write(tmp_path, ["wavs/long one.wav"])
    folder = write(
        tmp_path / "data/train",
        {
            "wav.scp": "r1 wavs/long one.wav\n",
            "segments": "u1 r1 0.5 2\nu2 r1 2 -1\n\nu3 r9 0 1\nu4 r1 1\nu5 r1 3 4\n",
            "utt2spk": "u2 u2\nu1 007\n",
            "utt2lang": "u1 no\nu2 nan\nu3 no\nu4 no\nu5 no\nu5 sv\n",
            "spk2gender": "007 f\n",
        },
    )
    found = rows(folder)
    assert brief(found[:2], tmp_path, *FIELDS, "problem") == [
        ("wavs/long one.wav", "no", "007", "female", 0.5, 2, None),
        ("wavs/long one.wav", "nan", None, None, 2, None, None),
    ]
    assert [row.problem.split(":")[0] for row in found[2:]] == [
        f"segments, line {number}" for number in (4, 5, 6)
    ]


def test_kaldi_channels_of_one_file_are_kept_apart(tmp_path):
    wavfile.write(tmp_path / "call.wav", 8000, np.zeros((80, 2), np.int16))
    wavfile.write(tmp_path / "side.wav", 8000, np.zeros(80, np.int16))
    files = {
        "wav.scp": "call call.wav\nside side.wav\ncall-A call.wav\ncall-B call.wav\nB side.wav\n",
        "reco2file_and_channel": "call-A call A\ncall-B call B\nB other B\n",
        "segments": "1 call 0 1 0\n2 call 0 1 1\n3 call 0 1\n4 side 0 1 0\n"
        "5 call-A 0 1\n6 call-B 0 1\n7 B 0 1\n8 call 0 1 left\n",
    }
    *found, bad = rows(write(tmp_path, files), language="fi")
    assert [row.channel for row in found] == [0, 1, None, None, 0, 1, None]
    assert not any(row.problem for row in found)
    assert "line 8" in bad.problem


def test_kaldi_commands_are_refused_and_not_run(tmp_path):
    write(tmp_path, {"wav.scp": f"a touch {tmp_path}/ran |\nb wav.ark:12\nc /audio/c.wav\n"})
    command, packed, plain = rows(tmp_path / "wav.scp", language="fi")
    assert "commands in wav.scp are never run" in command.problem
    assert "Kaldi archive" in packed.problem
    assert (plain.path, plain.label, plain.problem) == ("/audio/c.wav", "fi", None)
    assert not (tmp_path / "ran").exists()


def test_nemo(tmp_path):
    text = lines(
        {"audio_filepath": "a.wav", "duration": 3.2, "label": "no", "speaker": 7},
        {"audio_filepath": "a.wav", "offset": 0.1, "duration": 0.2, "label": "fi"},
    )
    write(tmp_path, {"train_manifest.json": text + "{broken\n", "a.wav": ""})
    *good, broken = rows(tmp_path)
    assert brief(good, tmp_path, *FIELDS) == [
        ("a.wav", "no", "7", None, None, None),
        ("a.wav", "fi", None, None, 0.1, 0.3),
    ]
    assert "line 3 is not a JSON object" in broken.problem
    assert {row.label for row in rows(tmp_path, language="vep")} == {"vep"}


def test_nemo_takes_the_spoken_language_not_the_translations(tmp_path):
    write(tmp_path, {"st.jsonl": lines({"audio_filepath": "a", "lang": "en", "source_lang": "de"})})
    assert rows(tmp_path / "st.jsonl", language="fi")[0].label == "de"


def recording(name, kind="file", **more):
    sources = [{"type": kind, "channels": [c], "source": f"/audio/{name}{c}.wav"} for c in (0, 1)]
    return {"id": name, "sources": sources, "duration": 60, **more}


def supervision(name, start, duration, **more):
    return {"recording_id": name, "start": start, "duration": duration, "language": "fi", **more}


def test_lhotse_supervisions_join_their_recordings(tmp_path):
    recordings = lines(
        recording("a"),
        recording("piped", "command"),
        recording("sp", transforms=[{"name": "Speed"}]),
    )
    supervisions = lines(
        supervision("a", 10, 2.5, channel=1, speaker="007", gender="m"),
        supervision("a", 0, 60, channel=[0, 1]),
        *(supervision(name, 0, 1) for name in ("piped", "sp", "absent")),
        supervision("a", "soon", 1),
    )
    write(tmp_path, {"x_recordings_dev.jsonl.gz": gzip.compress(recordings.encode())})
    write(tmp_path, {"x_supervisions_dev.jsonl.gz": gzip.compress(supervisions.encode())})
    found = rows(tmp_path)
    assert brief(found[:2], "/audio", *FIELDS, "problem") == [
        ("a1.wav", "fi", "007", "male", 10, 12.5, None),
        ("a0.wav", "fi", None, None, None, None, None),
    ]
    reasons = ["type command", "augmented", "no single recording", "line 6 is not"]
    assert all(reason in row.problem for row, reason in zip(found[2:], reasons, strict=True))
    assert rows(tmp_path / "x_recordings_dev.jsonl.gz") == found
    (tmp_path / "x_recordings_dev.jsonl.gz").unlink()
    with pytest.raises(IsophoneError, match="put its recordings manifest beside it"):
        rows(tmp_path)


def test_lhotse_times_in_a_cut_count_from_the_cut(tmp_path):
    cut = {"start": 20, "duration": 10, "channel": 0, "recording": recording("a")}
    text = lines(
        cut | {"supervisions": [supervision("a", 1, 2), supervision("a", 4, 3)]},
        cut | {"supervisions": []},
        {"tracks": [], "type": "MixedCut"},
    )
    *found, mixed = rows(write(tmp_path, {"cuts.jsonl": text}), language="et")
    spans = [(row.label, row.start_s, row.end_s) for row in found]
    assert spans == [("fi", 21, 23), ("fi", 24, 27), ("et", 20, 30)]
    assert "mixes several" in mixed.problem


def spread_over(**channels):
    sources = [{"type": "file", "channels": c, "source": f"/{n}"} for n, c in channels.items()]
    return {"id": "a", "sources": sources, "duration": 60}


@pytest.mark.parametrize(
    ("files", "of_cut", "of_supervision", "expected"),
    [
        ({"mono": [0]}, None, 0, ("/mono", None)),
        ({"stereo": [0, 1]}, None, 0, ("/stereo", 0)),
        ({"stereo": [0, 1]}, None, [1], ("/stereo", 1)),
        ({"stereo": [0, 1]}, None, [1, 0], ("/stereo", None)),
        ({"stereo": [0, 1]}, 1, None, ("/stereo", 1)),
        ({"stereo": [0, 1]}, 1, [0, 1], ("/stereo", 1)),
        ({"stereo": [0, 1]}, [0, 1], 1, ("/stereo", 1)),
        ({"left": [0], "right": [1]}, None, 1, ("/right", None)),
        ({"left": [0], "right": [1]}, None, [0, 1], ("/left", None)),
        ({"front": [0, 1], "back": [2, 3]}, None, 2, ("/back", 0)),
        ({"front": [0, 1], "back": [2, 3]}, None, [2, 3], ("/back", None)),
        ({"array": [0, 1, 2, 3]}, None, [2, 3], ("/array", 2)),
    ],
)
def test_lhotse_channels_count_within_a_file(tmp_path, files, of_cut, of_supervision, expected):
    spoken = supervision("a", 0, 60, channel=of_supervision)
    manifests = {
        "supervisions.jsonl": lines(spoken),
        "recordings.jsonl": lines(spread_over(**files)),
    }
    if of_cut is not None:
        cut = {"channel": of_cut, "recording": spread_over(**files), "supervisions": [spoken]}
        manifests = {"cuts.jsonl": lines(cut)}
    (found,) = rows(write(tmp_path, manifests))
    assert (found.path, found.channel, found.problem) == (*expected, None)


def test_lhotse_never_takes_another_channel_for_a_missing_one(tmp_path):
    cut = {"recording": recording("a"), "supervisions": [supervision("a", 0, 1, channel=2)]}
    (found,) = rows(write(tmp_path, {"cuts.jsonl": lines(cut)}))
    assert "has no channel 2" in found.problem


def test_the_speakers_that_lhotse_invents_for_fleurs_are_unknown(tmp_path):
    spoken = [
        supervision("a", 0, 1, id="1660_2_10009182821551087671", speaker="1660_2", gender="MALE"),
        supervision("a", 1, 1, id="1660_2_0007", speaker="1660_2"),
        supervision("a", 2, 1, id="103_1241_10009182821551087671", speaker="103"),
    ]
    files = {"supervisions.jsonl": lines(*spoken), "recordings.jsonl": lines(recording("a"))}
    found = rows(write(tmp_path, files))
    assert [row.speaker for row in found] == [None, "1660_2", "103"]
    assert found[0].gender == "male"


@pytest.mark.parametrize("indent", [2, None])
@pytest.mark.parametrize(
    "suffixes", [(".json", ".json"), (".json.gz", ".json.gz"), (".json", ".jsonl.gz")]
)
def test_lhotse_manifests_may_be_json_lists(tmp_path, suffixes, indent):
    manifests = {"supervisions": [supervision("a", 1, 2), 7], "recordings": [recording("a")]}
    for (kind, objects), suffix in zip(manifests.items(), suffixes, strict=True):
        text = lines(*objects) if "jsonl" in suffix else json.dumps(objects, indent=indent)
        content = gzip.compress(text.encode()) if suffix.endswith(".gz") else text
        write(tmp_path, {f"fi/{kind}{suffix}": content})
    for path in (tmp_path, tmp_path / "fi", tmp_path / f"fi/supervisions{suffixes[0]}"):
        found, bad = rows(path)
        assert (found.path, found.start_s, found.end_s) == ("/audio/a0.wav", 1, 3)
        assert "item 2" in bad.problem


def test_a_lhotse_list_that_is_cut_short_is_refused(tmp_path):
    text = json.dumps([{"recording": recording("a"), "supervisions": []}], indent=2)
    with pytest.raises(IsophoneError, match=r"cuts\.json is not valid JSON"):
        rows(write(tmp_path, {"cuts.json": text[:-5]}))
