import re
import shutil
import subprocess
import sys

import placement_scorecard
import pytest
from common_voice_atlas import calibrate, default_atlas
from poor_microphones import RECORDERS, copy_corpus, mean_distance

from isophone.place.text import describe
from isophone.place.verdict import CLOSE
from isophone.warehouse.spaces import atlas_space

# With nothing new to embed, a placement has no need of torch.
PLACE_AGAIN = """
import sys, isophone
isophone.Warehouse(sys.argv[1]).place(sys.argv[2])
print("torch" in sys.modules)
"""


def test_gaelic_words_sound_like_irish_or_welsh_on_an_empty_warehouse(warehouse, data):
    result = warehouse.place(data / "speech/words/gla", max_clips_per_language=120)
    assert result.placements["neighbor"][0].as_py() in {"gle", "cym"}
    lines = describe(result).splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 100
    assert re.match(r"It (sounds|may be) Celtic, and the chance .* is \d+%", lines[1])
    text = " ".join(" ".join(lines).split())
    assert "These are single words" in text and "FID" not in text
    details = describe(result, details=True)
    assert max(map(len, details.splitlines())) <= 100
    assert re.search(r"Welsh +\d+ +\d+ +\d+ +common_voice, fleurs", details) and "FID" in details
    assert "Sounding alike is no evidence of common descent" in text
    assert "related to" not in text


def test_two_clips_of_words_are_no_close_match_and_say_so(warehouse, data):
    result = warehouse.place(data / "speech/words/hil", language="mine")
    (about,) = result.placed_sets.to_pylist()
    assert about["verdict"] != CLOSE
    assert "The evidence is only 2 clips" in " ".join(about["caveats"])
    assert "Australia" not in describe(result)
    assert "Australia (none) or of the Americas" in " ".join(about["notes"])


def test_verdicts_tell_a_language_with_a_close_neighbour_from_one_without(
    warehouse, data, tmp_path
):
    for language in ("bel", "mri"):
        shutil.copytree(data / "speech/fleurs" / language, tmp_path / "sets" / language)
    result = warehouse.place(tmp_path / "sets")
    belarusian, maori = result.placed_sets.to_pylist()
    assert re.match("It sounds Balto-Slavic.*a close match", belarusian["summary"])
    assert re.search(r"bel +close match +Balto-Slavic +\d+% +(Russian|Ukr)", describe(result))
    assert maori["verdict"] != CLOSE
    assert "this same audio in 11 clips" in " ".join(belarusian["caveats"])
    assert not [r for r in result.placements.to_pylist() if r["language"] == r["neighbor"]]


def test_close_matches_are_true_for_languages_that_did_not_set_the_verdicts(
    warehouse, data, tmp_path
):
    """FLEURS is in the atlas, so each set loses its own clips and, here, its own language."""
    languages = sorted(
        folder.name for folder in (data / "speech/fleurs").iterdir() if folder.is_dir()
    )
    for language in [one for one in languages if not calibrate.is_for_tuning(one)][::2]:
        shutil.copytree(data / "speech/fleurs" / language, tmp_path / "sets" / language)
    weights = atlas_space(default_atlas()).tuned["verdict"]
    found = placement_scorecard.outcomes_of(warehouse, warehouse.place(tmp_path / "sets"))
    others = [one.among_others(weights) for one in found]
    close = [one.is_right for one in others if one.verdict == CLOSE]
    assert len(close) >= 12
    assert sum(close) >= 0.85 * len(close)


def test_a_bad_microphone_is_named_and_brings_no_languages_together(warehouse, data, tmp_path):
    recorder = RECORDERS["echo, a telephone band and noise"]
    corpus = copy_corpus(data / "speech/fleurs", tmp_path / "corpus", recorder)
    placed = warehouse.place(corpus / "tam").placed_sets.to_pylist()[0]
    assert re.match(r"It is recorded unlike its references.* reaches only", placed["caveats"][0])
    assert placed["verdict"] != CLOSE or "Dravidian" in placed["summary"]
    again = [sys.executable, "-c", PLACE_AGAIN, warehouse.path, corpus / "tam"]
    assert subprocess.check_output(again, text=True) == "False\n"

    warehouse.ingest(corpus)
    assert mean_distance(warehouse, ignore_microphones=True) == pytest.approx(1, abs=0.1)
