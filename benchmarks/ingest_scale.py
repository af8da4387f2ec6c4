"""Time and peak memory of ingest's bookkeeping on large corpora.

    python benchmarks/ingest_scale.py [DATA]

The real command runs with an encoder that does no work, since the encoders have a benchmark of
their own. With DATA it gets 30,000 real sentences, and its peers are a bare decode and resample on
every core. Without, it gets made files, and its peers are Python's csv reader and a bare stat.
"""

import csv
import os
import subprocess
import sys
import time
import wave
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import av
import numpy as np
from more_itertools import chunked
from scipy.io import wavfile
from scipy.signal import resample_poly

from isophone.cli import app
from isophone.ingest.encoders import embedder
from isophone.ingest.encoders.interface import Embedded, EncoderInfo
from isophone.synthesis import speak

sys.path.append(str(Path(__file__).parent / "encoders"))
from speed_inputs import samples_of

LANGUAGES = ("fi", "et", "sv", "de", "fr", "es", "it", "pl", "tr", "th")


class IdleEncoder:
    info = EncoderInfo("idle", "idle", ("first", "second"), 768)
    hardware = SimpleNamespace(device=SimpleNamespace(type="cpu"))

    def embed(self, waves: Sequence[np.ndarray]) -> Embedded:
        first, second = np.random.default_rng().random((2, len(waves), 768), np.float32)
        return Embedded({"first": first, "second": second}, first[:, :99])

    def close(self) -> None:
        pass


def by_pyav(files: list[Path]) -> None:
    for file in files:
        with av.open(file) as container:
            resampler = av.AudioResampler("flt", "mono", 16_000)
            frames = map(resampler.resample, chain(container.decode(audio=0), [None]))
            np.hstack([frame.to_ndarray() for frame in chain.from_iterable(frames)])


def by_pyav_and_soxr(files: list[Path]) -> None:
    for file in files:
        samples_of(str(file), 16_000)


def sentences(data: Path, folder: Path, count: int = 30_000) -> None:
    """Copies of Common Voice's sentences, each made a new file by a tag of its own."""
    originals = cycle(sorted(data.glob("speech/common_voice/*/*.mp3")))
    files = [folder / f"{number}.mp3" for number in range(count)]
    for file in files:
        file.write_bytes(next(originals).read_bytes() + f"TAG{file.stem}".encode().ljust(128))
    peers = []
    for decode in (by_pyav, by_pyav_and_soxr):
        started = time.perf_counter()
        with ProcessPoolExecutor() as pool:
            list(pool.map(decode, chunked(files, 100)))
        peers.append(time.perf_counter() - started)
        print(f"{decode.__name__}: {peers[-1]:.1f} s", flush=True)
    manifest = write_manifest(folder / "sentences.csv", (file.name for file in files))
    ingest(f"{count:,} new sentences", manifest, peers[0])


def write_corpus(folder: Path, n_files: int) -> list[str]:
    rng = np.random.default_rng(0)
    # Ingest rejects noise, so each file is the same syllable under a hiss of its own.
    speak("la", "es", folder / "la.wav")
    rate, syllable = wavfile.read(folder / "la.wav")
    syllable = resample_poly(syllable / 512, 8000, rate)[:1600]
    names = [f"{number // 1000}/{number}.wav" for number in range(n_files)]
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        with wave.open(str(folder / name), "wb") as file:
            file.setparams((1, 1, 8000, 0, "NONE", ""))
            file.writeframes((syllable + rng.uniform(127, 130, 1600)).astype(np.uint8).tobytes())
    return names


def write_long_recording(file: Path, hours: int) -> None:
    speak("Los niños jugaban en la plaza cuando empezó a llover.", "es", file)
    with wave.open(str(file)) as sentence:
        form, samples = sentence.getparams(), sentence.readframes(sentence.getnframes())
    with wave.open(str(file), "wb") as output:
        output.setparams(form)
        for _ in range(hours * 3600 * form.framerate // form.nframes):
            output.writeframes(samples)


def write_manifest(file: Path, names: Iterable[str]) -> Path:
    with file.open("w") as stream:
        stream.write("path,language,speaker\n")
        for row, name in enumerate(names):
            stream.write(f"{name},{LANGUAGES[row % len(LANGUAGES)]},speaker-{row % 5003}\n")
    return file


def ingest(title: str, manifest: Path, peer_s: float | None = None, *options: str) -> None:
    db = manifest.with_suffix(".duckdb")
    arguments = ["ingest", "audio", str(manifest), "--db", str(db), "--no-join-words", *options]
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, __file__, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{title} failed")
    ratio = f", {seconds / peer_s:.1f} times its peer" if peer_s else ""
    print(f"=> {title}: {seconds:.1f} s{ratio}, peak {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def main(data: str | None = None) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if data:
            sentences(Path(data), folder)
            return
        for hours in (1, 3):
            write_long_recording(folder / "long.wav", hours)
            ingest(
                f"one recording of {hours} h",
                write_manifest(folder / f"h{hours}.csv", ["long.wav"]),
            )
        names = write_corpus(folder, 100_000)
        ingest("10,000 new files", write_manifest(folder / "small.csv", names[:10_000]))
        ingest("100,000 new files", large := write_manifest(folder / "large.csv", names))
        started = time.perf_counter()
        for name in names:
            (folder / name).stat()
        ingest("100,000 unchanged files", large, time.perf_counter() - started)

        # Links under ten folder names make a million paths that all exist.
        for copy in range(10):
            (folder / f"copy{copy}").symlink_to(folder)
        paths = (f"copy{copy}/{name}" for copy in range(10) for name in names)
        huge = write_manifest(folder / "huge.csv", paths)
        started = time.perf_counter()
        with huge.open() as stream:
            sum(1 for _ in csv.DictReader(stream))
        peer_s = time.perf_counter() - started
        ingest("1,000,000 rows, sampled", huge, peer_s, "--max-clips-per-language", "100")
        absent = write_manifest(folder / "absent.csv", (names[0], *map(str, range(999_999))))
        ingest("1,000,000 rows, each looked up and accounted for", absent, peer_s)


if __name__ == "__main__":
    if sys.argv[1:2] == ["ingest"]:
        embedder._load = lambda *_: IdleEncoder()  # type: ignore[assignment]
        app()
    main(*sys.argv[1:])
