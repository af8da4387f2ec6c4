import platform
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gpu_check
import numpy as np
import pytest
import torch

from isophone.base.errors import IsophoneError
from isophone.ingest.encoders import load_encoder
from isophone.ingest.encoders.hardware import choose_hardware
from isophone.ingest.encoders.networks import ecapa, layers


@pytest.mark.parametrize(
    ("name", "message"), [("gpu", "not a device"), ("cuda:x", "not a device"), ("cuda:99", "sees")]
)
def test_a_bad_device_is_refused(name, message):
    with pytest.raises(IsophoneError, match=message):
        choose_hardware(name)


def test_auto_takes_a_gpu_in_half_precision(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert choose_hardware("auto")[:2] == (torch.device("cuda"), torch.float16)
    monkeypatch.setenv("ISOPHONE_FLOAT32", "1")
    assert choose_hardware("cuda:1")[:2] == (torch.device("cuda:1"), torch.float32)


@pytest.mark.parametrize(("has", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_cpu_uses_bfloat16_only_if_it_says_that_it_has_it(monkeypatch, has, dtype):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has}, raising=False)
    assert choose_hardware("cpu").dtype == dtype
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has, raising=False)
    assert choose_hardware("cpu").dtype == dtype
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert choose_hardware("cpu").dtype == torch.float32


@pytest.fixture
def unchecked_kernels():
    layers._onednn_works.cache_clear()
    yield
    layers._onednn_works.cache_clear()


@pytest.mark.parametrize("change", ["removed", "other arguments", "other result"])
def test_private_kernels_that_change_give_way_to_public_ones(
    monkeypatch, unchecked_kernels, change
):
    kernels = SimpleNamespace()
    if change != "removed":
        kernels._reorder_linear_weight = lambda matrix, _: matrix.to_mkldnn()
        kernels._linear_pointwise = lambda rows, weight, *_: rows @ weight.to_dense().T
    if change == "other arguments":
        kernels._linear_pointwise = lambda rows: rows
    monkeypatch.setattr(torch.ops, "mkldnn", kernels)
    monkeypatch.setattr(layers, "_onednn_is_faster", lambda: True)
    linear, rows = torch.nn.Linear(5, 3), torch.randn(4, 5)
    dense = layers.Dense(linear.weight, linear.bias, choose_hardware("cpu").in_float32())
    torch.testing.assert_close(dense(rows, then="relu"), linear(rows).relu())


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernels are for x86 alone")
def test_the_private_kernels_work_in_the_installed_torch():
    """If not, encoders still run, but more slowly than the benchmarks say."""
    assert layers._onednn_works(torch.float32)


def limit_memory(encoder, samples, error):
    """Make packs over `samples` fail. Returns a list that collects their sizes."""
    forward, refused = encoder.forward, []

    def limited(waves):
        if (size := sum(map(len, waves))) > samples:
            refused.append(size)
            raise error
        return forward(waves)

    encoder.forward = limited
    return refused


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("Tried to allocate 2.00 GiB"),
        RuntimeError("MPS backend out of memory"),
        RuntimeError("Invalid buffer size: 12.07 GB"),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes."),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes."),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
        MemoryError("std::bad_alloc"),
    ],
)
def test_packs_shrink_after_running_out_of_memory(checkpoints, waves, float32, error):
    encoder = load_encoder(str(checkpoints["mms"]))
    expected = encoder.embed(waves * 3).vectors["embedding"]
    refused = limit_memory(encoder, 40_000, error)
    np.testing.assert_allclose(encoder.embed(waves * 3).vectors["embedding"], expected, atol=1e-4)
    assert refused
    refused.clear()
    encoder.embed(waves * 3)
    assert not refused


def test_one_clip_too_large_for_memory_is_a_short_error(checkpoints, waves):
    encoder = load_encoder(str(checkpoints["mms"]))
    limit_memory(encoder, 20_000, torch.OutOfMemoryError("CUDA out of memory."))
    with pytest.raises(IsophoneError, match="too little free memory for random-mms"):
        encoder.embed(waves)


def test_other_faults_are_not_taken_for_lack_of_memory(checkpoints, waves):
    encoder = load_encoder(str(checkpoints["mms"]))
    refused = limit_memory(encoder, 0, RuntimeError("illegal instruction"))
    with pytest.raises(RuntimeError, match="illegal instruction"):
        encoder.embed(waves)
    assert len(refused) == 1


def test_the_gpu_check_runs_with_only_the_model_libraries(tmp_path):
    script = Path(gpu_check.__file__)
    absent = "isophone av dbt distributed duckdb pyarrow pyloudnorm more_itertools".split()  # noqa: SIM905
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); "
        f"sys.path.insert(0, {str(script.parent)!r}); import gpu_check; gpu_check.main()"
    )
    options = [
        "--device=cpu",
        "--encoders=ecapa",
        "--clips=2",
        "--seconds=0.3",
        "--stock-batches=1",
    ]
    command = [sys.executable, "-c", code, *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "| ecapa | ok |" in result.stdout


def test_the_gpu_check_fails_on_a_wrong_forward_pass(tmp_path, waves, monkeypatch):
    monkeypatch.setattr(ecapa, "DILATIONS", [1, 2, 3, 3, 1])
    assert not gpu_check.check("ecapa", tmp_path, choose_hardware("cpu"), waves[2:3], [1])
