import re
import shutil
import subprocess
import sys

import numpy as np
import trials
from common_voice_atlas import real_clips
from poor_microphones import RECORDERS, copy_corpus, mean_distance
from queries import rows

from isophone.ingest.atlases.built_in import limits_of
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.place.text import describe
from isophone.warehouse.placement.ranking import rank_references
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.placement.verdict import CLOSE, Limits, match_of
from isophone.warehouse.study.atlas import BuiltInAtlas

BASE, DEFAULT = BuiltInAtlas("whisper-base", "decoder"), BuiltInAtlas(DEFAULT_ENCODER, "both")
# With nothing new to embed, a placement has no need of torch.
PLACE_AGAIN = """
import sys, isophone
isophone.Warehouse(sys.argv[1]).place(sys.argv[2])
print("torch" in sys.modules)
"""


def test_gaelic_words_sound_like_irish_or_welsh_on_an_empty_warehouse(warehouse, data):
    result = warehouse.place(data / "speech/words/gla", max_clips_per_language=120)
    assert result.placements["neighbor"][0].as_py() in {"gle", "cym"}
    text = " ".join(describe(result, 5).split())
    assert re.search(r"A (close|loose) match: it sounds [^.]*(Irish|Welsh)", text)
    assert "These are single words" in text
    assert re.search(r"\d+ s, \d+ known speakers; common_voice, fleurs", text)
    assert "Sounding alike is no evidence of common descent" in text
    assert "related to" not in text


def test_two_clips_of_words_are_no_close_match_and_say_so(warehouse, data):
    result = warehouse.place(data / "speech/words/hil", language="mine")
    (about,) = result.placed_sets.to_pylist()
    assert about["verdict"] != CLOSE
    assert "The evidence is only 2 clips" in " ".join(about["caveats"])
    assert "Australia (none) or of the Americas" in " ".join(about["caveats"])


def test_verdicts_tell_a_language_with_a_close_neighbour_from_one_without(
    warehouse, data, tmp_path
):
    for language in ("bel", "mri"):
        shutil.copytree(data / "speech/fleurs" / language, tmp_path / "sets" / language)
    result = warehouse.place(tmp_path / "sets")
    belarusian, maori = result.placed_sets.to_pylist()
    assert re.search(
        "A close match: it sounds like [^.]*(Russian|Ukrainian)", belarusian["summary"]
    )
    assert maori["verdict"] != CLOSE
    assert "this same audio in 11 clips" in " ".join(belarusian["caveats"])
    assert not [r for r in result.placements.to_pylist() if r["language"] == r["neighbor"]]


def test_a_placed_language_is_as_far_as_it_would_be_as_a_member(atlas_db):
    clips = real_clips()
    references = ReferenceSpace(clips[clips.languages != "fin"], BASE.nuisance)
    placed = {
        row["neighbor"]: row["distance"] for row in rank_references(clips.of("fin"), references)
    }
    member = rows(
        atlas_db, "select language_b, lda_cosine from language_distances where language_a = 'fin'"
    )
    assert max(abs(placed[neighbor] - distance) for neighbor, distance in member) < 0.1


def test_close_matches_across_corpora_are_true_for_languages_that_did_not_set_the_limits():
    facts, limits = trials.language_facts(), Limits(**limits_of(DEFAULT.encoder)[DEFAULT.vector])
    apart = trials.contact_languages(DEFAULT)
    scored = [
        trial
        for trial in trials.without_each_corpus(DEFAULT, facts)
        if not trials.is_for_tuning(trial.language) and trial.language not in apart
    ]

    def is_close(trial):
        return match_of(trial.ranking, limits, trial.evidence) == CLOSE

    close = list(filter(is_close, (trial.among_others() for trial in scored)))
    right = [one.ranking[0]["subfamily"] == facts[one.language]["subfamily"] for one in close]
    assert len(close) >= 20
    assert np.mean(right) >= 0.85
    inside = [one for one in scored if one != one.among_others() and not one.is_short]
    assert np.mean(list(map(is_close, inside))) > 0.5


def test_a_bad_microphone_is_named_and_brings_no_languages_together(warehouse, data, tmp_path):
    recorder = RECORDERS["echo, a telephone band and noise"]
    corpus = copy_corpus(data / "speech/fleurs", tmp_path / "corpus", recorder)
    placed = warehouse.place(corpus / "tam").placed_sets.to_pylist()[0]
    assert re.match(r"It is recorded unlike its references.* reaches only", placed["caveats"][0])
    assert placed["verdict"] != CLOSE or "Tamil" in placed["summary"]
    again = [sys.executable, "-c", PLACE_AGAIN, warehouse.path, corpus / "tam"]
    assert subprocess.check_output(again, text=True) == "False\n"

    warehouse.ingest(corpus)
    assert mean_distance(warehouse, ignore_microphones=False) < 0.85
    assert mean_distance(warehouse, ignore_microphones=True) > 0.95
