"""Half precision is kept only where it gives the vectors of float32."""

import shutil
from concurrent.futures import CancelledError
from contextlib import closing

import numpy as np
import pytest
import random_checkpoints
import stock_encoders as stock
import torch

from isophone.ingest.encoders import hardware, precision
from isophone.ingest.encoders.catalogue import locate
from isophone.ingest.encoders.embedder import LocalEmbedder
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks import layers
from isophone.ingest.encoders.networks.loading import load


@pytest.fixture(autouse=True)
def half_precision_on_any_cpu(monkeypatch):
    monkeypatch.setattr(layers, "_onednn_works", lambda _: False)


@pytest.fixture
def loads(monkeypatch):
    """The precision of each model that is loaded."""
    dtypes = []
    monkeypatch.setattr(precision, "load", lambda *a: dtypes.append(a[1].dtype) or load(*a))
    return dtypes


def on_cpu(dtype):
    return Hardware(torch.device("cpu"), dtype)


def least_cosine(encoder, folder, waves):
    model = stock.StockXlsR(folder)
    expected = np.stack([model.reference(wave)["embedding"] for wave in waves])
    return stock.cosines(encoder.embed(waves).vectors["embedding"], expected).min()


def with_a_magnifying_head(folder, waves):
    """Batch norms fitted to clips that hardly differ."""
    model = stock.StockXlsR(folder)
    noise = np.random.default_rng(0).normal(0, 1e-4, (8, len(waves[0]))).astype(np.float32)
    random_checkpoints.fit_batch_norms(model, model.top[1], list(waves[0] + noise))
    torch.save(model.top.state_dict(), folder / "model.ckpt")


def with_large_activations(folder, _):
    tensors = torch.load(folder / "wav2vec2.ckpt")
    tensors["model.feature_projection.projection.weight"] *= 1e5
    torch.save(tensors, folder / "wav2vec2.ckpt")


@pytest.mark.parametrize(
    ("dtype", "spoil"),
    [(torch.bfloat16, with_a_magnifying_head), (torch.float16, with_large_activations)],
)
def test_weights_that_rounding_upsets_run_in_float32(
    checkpoints, waves, tmp_path, monkeypatch, capsys, dtype, spoil
):
    folder = shutil.copytree(checkpoints["xls-r"], tmp_path / "touchy")
    spoil(folder, waves)
    source = locate(str(folder))
    assert not least_cosine(load(source, on_cpu(dtype)), folder, waves) >= 0.999

    monkeypatch.setattr(hardware, "choose_hardware", lambda *_: on_cpu(dtype))
    with closing(LocalEmbedder(source, "cpu")) as embedder:
        assert least_cosine(embedder.encoder, folder, waves) >= 0.99999
    assert "vectors of touchy. Using float32" in capsys.readouterr().err


def test_other_weights_are_tried_once_and_keep_half_precision(checkpoints, waves, loads, capsys):
    encoder = precision.PrecisionCheckedEncoder(
        locate(str(checkpoints["xls-r"])), on_cpu(torch.bfloat16)
    )
    for _ in range(2):
        assert 0.999 <= least_cosine(encoder, checkpoints["xls-r"], waves) < 1 - 1e-7
    assert loads == [torch.bfloat16, torch.float32]
    assert len(encoder._loaded) == 1, "the float32 copy is still in memory"
    assert not capsys.readouterr().err


@pytest.mark.parametrize("measured", [True, False])
def test_measured_weights_and_float32_need_no_trial(checkpoints, waves, loads, measured):
    spec, dtype = ("whisper-base", torch.bfloat16)
    if not measured:
        spec, dtype = str(checkpoints["xls-r"]), torch.float32
    precision.PrecisionCheckedEncoder(locate(spec), on_cpu(dtype)).embed(waves[2:3])
    assert loads == [dtype]


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_weights_measured_on_a_cpu_still_get_a_trial_on_a_gpu(
    checkpoints, waves, monkeypatch, device
):
    asked = []

    def load_on_cpu(_, wanted):
        asked.append((wanted.device.type, wanted.dtype))
        return load(locate(str(checkpoints["whisper"])), on_cpu(torch.float32))

    monkeypatch.setattr(precision, "load", load_on_cpu)
    gpu = Hardware(torch.device(device), torch.float16)
    precision.PrecisionCheckedEncoder(locate("whisper-base"), gpu).embed(waves[2:3])
    assert asked == [(device, torch.float16), ("cpu", torch.float32)]


def test_ctrl_c_while_the_float32_copy_loads_ends_the_trial(checkpoints, waves, monkeypatch):
    encoder = precision.PrecisionCheckedEncoder(
        locate(str(checkpoints["xls-r"])), on_cpu(torch.bfloat16)
    )
    monkeypatch.setattr(precision, "load", lambda *a: encoder.close() or load(*a))
    with pytest.raises(CancelledError):
        encoder.embed(waves)
