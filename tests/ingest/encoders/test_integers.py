"""Products in 8-bit integers, against the same products in float64."""

import platform

import pytest
import torch

from isophone.ingest.encoders import hardware
from isophone.ingest.encoders.networks import integers
from isophone.ingest.encoders.networks.layers import Packing

pytestmark = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86 CPU"
)


def multiplied(weight, rows, lengths):
    runs = Packing(lengths, torch.device("cpu")).runs(3)
    return integers.IntegerDense(weight, torch.ones(len(weight)))(rows, *runs)


def error(weight, rows):
    """As a share of how much the exact products vary from frame to frame."""
    exact = rows.double() @ weight.double().T + 1
    return (multiplied(weight, rows, [len(rows)]) - exact).norm() / (exact - exact.mean(0)).norm()


@pytest.fixture
def noise():
    generator = torch.Generator().manual_seed(0)
    return lambda *shape: torch.randn(shape, generator=generator)


def test_a_large_offset_or_an_outlying_channel_costs_no_precision(noise):
    weight, rows = noise(48, 128), noise(100, 128)
    assert 0.001 < error(weight, rows) < 0.015
    assert error(weight, rows + 100 * noise(128)) < 0.015
    sizes = torch.ones(128).index_fill(0, torch.tensor([5]), 40)
    assert error(weight / sizes, rows * sizes) < 0.02


def test_no_sum_overflows_when_every_number_is_at_its_limit(noise):
    """The rotation turns one channel of each block into 64 equal ones."""
    rows, weight = torch.zeros(64, 128), torch.zeros(8, 128)
    rows[:, ::64], weight[:, ::64] = noise(64, 1), noise(8, 1)
    assert error(weight, rows) < 0.015


def test_a_clip_takes_nothing_from_the_others_in_its_pack(noise):
    weight, rows = noise(48, 128), noise(100, 128)
    rows[:45] *= 1000
    alone = multiplied(weight, rows[45:], [55])
    torch.testing.assert_close(multiplied(weight, rows, [45, 55])[45:], alone, atol=1e-3, rtol=0)


def test_runs_are_even_and_a_clip_with_fewer_frames_has_one_for_each():
    starts, run_of_row = Packing([6, 2], torch.device("cpu")).runs(3)
    assert starts.tolist() == [0, 2, 4, 6, 7]
    assert run_of_row.tolist() == [0, 0, 1, 1, 2, 2, 3, 4]


def test_frames_that_never_change_are_multiplied_exactly(noise):
    weight = noise(48, 128)
    assert torch.equal(multiplied(weight, torch.zeros(40, 128), [40]), torch.ones(40, 48))


@pytest.mark.parametrize("change", [lambda products: products.clamp(max=1e5), lambda _: 1 / 0])
def test_a_kernel_that_has_changed_is_not_used(monkeypatch, change):
    works, product = integers.integers_work.__wrapped__, integers._product
    assert works()
    monkeypatch.setattr(integers, "_product", lambda *inputs: change(product(*inputs)))
    assert not works()


@pytest.mark.parametrize(
    ("capability", "instructions", "only_float32", "dtype", "has_integers"),
    [
        ("AVX2", [], "0", torch.float32, True),
        ("AVX2", [], "1", torch.float32, False),
        ("AVX512", [], "0", torch.float32, False),
        ("AVX512", ["avx512_vnni"], "0", torch.float32, True),
        ("AVX512", ["avx512_vnni", "avx512_bf16"], "0", torch.bfloat16, False),
        ("DEFAULT", [], "0", torch.float32, False),
    ],
)
def test_each_cpu_gets_its_fastest_products(
    monkeypatch, capability, instructions, only_float32, dtype, has_integers
):
    monkeypatch.setenv("ISOPHONE_FLOAT32", only_float32)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    monkeypatch.setattr(hardware, "_cpu_has", instructions.__contains__)
    chosen = hardware.choose_hardware("cpu")
    assert (chosen.dtype, chosen.has_integers) == (dtype, has_integers)
