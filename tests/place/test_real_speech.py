import re
import shutil

import numpy as np
import pytest
from queries import rows

from isophone.ingest.atlas import atlas_named
from isophone.place.text import describe
from isophone.warehouse.placement.ranking import rank_references
from isophone.warehouse.placement.reference_space import ReferenceSpace
from isophone.warehouse.placement.word_style import WordStyle
from isophone.warehouse.study.atlas import atlas_clips


@pytest.fixture(scope="module")
def atlas():
    return atlas_named("whisper-base")


def test_gaelic_words_sound_like_irish_and_welsh_on_an_empty_warehouse(warehouse, data):
    result = warehouse.place(data / "speech/words/gla", max_clips_per_language=120)
    assert set(result.placements["neighbor"].to_pylist()[:2]) == {"gle", "cym"}
    text = " ".join(describe(result, 5).split())
    nearest = result.placements["neighbor_name"][0].as_py()
    assert re.search(rf"A (close|loose) match: it sounds (somewhat )?like {nearest}\.", text)
    assert f"The chance that {nearest} is the nearest is" in text
    assert "Sounding alike is no evidence of common descent" in text
    assert "related to" not in text
    assert "none from Australia or the Americas" in text


def test_verdicts_tell_a_language_with_a_close_neighbour_from_one_without(
    warehouse, data, tmp_path
):
    for language in ("bel", "mri"):
        shutil.copytree(data / "speech/fleurs" / language, tmp_path / "sets" / language)
    result = warehouse.place(tmp_path / "sets", encoder="whisper-base")
    belarusian, maori = result.placed_sets.to_pylist()
    assert "A close match: it sounds like Russian" in belarusian["summary"]
    assert maori["verdict"] != "close match"


def test_a_placed_language_is_as_far_as_it_would_be_as_a_member(atlas, atlas_db):
    clips = atlas_clips(atlas)
    references = ReferenceSpace(clips[clips.languages != "fin"], {})
    placed = {
        row["neighbor"]: row["distance"] for row in rank_references(clips.of("fin"), references)
    }
    member = rows(
        atlas_db, "select language_b, lda_cosine from language_distances where language_a = 'fin'"
    )
    assert max(abs(placed[neighbor] - distance) for neighbor, distance in member) < 0.1


def test_words_are_compared_with_the_references_as_words(atlas):
    clips = atlas_clips(atlas)
    style = WordStyle(atlas, frozenset(clips.of("fin").ids))
    as_words = style.centroids(clips) + style.shift
    expected = atlas.word_vectors.astype(float)
    expected[clips.names.index("fin")] = clips.of("fin").centroids[0]
    np.testing.assert_allclose(as_words, expected, atol=1e-6)
    assert style.fits(clips.of("fin"))
    assert not style.fits(clips.of("ekk"))
