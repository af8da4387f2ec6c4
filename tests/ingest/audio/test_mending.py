"""Faults of field recordings. Each file is built here, so the right samples are known."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from scipy import signal
from sounds import RATE, encode_audio, write_wav

from isophone.ingest.audio.decoding import AudioFile, resampled
from isophone.ingest.audio.measuring import measure

FULL = 48_000


def bursts(seed, seconds, rate=RATE):
    """Noise in the band of speech that swells and fades. It matches itself at one delay only."""
    noise = np.random.default_rng(seed).normal(size=round(seconds * RATE))
    band = signal.sosfilt(signal.butter(4, [300, 2500], "band", fs=RATE, output="sos"), noise)
    swell = 0.55 + 0.45 * np.sin(2 * np.pi * 3 * np.arange(len(band)) / RATE)
    return signal.resample_poly(0.2 * band * swell, rate, RATE)


def hiss(seed, shape, level):
    return np.random.default_rng(seed).normal(0, level, shape)


def decoded(file, start=None, end=None, mends=True):
    with AudioFile(str(file), mends) as audio:
        return np.concatenate(list(resampled(audio.blocks(start, end))))


def is_mended(file, start=None, end=None):
    with AudioFile(str(file)) as audio:
        return measure(audio, start, end)[0].is_mended


def found_at(sound, wave):
    """The time at which `wave` holds `sound`, or None."""
    overlap = np.abs(signal.correlate(wave, sound))
    start = overlap.argmax() - len(sound) + 1
    there = wave[max(start, 0) : start + len(sound)]
    is_alike = overlap.max() > 0.8 * np.linalg.norm(sound) * np.linalg.norm(there)
    return start / RATE if is_alike else None


def write_tracks(file, codec, tracks, default=None, video_s=0, rate=FULL):
    """Each track is a list of (time, samples): the encoder's packets are stamped to match."""
    with av.open(str(file), "w") as container:
        pictures = "flv" if file.suffix == ".flv" else "mpeg2video"
        video = container.add_stream(pictures, 25, width=32, height=32) if video_s else None
        streams = [container.add_stream(codec, rate, layout="mono") for _ in tracks]
        packets = []
        for number, stream in enumerate(streams):
            stream.disposition = av.stream.Disposition.default.value * (number == default)
        container.start_encoding()
        for stream, pieces in zip(streams, tracks, strict=True):
            packets += stamped(stream, pieces, rate)
        for number in range(25 * video_s):
            picture = av.VideoFrame(32, 32, "yuv420p")
            picture.pts, picture.time_base = number, Fraction(1, 25)
            packets += video.encode(picture)
        packets += video.encode() if video else []
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file


def stamped(stream, pieces, rate):
    samples = np.concatenate([samples for _, samples in pieces]).astype(np.float32)
    starts = np.cumsum([0, *(len(samples) for _, samples in pieces)]) / rate
    packets = []
    for first in range(0, len(samples), 960):
        frame = av.AudioFrame.from_ndarray(samples[None, first : first + 960], "flt", "mono")
        frame.sample_rate, frame.pts, frame.time_base = rate, first, Fraction(1, rate)
        packets += stream.encode(frame)
    packets += stream.encode()
    for packet in packets:
        piece = np.searchsorted(starts[1:-1], float(packet.pts * packet.time_base), "right")
        shift = round((pieces[piece][0] - starts[piece]) / packet.time_base)
        packet.pts = packet.dts = packet.pts + shift
    return packets


@pytest.mark.parametrize(
    ("gains", "noise", "suffix", "codec", "layout"),
    [
        ((1, -1), 0, "flac", "flac", "stereo"),
        ((1, -1), 0, "wav", "pcm_u8", "stereo"),
        ((1, -1), 0.03, "wav", "pcm_s16le", "stereo"),
        ((0.4, -1), 0.01, "wav", "pcm_s24le", "stereo"),
        ((1, -0.9), 0.003, "mp3", "libmp3lame", "stereo"),
        ((1, -1), 0.003, "m4a", "aac", "stereo"),
        ((1, -1), 0, "opus", "libopus", "stereo"),
        ((1, -1, -1, 1), 0.01, "wav", "pcm_s16le", "quad"),
        ((0, 0, 1, 0, -1, 0), 0.001, "flac", "flac", "5.1"),
    ],
)
def test_opposed_channels_do_not_cancel(tmp_path, gains, noise, suffix, codec, layout):
    channels = np.outer(gains, bursts(0, 5, FULL))
    channels += hiss(1, channels.shape, noise)
    file = encode_audio(tmp_path / f"a.{suffix}", codec, channels, FULL, layout)
    whole, sound = decoded(file), bursts(0, 5)
    assert found_at(sound, whole) == pytest.approx(0, abs=0.03)
    assert whole.std() == pytest.approx(np.abs(gains).mean() * sound.std(), rel=0.15)
    assert found_at(sound[3 * RATE : 4 * RATE], decoded(file, 3, 4)) is not None
    assert is_mended(file)


def test_speech_in_opposition_outweighs_hum_and_a_beep_in_phase(tmp_path):
    time = np.arange(6 * RATE) / RATE
    shared = 0.3 * np.sin(2 * np.pi * 50 * time) + 0.5 * np.sin(2000 * np.pi * time) * (time < 0.5)
    sound = 0.3 * bursts(0, 6)
    file = write_wav(tmp_path / "a.wav", np.column_stack([shared + sound, shared - sound]))
    np.testing.assert_allclose(decoded(file)[RATE:], sound[RATE:], atol=1e-4)


def test_a_stretch_is_mixed_alike_however_it_is_reached(tmp_path):
    sound = bursts(0, 24) * (np.arange(24 * RATE) % (5 * RATE) < 3.3 * RATE)
    wiring = np.where(np.arange(len(sound)) < 9 * RATE, 1, -1)
    channels = np.column_stack([sound, wiring * sound]) + hiss(1, (len(sound), 2), 0.02)
    file = write_wav(tmp_path / "a.wav", channels)
    whole = decoded(file)
    assert np.corrcoef(whole, sound)[0, 1] > 0.95
    for start in np.arange(0.25, 22, 1.75):
        first = round(start * RATE)
        np.testing.assert_array_equal(decoded(file, start, start + 1), whole[first : first + RATE])
    assert (is_mended(file, 5, 8), is_mended(file, 10, 13)) == (False, True)


@pytest.mark.parametrize("kind", ["same", "unrelated", "one side", "crosstalk", "apart", "rumble"])
def test_ordinary_stereo_is_the_mean_of_its_channels(tmp_path, kind):
    left = bursts(0, 3)
    rumble = 0.3 * np.sin(2 * np.pi * 40 * np.arange(len(left)) / RATE)
    right = {
        "same": left,
        "unrelated": bursts(1, 3),
        "one side": 0 * left,
        "crosstalk": -0.05 * left,
        "apart": np.roll(left, 7),
        "rumble": left - rumble,
    }[kind]
    left = left + rumble * (kind == "rumble")
    file = write_wav(tmp_path / "a.wav", np.column_stack([left, right]))
    np.testing.assert_allclose(decoded(file), (left + right) / 2, atol=1e-4)
    assert not is_mended(file)


@pytest.mark.parametrize(("suffix", "codec"), [("mkv", "flac"), ("mp4", "aac")])
@pytest.mark.parametrize(
    ("first", "default", "heard"),
    [
        ("sound", None, 0),
        ("sound", 0, 0),
        ("sound", 1, 1),
        ("silence", 0, 1),
        ("hiss", 0, 1),
        ("quiet", 0, 0),
        ("late", 0, 0),
    ],
)
def test_the_default_track_is_heard_unless_silent(tmp_path, suffix, codec, first, default, heard):
    sound = bursts(0, 4, FULL)
    samples = {
        "sound": sound,
        "silence": 0 * sound,
        "hiss": hiss(0, len(sound), 3e-4),
        "quiet": sound / 100,
        "late": sound * (np.arange(len(sound)) >= 3 * FULL),
    }[first]
    tracks = [[(0, samples)], [(0, bursts(1, 4, FULL))]]
    file = write_tracks(tmp_path / f"a.{suffix}", codec, tracks, default)
    for wave in (decoded(file), decoded(file, 3, 4)):
        assert found_at(bursts(heard, 4)[3 * RATE :], wave) is not None
    assert is_mended(file) == (heard == 1)


CLOCKED = [
    ("mkv", "libopus"),
    ("mkv", "pcm_s16le"),
    ("mp4", "aac"),
    ("ts", "mp2"),
    ("ts", "aac"),
    ("flv", "aac"),
]


def assert_heard_at(file, times, seconds):
    """Piece n of the file is `bursts(n)`, at the time given, with and without seeking."""
    whole = decoded(file)
    for seed, time in enumerate(times):
        middle = bursts(seed, seconds)[RATE // 2 : -RATE // 2]
        assert found_at(middle, whole) == pytest.approx(time + 0.5, abs=0.11)
        assert found_at(middle, decoded(file, time, time + seconds)) == pytest.approx(0.5, abs=0.11)


@pytest.mark.parametrize(("suffix", "codec"), CLOCKED)
def test_a_gap_in_the_clock_is_silence(tmp_path, suffix, codec):
    times = [0, 8, 11.4, 30]
    pieces = [(time, bursts(seed, 3, FULL)) for seed, time in enumerate(times)]
    file = write_tracks(tmp_path / f"a.{suffix}", codec, [pieces])
    assert_heard_at(file, times, 3)
    assert not decoded(file, 4, 7).any()
    assert (is_mended(file, 0, 2.5), is_mended(file, 8, 11)) == (False, True)


@pytest.mark.parametrize(("suffix", "codec"), CLOCKED)
def test_sound_that_starts_after_the_picture_keeps_its_time(tmp_path, suffix, codec):
    pieces = [(2.5, bursts(0, 2, FULL)), (4.5, bursts(1, 2, FULL))]
    file = write_tracks(tmp_path / f"a.{suffix}", codec, [pieces], video_s=7)
    assert_heard_at(file, [2.5, 4.5], 2)
    assert is_mended(file, 4.5, 6)


@pytest.mark.parametrize("step", [0.53, 0.485])
def test_small_slips_of_the_clock_do_not_add_up(tmp_path, step):
    pieces = [(step * n, piece) for n, piece in enumerate(np.split(bursts(0, 20, FULL), 40))]
    file = write_tracks(tmp_path / "a.mkv", "pcm_s16le", [pieces])
    late = bursts(0, 20)[round(19.15 * RATE) : round(19.45 * RATE)]
    assert found_at(late, decoded(file)) == pytest.approx(38 * step + 0.15, abs=0.11)


def test_a_broadcast_counts_from_its_first_timestamp(tmp_path):
    pieces = [(5000, bursts(0, 3, FULL)), (5003, bursts(1, 3, FULL))]
    file = write_tracks(tmp_path / "a.ts", "mp2", [pieces])
    assert_heard_at(file, [0, 3], 3)
    assert not is_mended(file, 3, 5)


@pytest.mark.parametrize(
    ("suffix", "codec", "clocks"),
    [
        ("ts", "mp2", (0, 0, 0)),
        ("ts", "aac", (100, 9000, 2)),
        ("mpg", "mp2", (0, 0, 0)),
        ("ogg", "libopus", (0, 0, 0)),
        ("webm", "libopus", (0, 0)),
        ("mp3", "libmp3lame", (0, 0, 0)),
    ],
)
def test_files_joined_end_to_end_play_on(tmp_path, suffix, codec, clocks):
    parts = [
        write_tracks(tmp_path / f"{seed}.{suffix}", codec, [[(time, bursts(seed, 4, FULL))]])
        for seed, time in enumerate(clocks)
    ]
    file = tmp_path / f"joined.{suffix}"
    file.write_bytes(b"".join(part.read_bytes() for part in parts))
    lengths = [len(decoded(part)) / RATE for part in parts]
    assert_heard_at(file, np.cumsum([0, *lengths[:-1]]), 4)
    with AudioFile(str(file)) as audio:
        for start in (3, 6.5, 6, 1, 5):
            wave = np.concatenate(list(resampled(audio.blocks(start, start + 1))))
            np.testing.assert_allclose(wave, decoded(file, start, start + 1), atol=1e-3)


@pytest.mark.parametrize(("suffix", "codec"), [("aac", "aac"), ("mp3", "libmp3lame")])
def test_a_change_of_rate_is_no_gap(tmp_path, suffix, codec):
    parts = [
        encode_audio(tmp_path / f"{seed}.{suffix}", codec, bursts(seed, 4, rate), rate)
        for seed, rate in enumerate([48_000, 16_000, 32_000])
    ]
    file = tmp_path / f"joined.{suffix}"
    file.write_bytes(b"".join(part.read_bytes() for part in parts))
    np.testing.assert_array_equal(decoded(file), decoded(file, mends=False))
    assert found_at(decoded(file, 10, 11), decoded(file)) == pytest.approx(10, abs=0.11)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("m4a", "aac"), ("mka", "flac"), ("ogg", "flac"), ("mp3", "libmp3lame")]
)
def test_a_stretch_does_not_depend_on_earlier_reads(tmp_path, suffix, codec):
    sound = bursts(0, 9, 44_100) + hiss(0, 9 * 44_100, 0.02)
    file = encode_audio(tmp_path / f"a.{suffix}", codec, sound, 44_100)
    with AudioFile(str(file)) as audio:
        for start in (0, 2.505, 7, 4.5):
            wave = np.concatenate(list(resampled(audio.blocks(start, start + 2))))
            np.testing.assert_array_equal(wave, decoded(file, start, start + 2))


def with_stated_length(file, sound_bytes):
    """Overwrite the length of the chunk of sound, as a recorder that crashed leaves it."""
    whole = bytearray(file.read_bytes())
    name, offset, form, counted = {
        b"RIFF": (b"data", 4, "<I", 0),
        b"RF64": (b"ds64", 16, "<Q", 0),
        b"riff": (b"data", 16, "<Q", 24),
        b"FORM": (b"SSND", 4, ">I", 8),
        b"caff": (b"data", 4, ">Q", 4),
    }[bytes(whole[:4])]
    struct.pack_into(form, whole, whole.index(name) + offset, sound_bytes + counted)
    file.write_bytes(whole)


def write_pcm(file, sound):
    if file.suffix != ".rf64":
        codec = "pcm_s16le" if file.suffix in (".wav", ".w64") else "pcm_s16be"
        return encode_audio(file, codec, sound, RATE)
    plain = write_wav(file, sound).read_bytes()
    lengths = struct.pack("<4sIQQQI", b"ds64", 28, len(plain) + 28, 2 * len(sound), len(sound), 0)
    file.write_bytes(
        b"RF64\xff\xff\xff\xffWAVE" + lengths + plain[12:40] + b"\xff" * 4 + plain[44:]
    )
    return file


@pytest.mark.parametrize("suffix", ["wav", "rf64", "w64", "aiff", "caf"])
@pytest.mark.parametrize("stated_s", [0, 1])
def test_a_stale_length_cuts_nothing(tmp_path, suffix, stated_s):
    file = write_pcm(tmp_path / f"a.{suffix}", bursts(0, 5))
    intact = decoded(file)
    assert len(intact) == 5 * RATE
    with_stated_length(file, 2 * RATE * stated_s)
    np.testing.assert_array_equal(decoded(file), intact)
    np.testing.assert_array_equal(decoded(file, 3.5, 4), intact[7 * RATE // 2 : 4 * RATE])
    if stated_s:
        assert (is_mended(file), is_mended(file, 0, 0.9)) == (True, False)


PICTURE = np.random.default_rng(0).bytes(20_000)
TAGS = {
    "list": b"LIST" + struct.pack("<I", 20_004) + b"INFO" + PICTURE,
    "odd chunks": b"iXML\3\0\0\0abc\0id3 " + struct.pack("<I", 20_000) + PICTURE,
    "id3v1": b"TAG" + b"x" * 125,
    "id3v2": b"ID3\3\0\0\0\1\0\0" + PICTURE[:16_384],
    "ape": PICTURE + b"APETAGEX" + struct.pack("<IIII8x", 2000, 20_032, 1, 0),
}


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("stated", [0, 2 * RATE, 4 * RATE, 2**32 - 1])
def test_a_trailing_tag_is_not_sound(tmp_path, tag, stated):
    file = write_wav(tmp_path / "a.wav", bursts(0, 2))
    intact = decoded(file)
    with_stated_length(file, stated)
    file.write_bytes(file.read_bytes() + TAGS[tag])
    np.testing.assert_array_equal(decoded(file), intact)
    assert is_mended(file) == (stated != 4 * RATE)


@pytest.mark.parametrize(
    "tail",
    [bytes(9000), b"a note\n" * 900, TAGS["list"][:9000], b"mine\x10\0\0\0" + PICTURE],
    ids=["padding", "text", "torn tag", "unknown chunk"],
)
def test_an_intact_file_ends_where_it_says(tmp_path, tail):
    file = write_wav(tmp_path / "a.wav", bursts(0, 2))
    file.write_bytes(file.read_bytes() + tail)
    assert len(decoded(file)) == 2 * RATE


@pytest.mark.parametrize(
    ("name", "seconds", "mended"),
    [
        ("timestamp_gap/call.mkv", 20.1, True),
        ("antiphase/deu/exact.flac", 4, True),
        ("antiphase/rus/with_hiss.flac", 4, True),
        ("two_tracks/deu/first_silent.mp4", 5.1, True),
        ("two_tracks/rus/second_is_default.mkv", 5.1, True),
        ("wav_length/deu/header_says_1s.wav", 5.5, True),
        ("wav_length/rus/header_says_0.wav", 4.5, False),
        ("wav_length/fra/whole_with_trailing_tag.wav", 4, False),
    ],
)
def test_field_cases(data, name, seconds, mended):
    with AudioFile(str(data / "field_cases" / name)) as audio:
        found, _ = measure(audio, None, None)
    assert (found.duration_s, found.is_mended) == (pytest.approx(seconds, abs=0.2), mended)
