"""Random checkpoints and stock forward passes come from benchmarks/, which also times them."""

import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile
from speechbrain.utils.importutils import LazyModule

from isophone.ingest.spans import Clip, Span

sys.path.append(str(Path(__file__).parents[3] / "benchmarks" / "encoders"))

SMALL_WAV2VEC2 = {
    "conv_dim": [32] * 7,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
    "initializer_range": 0.15,
}


class Checkpoints(dict):
    """Folders of random weights by kind, each written when it is first asked for."""

    def __init__(self, root):
        self.root = root

    def __missing__(self, kind):
        import random_checkpoints as random

        small = SMALL_WAV2VEC2
        base = {"do_stable_layer_norm": False, "feat_extract_norm": "group", "conv_bias": False}
        whisper = {"d_model": 32, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "init_std": 0.1}
        whisper |= {"encoder_layers": 3, "decoder_layers": 2}
        write, settings = {
            "whisper": (random.write_whisper, whisper),
            "whisper-fast": (random.write_whisper, whisper),
            "whisper-v3": (
                random.write_whisper,
                whisper | {"num_mel_bins": 128, "vocab_size": 51866},
            ),
            "ecapa": (random.write_ecapa, {}),
            "epaca-tdnn": (random.write_ecapa, {"cosine_head": True}),
            "xls-r": (random.write_xls_r, small),
            "mms": (random.write_classifier, small),
            "wav2vec2-base": (
                random.write_classifier,
                small | base | {"use_weighted_layer_sum": True, "do_normalize": False},
            ),
        }[kind]
        name = "whisper-small-fast" if kind == "whisper-fast" else f"random-{kind}"
        self[kind] = write(self.root / name, **settings)
        return self[kind]


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return Checkpoints(tmp_path_factory.mktemp("checkpoints"))


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("ISOPHONE_FLOAT32", "1")


@pytest.fixture(scope="session")
def waves():
    """Unsorted and of awkward lengths, with the shortest clip there can be."""
    from random_checkpoints import synthetic_clips

    lengths = (12_345, 32_000, 1_600, 16_479)
    return [clip[:n] for clip, n in zip(synthetic_clips(4, 10), lengths, strict=True)]


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder of two languages, with six short recordings of each."""
    from sounds import chord

    folder = tmp_path_factory.mktemp("vowels")
    for number in range(12):
        wave = chord(number, 0.35 + 0.05 * number)
        file = folder / ("fin", "hun")[number % 2] / f"{number}.wav"
        file.parent.mkdir(exist_ok=True)
        wavfile.write(file, 16_000, (wave * 32_767).astype(np.int16))
    return folder


@pytest.fixture(scope="session")
def clips(corpus):
    return [Clip(file.stem, (Span(str(file)),)) for file in sorted(corpus.glob("*/*.wav"))]


# Hypothesis looks at every loaded module, which would set off SpeechBrain's lazy imports of
# optional packages.
for name, module in list(sys.modules.items()):
    if issubclass(type(module), LazyModule):
        del sys.modules[name]
