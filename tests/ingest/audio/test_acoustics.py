"""Each measure, on speech whose faults are known because they are put in here."""

import numpy as np
import pytest
import soxr
from queries import rows, value
from scipy import signal
from sounds import RATE, spoken, write_corpus

from isophone.ingest.audio.acoustics import acoustics_of
from isophone.ingest.store.connection import writing
from isophone.warehouse.recording import recording_faults


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    text = "Das ist ein Satz. Sechs Schwestern essen süße Kirschen, und dann schlafen sie fest."
    return spoken(text, tmp_path_factory.mktemp("speech")).astype(np.float32)


def noisy(wave, snr_db):
    noise = np.random.default_rng(0).normal(size=len(wave))
    return (wave + noise * wave.std() * 10 ** (-snr_db / 20)).astype(np.float32)


@pytest.mark.parametrize(("snr_db", "error"), [(0, 2.5), (10, 2.5), (20, 4.5)])
def test_the_noise_is_what_was_added(speech, snr_db, error):
    """Speech with few pauses passes for faint noise, so the error grows as the noise falls."""
    found = acoustics_of(noisy(speech, snr_db))
    assert found.snr_db == pytest.approx(snr_db, abs=error)
    assert found.noise_dbfs == pytest.approx(20 * np.log10(speech.std()) - snr_db, abs=error)


def test_padding_with_digital_silence_hides_no_noise(speech):
    padded = np.pad(noisy(speech, 10), 2 * RATE)
    assert acoustics_of(padded).snr_db == pytest.approx(10, abs=3)


def test_the_level_changes_only_the_measures_of_level(speech):
    loud, quiet = (np.array(acoustics_of(noisy(speech, 20) * gain)) for gain in (1, 0.01))
    assert loud - quiet == pytest.approx([40, 0, 0, 0, 40], abs=0.01)


def test_a_tone_of_1_khz_at_full_scale_has_the_standards_loudness():
    tone = np.sin(2 * np.pi * 997 * np.arange(3 * RATE) / RATE).astype(np.float32)
    assert acoustics_of(tone).loudness_lufs == pytest.approx(-3.01, abs=0.1)


@pytest.mark.parametrize("snr_db", [80, 25])
def test_a_telephone_band_shows_even_under_hiss(speech, snr_db):
    low = signal.sosfilt(signal.ellip(10, 0.5, 80, 3400, fs=RATE, output="sos"), speech)
    assert acoustics_of(noisy(low, snr_db)).bandwidth_hz == pytest.approx(3500, abs=250)
    assert acoustics_of(noisy(speech, snr_db)).bandwidth_hz > 6000


@pytest.mark.parametrize("percent", [0, 3, 15])
def test_clipping_shows_after_resampling_and_a_change_of_level(speech, percent):
    original = soxr.resample(speech, RATE, 44_100)
    limit = np.percentile(np.abs(original), 100 - percent)
    heard = 0.3 * soxr.resample(original.clip(-limit, limit), 44_100, RATE)
    assert percent * 0.4 <= acoustics_of(heard).clipped_percent <= percent


def test_a_fault_is_what_is_both_rare_and_much_worse_than_usual():
    def findings(own, others):
        return [fault["finding"] for fault in recording_faults(own, others)]

    good = {"snr_db": 30, "bandwidth_hz": 7500, "clipped_percent": 0}
    poor = {"snr_db": 8, "bandwidth_hz": 3500, "clipped_percent": 4}
    assert findings(poor, [good] * 9 + [poor]) == ["noisy", "narrow band", "clipped"]
    assert findings(poor, [good] * 6 + [poor] * 4) == []
    assert findings(good | {"snr_db": 25}, [good] * 10) == findings(good, [poor] * 10) == []


def test_stored_clips_are_measured_by_the_next_ingest_with_no_embedding(
    warehouse, db, embedder, tmp_path
):
    corpus = write_corpus(tmp_path / "corpus", {"fin": 3})
    warehouse.ingest(corpus)
    measured = rows(db, "from raw.acoustics order by clip_id")
    assert len(measured) == value(db, "select count(*) from raw.clips") == 3
    with writing(db) as con:
        con.execute("delete from raw.acoustics")
    assert warehouse.ingest(corpus).n_new_clips == 0
    assert rows(db, "from raw.acoustics order by clip_id") == measured
