"""The built-in atlases."""

import numpy as np
import pytest
from common_voice_atlas import calibrate, default_atlas
from queries import column, rows, value

from isophone.analytics.arrays import cosine_distances
from isophone.ingest.atlases import built_in
from isophone.ingest.encoders import load_encoder
from isophone.ingest.encoders.catalogue import FINGERPRINTS
from isophone.warehouse.atlas import BuiltInAtlas
from isophone.warehouse.spaces import atlas_space, has_enough_clips

ENCODERS = ["whisper-base", "whisper-small", "whisper-small-fast"]
CORPORA = {"apics", "common_voice", "fleurs", "multi_cast", "sarawak_malay"}


def test_they_leave_room_in_a_wheel_of_40_mb():
    assert sum(file.stat().st_size for file in built_in.FOLDER.iterdir()) < 33e6


@pytest.mark.parametrize("encoder", ENCODERS)
def test_each_has_150_references_from_credited_corpora(encoder):
    atlas = BuiltInAtlas(encoder, "decoder")
    assert len(atlas.clips[has_enough_clips(atlas.clips)].names) >= 150
    credited = {
        credit.corpus for credit in atlas.file.credits if credit.licence and credit.citation
    }
    assert (
        credited
        == set(atlas.file.clips["corpus"].to_pylist())
        == CORPORA | ({"more"} if encoder.endswith("fast") else set())
    )
    assert atlas.file.clips["snr_db"].null_count == 0


def test_the_shipped_space_and_numbers_are_what_the_script_makes():
    material, shipped = calibrate.Material(default_atlas("whisper-base")), built_in.calibration()
    made, _ = material.space(np.ones(len(material.clips), bool), calibrate.METHOD)
    stored = atlas_space(material.atlas)
    assert shipped["method"] == calibrate.METHOD
    assert vars(stored.noise) == pytest.approx(vars(made.noise), rel=0.01)
    a, b = (cosine_distances(*[one.fitted.centroids] * 2) for one in (made, stored))
    assert a == pytest.approx(b, abs=0.02), "run scripts/atlas/calibrate.py"


@pytest.mark.parametrize("encoder", FINGERPRINTS)
def test_the_encoder_is_the_one_that_is_expected(encoder):
    info = load_encoder(encoder).info
    assert info.fingerprint == FINGERPRINTS[encoder]
    assert built_in.atlas_encoders().get(encoder, info) == info, "rebuild the atlas"


def test_one_encoders_atlas_leaves_the_others_as_it_was(warehouse, db):
    clips = "select clip_id, language, speaker from raw.clips order by all"
    assert "4,093 new vectors loaded" in str(warehouse.ingest_atlas("whisper-base"))
    before = rows(db, clips)
    warehouse.ingest_atlas("whisper-small")
    assert rows(db, clips) == before


@pytest.mark.parametrize("encoder", ENCODERS)
def test_its_own_recordings_give_its_vectors_and_count_once(warehouse, db, data, encoder):
    """The fingerprint cannot see a change in decoding, cutting or loudness, and this can."""
    atlas = built_in.atlas_named(encoder)
    ids = atlas.clips["clip_id"].to_pylist()
    warehouse.ingest(data / "speech/apics/cri", language="mine", encoder=encoder)
    own = rows(db, "select clip_id, vector from raw.embeddings where vector_name = 'decoder'")
    assert len(own) == 3
    for clip_id, vector in own:
        nearness = cosine_distances(np.array([vector]), atlas.vectors["decoder"])[0]
        assert nearness[ids.index(clip_id)] < 5e-4 < np.sort(nearness)[1]

    warehouse.ingest_atlas()
    assert value(db, "select count(*) from raw.clips") == len(ids)
    assert column(db, "select distinct language from raw.clips where corpus = 'cri'") == ["mine"]
