"""Each forward pass against its own library's, which is given one clip at a time."""

import csv
import os
import re
import shutil
from functools import partial

import numpy as np
import pytest
import stock_encoders as stock
import torch
from safetensors.torch import load_file, save_file
from torch.nn.attention import varlen
from torch.utils._python_dispatch import TorchDispatchMode

from isophone.ingest.audio.waves import load_clips
from isophone.ingest.encoders import CATALOGUE, DEFAULT_ENCODER, load_encoder
from isophone.ingest.encoders.catalogue import FINGERPRINTS, locate
from isophone.ingest.encoders.hardware import Hardware
from isophone.ingest.encoders.networks import attention, layers
from isophone.ingest.encoders.networks.loading import load
from isophone.ingest.encoders.pauses import with_short_pauses
from isophone.ingest.spans import Clip, Span

STOCK = {
    "whisper": stock.StockWhisper,
    "whisper-fast": partial(stock.StockFastWhisper, shorten=with_short_pauses),
    "whisper-v3": stock.StockWhisper,
    "ecapa": stock.StockEcapa,
    "epaca-tdnn": stock.StockEcapa,
    "xls-r": stock.StockXlsR,
    "mms": stock.StockClassifier,
    "wav2vec2-base": stock.StockClassifier,
}


def on_cpu(spec, dtype, threads=1):
    return load(locate(str(spec)), Hardware(torch.device("cpu"), dtype, threads))


def references(model, waves):
    clips = [model.reference(wave) for wave in waves]
    return {name: np.stack([clip[name] for clip in clips]) for name in clips[0]}


def assert_exact(embedded, expected):
    found = embedded.vectors | {"probabilities": embedded.probabilities}
    assert found.keys() == expected.keys()
    for name, rows in expected.items():
        assert found[name].dtype == np.float32
        np.testing.assert_allclose(found[name], rows, rtol=0, atol=1e-4 * abs(rows).max())


def assert_close(embedded, expected):
    for name, rows in embedded.vectors.items():
        assert stock.cosines(rows, expected[name]).min() >= 0.999


@pytest.fixture(scope="module", params=STOCK)
def case(request, checkpoints, waves):
    folder = checkpoints[request.param]
    expected = references(STOCK[request.param](folder), waves)
    # Otherwise the comparisons would pass with the rows in any order.
    assert all(np.ptp(rows, axis=0).max() > 0.01 * abs(rows).max() for rows in expected.values())
    return folder, expected


def test_a_vector_is_the_librarys_own_in_any_batch(case, waves):
    folder, expected = case
    encoder = on_cpu(folder, torch.float32, threads=2)
    for batch in ([0, 1, 2, 3], [2], [3, 1]):
        embedded = encoder.embed([waves[n] for n in batch])
        assert_exact(embedded, {name: rows[batch] for name, rows in expected.items()})
    encoder.pack_samples = 1
    embedded = encoder.embed(waves)
    assert_exact(embedded, expected)
    assert embedded.vectors[encoder.info.vector_names[0]].shape[1] == encoder.info.dimensions
    assert embedded.probabilities.shape[1] == len(encoder.info.labels)


def test_the_kernels_of_other_cpus_give_the_same(case, waves, monkeypatch):
    folder, expected = case
    here = layers._onednn_is_faster()
    monkeypatch.setattr(layers, "_onednn_is_faster", lambda: not here)
    assert_exact(on_cpu(folder, torch.float32).embed(waves), expected)


@pytest.mark.parametrize(("threads", "sizes"), [(1, [5, 5, 2]), (2, [3, 3, 3, 3]), (6, [2] * 6)])
def test_a_minute_of_speech_keeps_every_core_busy(checkpoints, threads, sizes):
    encoder = on_cpu(checkpoints["whisper"], torch.float32, threads)
    assert list(map(len, encoder._packs([np.zeros(5 * 16_000)] * 12))) == sizes


def test_bfloat16_stays_close(case, waves):
    folder, expected = case
    assert_close(on_cpu(folder, torch.bfloat16).embed(waves), expected)


def test_a_large_key_bias_costs_no_precision(checkpoints, waves, tmp_path):
    """Trained wav2vec2 models have them; random ones do not."""
    expected = references(stock.StockClassifier(checkpoints["mms"]), waves)
    folder = shutil.copytree(checkpoints["mms"], tmp_path / "drifted")
    tensors = load_file(checkpoints["mms"] / "model.safetensors")
    drifted = {key: 1e4 * bias for key, bias in tensors.items() if key.endswith("k_proj.bias")}
    save_file(tensors | drifted, folder / "model.safetensors")
    assert_close(load_encoder(str(folder)).embed(waves), expected)


def test_the_gpus_kernels_and_precision_give_the_same_on_a_cpu(case, waves, monkeypatch):
    folder, expected = case
    monkeypatch.setattr(layers, "_onednn_works", lambda _: False)
    monkeypatch.setattr(attention, "attend_on_cpu", lambda *a: attention.attend_padded(*a[:2]))
    assert_exact(on_cpu(folder, torch.float32).embed(waves), expected)
    short = {name: rows[[2, 0]] for name, rows in expected.items()}
    assert_close(on_cpu(folder, torch.float16).embed([waves[2], waves[0]]), short)


def test_another_device_gets_all_tensors_and_no_layer_mixes_precisions(case, waves):
    """Apple GPUs abort on a layer whose input and weights differ in precision."""
    folder, expected = case
    encoder = load(locate(str(folder)), Hardware(torch.device("meta"), torch.float16))

    class OneDevice(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            leaves = torch.utils._pytree.tree_leaves((args, kwargs))
            devices = {leaf.device for leaf in leaves if isinstance(leaf, torch.Tensor)}
            assert len(devices) <= 1, function
            if re.search("norm|linear|conv|matmul|einsum|attention", function.__name__):
                floats = [x for x in leaves if torch.is_tensor(x) and x.is_floating_point()]
                assert len({leaf.dtype for leaf in floats}) == 1, function
            return function(*args, **(kwargs or {}))

    with OneDevice():
        outputs = encoder.forward(waves)
    assert all(rows.is_meta for rows in outputs)
    assert [rows.shape for rows in outputs] == [rows.shape for rows in expected.values()]


@pytest.mark.parametrize("has_flash", [False, True])
def test_a_gpus_calls_do_not_grow_with_the_clips_of_a_pack(case, waves, monkeypatch, has_flash):
    monkeypatch.setattr(attention, "flash_works", lambda *_: has_flash)
    encoder = load(locate(str(case[0])), Hardware(torch.device("meta"), torch.float16))

    class Counting(TorchDispatchMode):
        calls = 0

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            self.calls += 1
            return function(*args, **(kwargs or {}))

    def calls_for(pack):
        with Counting() as counter:
            encoder.forward(pack)
        return counter.calls

    assert calls_for(waves) == calls_for(waves * 40) > 0


def test_flash_attention_is_told_each_clips_rows(checkpoints, waves, monkeypatch):
    """Its kernel needs a GPU, so here the kernel's definition stands in for it."""

    def by_definition(query, key, value, query_bounds, key_bounds, longest_query, longest_key):
        assert query_bounds.dtype == torch.int32 and query_bounds.equal(key_bounds)
        assert longest_query == longest_key == query_bounds.diff().max()
        parts = (rows.split(query_bounds.diff().tolist()) for rows in (query, key, value))
        weights = [
            (torch.einsum("qhw,khw->hqk", q, k).div(q.shape[2] ** 0.5).softmax(2), v)
            for q, k, v in zip(*parts, strict=True)
        ]
        return torch.cat([torch.einsum("hqk,khw->qhw", *pair) for pair in weights])

    monkeypatch.setattr(varlen, "varlen_attn", by_definition)
    monkeypatch.setattr(attention, "attend_on_cpu", lambda *a: attention.attend_in_flash(*a[:2]))
    expected = references(stock.StockWhisper(checkpoints["whisper"]), waves)
    assert_exact(on_cpu(checkpoints["whisper"], torch.float32).embed(waves), expected)


def test_padding_changes_speechbrains_ecapa_but_not_ours(checkpoints, waves):
    two_seconds = waves[1]
    batch = [two_seconds, np.tile(waves[3], 4)[:64_000]]
    model = stock.StockEcapa(checkpoints["ecapa"])
    alone = model.reference(two_seconds)["embedding"]

    def change(vector):
        return np.linalg.norm(vector - alone) / np.linalg.norm(alone)

    assert change(model.batch(batch)["embedding"][0].numpy()) > 1e-3
    ours = on_cpu(checkpoints["ecapa"], torch.float32).embed(batch)
    assert change(ours.vectors["embedding"][0]) < 1e-5


def test_a_full_window_is_exactly_stock_whisper(checkpoints, waves):
    model = stock.StockWhisper(checkpoints["whisper"])
    long = [np.resize(waves[1], samples) for samples in (480_000, 470_000)]
    embedded = on_cpu(checkpoints["whisper"], torch.float32).embed(long)
    assert_exact(embedded, references(model, long))
    detected = model.batch(long)["token"].tolist()
    assert [model.tokens[n] for n in embedded.probabilities.argmax(1)] == detected


@pytest.fixture(scope="module")
def speech(data):
    """A sentence each of German, Spanish and Japanese."""
    folder = data / "speech" / "common_voice"
    with (folder / "manifest.csv").open() as stream:
        files = {row["language"]: str(folder / row["path"]) for row in csv.DictReader(stream)}
    return load_clips([Clip(code, (Span(files[code]),)) for code in ("deu", "spa", "jpn")])


def test_the_default_encoder_on_real_speech(speech):
    model = stock.StockFastWhisper("openai/whisper-small", shorten=with_short_pauses)
    encoder = load_encoder(DEFAULT_ENCODER)
    embedded = encoder.embed(speech)
    assert_close(embedded, references(model, speech))
    assert [encoder.info.labels[n] for n in embedded.probabilities.argmax(1)] == ["de", "es", "ja"]
    assert (
        encoder.info.fingerprint == FINGERPRINTS[DEFAULT_ENCODER] != FINGERPRINTS["whisper-small"]
    )


def test_published_whisper_on_real_speech(speech):
    expected = references(stock.StockWhisper("openai/whisper-base"), speech)
    assert_exact(on_cpu("whisper-base", torch.float32).embed(speech), expected)
    encoder = load_encoder("whisper-base")
    embedded = encoder.embed(speech)
    assert_close(embedded, expected)
    assert [encoder.info.labels[n] for n in embedded.probabilities.argmax(1)] == ["de", "es", "ja"]
    # The atlas, and every warehouse made so far, holds vectors under this fingerprint.
    assert encoder.info.fingerprint == "e4ec0462a58aa1406b5f70a7ce60b9eb"


@pytest.mark.parametrize("name", os.environ.get("ISOPHONE_TEST_ENCODERS", "whisper-tiny").split())
def test_published_weights_recognise_real_speech(name, speech):
    """Opt in to larger downloads with, say, ISOPHONE_TEST_ENCODERS="ecapa xls-r mms-lid-126"."""
    (entry,) = (entry for entry in CATALOGUE if entry.name == name)
    exact = on_cpu(name, torch.float32).embed(speech)
    encoder = load_encoder(name)
    embedded, info = encoder.embed(speech), encoder.info
    assert (info.dimensions, len(info.labels)) == (entry.dimensions, entry.languages)
    assert_close(embedded, exact.vectors)
    codes = [info.labels[n].partition(":")[0] for n in embedded.probabilities.argmax(1)]
    assert codes in (["de", "es", "ja"], ["deu", "spa", "jpn"])
