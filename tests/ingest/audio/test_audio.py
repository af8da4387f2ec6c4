import numpy as np
import pyloudnorm
import pytest
from scipy import signal
from scipy.io import wavfile
from sounds import RATE, chord, encode_audio, write_wav

from isophone.ingest.audio.decoding import AudioFile, resampled
from isophone.ingest.audio.jobs import NewRecording, of_clips, of_recordings
from isophone.ingest.audio.loudness import loudness_lufs, normalise_loudness
from isophone.ingest.audio.measuring import measure
from isophone.ingest.audio.waves import load_clips
from isophone.ingest.spans import Clip, Span

FORMATS = [
    ("wav", "pcm_u8", 8_000, "mono"),
    ("wav", "pcm_mulaw", 8_000, "mono"),
    ("wav", "pcm_s16le", 44_100, "stereo"),
    ("wav", "pcm_s24le", 96_000, "7.1"),
    ("wav", "pcm_s32le", 192_000, "stereo"),
    ("wav", "pcm_f32le", 48_000, "hexadecagonal"),
    ("wav", "pcm_f64le", 22_050, "mono"),
    ("flac", "flac", 44_100, "stereo"),
    ("mp3", "libmp3lame", 32_000, "stereo"),
    ("ogg", "libopus", 48_000, "mono"),
    ("opus", "libopus", 48_000, "stereo"),
    ("m4a", "aac", 44_100, "7.1"),
    ("webm", "libopus", 48_000, "mono"),
    ("mp4", "aac", 48_000, "stereo"),
]
CHANNELS = {"mono": 1, "stereo": 2, "7.1": 8, "hexadecagonal": 16}


def sweep(rate, seconds=6):
    return 0.3 * signal.chirp(np.arange(seconds * rate) / rate, 200, seconds, 1500)


def decoded(file, start=None, end=None):
    with AudioFile(str(file)) as audio:
        return np.concatenate(list(resampled(audio.blocks(start, end))))


def measured(file, start=None, end=None):
    with AudioFile(str(file)) as audio:
        return measure(audio, start, end)[0]


@pytest.mark.parametrize(("suffix", "codec", "rate", "layout"), FORMATS)
def test_any_format_gives_the_same_samples_whole_and_in_part(tmp_path, suffix, codec, rate, layout):
    channels = np.tile(sweep(rate), (CHANNELS[layout], 1))
    file = encode_audio(tmp_path / f"a.{suffix}", codec, channels, rate, layout, suffix == "mp4")
    whole, part, expected = decoded(file), decoded(file, 3.5, 5), sweep(RATE)
    assert len(whole) == pytest.approx(6 * RATE, abs=0.05 * RATE)
    assert len(part) == pytest.approx(1.5 * RATE, abs=2)
    for found, start in ((whole, 0), (part, int(3.5 * RATE))):
        overlap = signal.correlate(expected, found)
        assert overlap.argmax() - len(found) + 1 == pytest.approx(start, abs=0.002 * RATE)
        assert overlap.max() / (found @ found) == pytest.approx(1, abs=0.15)


def test_channels_are_averaged(tmp_path):
    left, right = chord(1), chord(2)
    file = write_wav(tmp_path / "a.wav", np.column_stack([left, right]))
    np.testing.assert_allclose(decoded(file), (left + right) / 2, atol=1e-4)


def test_one_channel_is_heard_alone(tmp_path):
    sounds = [chord(1), chord(2)]
    file = str(write_wav(tmp_path / "a.wav", np.column_stack(sounds)))
    for channel, sound in enumerate(sounds):
        (wave,) = load_clips([Clip("a", (Span(file, channel=channel),))])
        assert np.corrcoef(wave, sound)[0, 1] > 0.9999


def test_a_channel_that_the_file_lacks_is_refused(tmp_path):
    file = str(write_wav(tmp_path / "a.wav", np.column_stack([chord(1), np.zeros(2 * RATE)])))
    parts = [NewRecording("a", Span(file, channel=n), False, False) for n in (1, 2, -1)]
    rows = of_recordings(parts).measurements
    assert [row["problem"].split(":")[0] for row in rows] == ["silent", *["no such channel"] * 2]


@pytest.mark.parametrize("gain", [1e-5, 0.01, 3])
def test_any_level_is_brought_to_minus_23_lufs(gain):
    wave = normalise_loudness((gain * chord(0)).astype(np.float32))
    assert pyloudnorm.Meter(RATE).integrated_loudness(wave) == pytest.approx(-23, abs=0.01)


def test_a_997_hz_tone_has_the_level_that_the_standard_gives():
    """BS.1770: at full scale this tone reads -3.01 LUFS."""
    tone = np.sin(2 * np.pi * 997 * np.arange(2 * RATE) / RATE).astype(np.float32)
    assert 20 * np.log10(normalise_loudness(tone).max()) == pytest.approx(-19.99, abs=0.15)


def test_a_word_too_short_to_measure_gets_the_level_of_a_longer_one():
    short, long = (normalise_loudness(chord(0, s).astype(np.float32)) for s in (0.3, 2))
    assert short.std() == pytest.approx(long.std(), rel=0.02)


def test_a_truncated_mp3_lasts_as_long_as_what_decodes(tmp_path):
    file = encode_audio(tmp_path / "a.mp3", "libmp3lame", chord(0, 6, 32_000), 32_000)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert measured(file).duration_s == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(RATE), "silent"),
        (np.full(RATE, 0.2), "silent"),
        (np.zeros(40 * RATE), "silent"),
        (np.zeros(0), "empty"),
        (chord(0, 0.05), "too short"),
        (np.r_[chord(0), np.nan], "undecodable"),
    ],
)
def test_unusable_audio_has_a_reason(tmp_path, samples, reason):
    wavfile.write(tmp_path / "a.wav", RATE, samples.astype(np.float32))
    assert measured(tmp_path / "a.wav").problem.startswith(reason)


def test_a_stretch_past_the_end_is_empty(tmp_path):
    assert "ends before" in measured(write_wav(tmp_path / "a.wav", chord(0)), 50, 60).problem


def test_a_playlist_is_not_followed(tmp_path):
    write_wav(tmp_path / "other.wav", chord(0))
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    assert measured(tmp_path / "a.wav").problem.startswith("undecodable")


def test_a_recording_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("isophone.ingest.audio.measuring.LONGEST_RECORDING_H", 1 / 3600)
    assert measured(write_wav(tmp_path / "a.wav", chord(0))).problem.startswith("too long")


def test_the_sound_is_found_between_silences_and_a_click(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.001, 2 * RATE)
    samples[RATE // 2 : RATE] += chord(0, 0.5)
    samples[-800:-700] = 0.9
    found = measured(write_wav(tmp_path / "a.wav", samples))
    assert (found.sound_start_s, found.sound_end_s) == pytest.approx((0.5, 1), abs=0.02)


def test_a_clip_is_the_same_from_measuring_as_from_decoding_again(tmp_path):
    span = Span(
        str(encode_audio(tmp_path / "a.mp3", "libmp3lame", chord(0, 6, 44_100), 44_100)), 3, 5
    )
    first, again = (
        of_recordings([NewRecording("a", span, True, True)]),
        of_clips([Clip("a", (span,))]),
    )
    np.testing.assert_array_equal(first.waves["a"], again.waves["a"])
    np.testing.assert_array_equal(first.waves["a"], *load_clips([Clip("a", (span,))]))
    assert first.acoustics == again.acoustics != []


@pytest.mark.parametrize("seconds", [0.41, 0.46, 1.04, 3.333, 8])
def test_loudness_is_pyloudnorms(seconds):
    wave = chord(0, seconds) * np.geomspace(1, 0.001, int(seconds * RATE))
    wave = (wave - wave.mean()) / np.abs(wave).max()
    expected = pyloudnorm.Meter(RATE).integrated_loudness(wave)
    assert loudness_lufs(wave.astype(np.float32)) == pytest.approx(expected, abs=0.002)


def test_a_clip_does_not_depend_on_what_was_read_before_it(tmp_path):
    file = str(encode_audio(tmp_path / "a.mp3", "libmp3lame", sweep(44_100, 12), 44_100))
    clips = [Clip(str(start), (Span(file, start, start + 1),)) for start in (9, 0, 5, 3)]
    for clip, together in zip(clips, load_clips(clips), strict=True):
        np.testing.assert_allclose(together, load_clips([clip])[0], atol=1e-5)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("wav", "pcm_s16le"), ("flac", "flac"), ("mka", "flac")]
)
def test_a_tag_in_a_bad_encoding_does_not_stop_a_file(tmp_path, suffix, codec):
    file = encode_audio(tmp_path / f"a.{suffix}", codec, chord(0), RATE, title="M#kel# r#cording")
    file.write_bytes(file.read_bytes().replace(b"M#kel# r#cording", b"M\xe4kel\xe4 r\xffcording"))
    assert b"M\xe4kel" in file.read_bytes()
    assert measured(file).duration_s == pytest.approx(2, abs=0.1)
