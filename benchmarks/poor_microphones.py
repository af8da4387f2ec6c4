"""How much nearer five unrelated languages come when all are recorded badly.

    python benchmarks/poor_microphones.py DATA_FOLDER [ENCODER]

The faults are FFmpeg's filters and codecs, which the atlas did not learn from. The peer is the same
study with `ignore_microphones=false`.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import av

from isophone import Warehouse

LANGUAGES = ("fin", "tam", "tur", "vie", "yor")


class Recorder(NamedTuple):
    filters: str  # before the noise is added
    noise: str
    codec: str
    rate: int
    bit_rate: int | None
    suffix: str


RECORDERS = {
    "echo, a telephone band and noise": Recorder(
        "aecho=0.8:0.9:40|75|110:0.5|0.35|0.2,highpass=300,lowpass=3400",
        "color=pink:amplitude=0.07",
        "pcm_mulaw",
        8000,
        None,
        ".wav",
    ),
    "compression, hiss and AAC at 12 kbit/s": Recorder(
        "acompressor=threshold=0.02:ratio=12:makeup=4,equalizer=f=1500:t=o:w=1:g=9",
        "color=white:amplitude=0.02",
        "aac",
        16000,
        12000,
        ".m4a",
    ),
}


def record_again(source: Path, target: Path, recorder: Recorder, seed: int) -> None:
    with av.open(source) as original, av.open(target, "w") as copy:
        graph = av.filter.Graph()
        # One level for all recordings puts the noise equally far below each.
        steps = ["loudnorm=I=-23", "aresample=16000", *recorder.filters.split(",")]
        speech = [graph.add(*step.split("=", 1)) for step in steps]
        noise = graph.add("anoisesrc", f"{recorder.noise}:sample_rate=16000:seed={seed}")
        mix, entry = (
            graph.add("amix", "duration=first"),
            graph.add_abuffer(original.streams.audio[0]),
        )
        graph.link_nodes(entry, *speech, mix, graph.add("abuffersink"))
        noise.link_to(mix, input_idx=1)
        graph.configure()
        stream: Any = copy.add_stream(recorder.codec, recorder.rate, layout="mono")
        stream.bit_rate = recorder.bit_rate or 0
        for frame in (*original.decode(audio=0), None):
            entry.push(frame)
        try:
            while True:
                copy.mux(stream.encode(graph.pull()))
        except av.EOFError:
            copy.mux(stream.encode())


def copy_corpus(fleurs: Path, folder: Path, recorder: Recorder | None) -> Path:
    files = [file for language in LANGUAGES for file in sorted((fleurs / language).iterdir())]
    for seed, file in enumerate(files):
        target = folder / file.parent.name / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        if recorder:
            record_again(file, target.with_suffix(recorder.suffix), recorder, seed)
        else:
            shutil.copy(file, target)
    return folder


def mean_distance(warehouse: Warehouse, ignore_microphones: bool) -> float:
    warehouse.build(ignore_microphones=ignore_microphones, n_permutations=19, n_resamples=10)
    return warehouse.sql("select avg(lda_cosine) from language_distances")[0][0].as_py()


def main(data: str, encoder: str | None = None) -> None:
    for name, recorder in {"as recorded": None, **RECORDERS}.items():
        with TemporaryDirectory() as temporary:
            corpus = copy_corpus(Path(data, "speech/fleurs"), Path(temporary, "corpus"), recorder)
            warehouse = Warehouse(Path(temporary, "study.duckdb"))
            warehouse.ingest(corpus, encoder=encoder)
            default, peer = (mean_distance(warehouse, ignore) for ignore in (True, False))
            print(f"{name}: mean distance {default:.3f}, and {peer:.3f} without the whitening")


if __name__ == "__main__":
    main(*sys.argv[1:])
