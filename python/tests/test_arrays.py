"""shoal.Array, and the exchange of arrays with other libraries."""

import array
import ctypes
import gc
import sys
import types

import numpy as np
import pytest
import torch
from support import assert_close, random, regular

import shoal


class OnlyDLPack:
    def __init__(self, x):
        self.x = x

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.x.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.x.__dlpack__(stream=stream)


@pytest.mark.parametrize(
    "wrap", [memoryview, OnlyDLPack, OldDLPack, torch.from_numpy, shoal.from_dlpack]
)
def test_each_kind_of_array_is_used_where_it_lies(wrap, dtype, rng):
    a, out = regular(rng, (4, 3, 3), dtype)[::2], np.zeros((3, 3, 2), dtype).T
    shoal.inv(wrap(a), out=wrap(out))
    assert_close(out, np.linalg.inv(a))
    assert np.shares_memory(np.asarray(shoal.from_dlpack(wrap(a))), a)


def test_the_buffers_of_the_standard_library():
    matrix = ((ctypes.c_double * 2) * 2)((1, 2), (3, 4))
    assert shoal.matmul(matrix, array.array("d", [1, 10])).tolist() == [21, 43]


def test_read_only_passes_through_dlpack():
    x = np.broadcast_to(np.eye(2), (3, 2, 2))
    assert_close(shoal.inv(OnlyDLPack(x)), x)
    with pytest.raises(ValueError, match="read-only"):
        shoal.inv(x, out=OnlyDLPack(x))
    assert not np.from_dlpack(shoal.from_dlpack(x)).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        shoal.from_dlpack(x).__dlpack__()


def test_tensors_give_tensors(rng):
    a = torch.from_numpy(regular(rng, (2, 3, 3), "complex64"))
    torch.testing.assert_close(shoal.inv(a), torch.linalg.inv(a))
    torch.testing.assert_close(shoal.inv([a[0], a[1, :2, :2]])[1], torch.linalg.inv(a[1, :2, :2]))
    assert shoal.getrf(a)[1].dtype == torch.int32


def test_cupy_allocates_on_the_device_of_the_argument(monkeypatch):
    entered = []

    class Current:
        def __enter__(self):
            entered.append(True)

        def __exit__(self, *_):
            entered.pop()

    class StandIn(OnlyDLPack):
        device = Current()

    def empty(shape, dtype):
        assert entered
        return StandIn(np.empty(shape, dtype))

    monkeypatch.setitem(sys.modules, "cupy", types.SimpleNamespace(ndarray=StandIn, empty=empty))
    assert shoal.inv(StandIn(np.eye(2) / 2)).x.tolist() == [[2, 0], [0, 2]]


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_indexing_gives_numpys_views(device, rng):
    x = random(rng, (3, 4, 5))
    placed = shoal.to_device(x, device)
    s = np.s_
    for key in (
        1,
        -1,
        s[::-1],
        s[..., 2],
        s[None, 1:, ..., ::-2],
        s[1, 2, 3, ...],
        s[5:],
        s[:, 3:0:-1, None],
        (),
    ):
        view = placed[key]
        assert (view.shape, view.ndim, view.size, view.dtype) == (
            x[key].shape,
            x[key].ndim,
            x[key].size,
            x.dtype,
        )
        np.testing.assert_array_equal(view.numpy(), x[key])
    assert placed.mT[::-1].strides == x.mT[::-1].strides
    assert len(list(placed)) == len(placed) == 3
    for key in (3, -4, (0, 0, 0, 0), (..., ...), 2**70):
        with pytest.raises(IndexError):
            placed[key]
    for key in ([0], True, 0.5):
        with pytest.raises(TypeError):
            placed[key]


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_one_element_converts_to_a_number(device):
    spells_1234 = np.frombuffer(b"1234", "float32")
    for values in (spells_1234, np.array([-2.5]), np.int32([0]), np.complex64([1 + 2j])):
        placed, expected = shoal.to_device(values, device), values.item()
        for x in (placed, placed[0], placed[None]):
            assert (x.item(), complex(x), bool(x)) == (expected, expected, bool(expected))
            if isinstance(expected, complex):
                with pytest.raises(TypeError):
                    float(x)
            else:
                assert (float(x), int(x)) == (expected, int(expected))
    assert (
        shoal.gemm(np.eye(1), np.eye(1), alpha=shoal.to_device(spells_1234, device)) == spells_1234
    )


def test_a_strided_copy_keeps_every_bit_of_an_integer(rng):
    x = rng.integers(-(2**31), 2**31, (64, 64), np.int32)
    x[0, :3] = 1, -1, 0x7F800001
    np.testing.assert_array_equal(shoal.to_device(x.T, "sim")[::-1].numpy(), x.T[::-1])


def test_copy_broadcasts_crosses_devices_and_allows_overlap():
    x = shoal.zeros((2, 3), device="sim:1")
    shoal.copy(shoal.to_device(np.arange(3.0), "sim:0"), out=x)
    shoal.copy(x[:, :2], out=x[:, 1:])
    assert shoal.copy(x, out=np.empty((2, 3))).tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize("view_of", [np.asarray, np.from_dlpack, memoryview, torch.from_dlpack])
def test_an_exported_view_shares_the_memory_and_keeps_it(view_of):
    in_use = shoal.Device.host().memory()["in_use"]
    x = shoal.zeros((2, 3), device="cpu")
    view = view_of(x.mT)
    view[2, 1] = 5
    assert x.numpy()[1, 2] == 5
    del x
    assert shoal.Device.host().memory()["in_use"] > in_use
    del view
    gc.collect()
    assert shoal.Device.host().memory()["in_use"] <= in_use


def test_device_memory_reaches_the_host_only_when_a_copy_is_asked_for():
    x = shoal.to_device(np.eye(2), "sim")
    with pytest.raises(TypeError, match=r"numpy\(\)"):
        np.asarray(x)
    for options in ({}, {"dl_device": (1, 0), "copy": False}, {"dl_device": (2, 0)}):
        with pytest.raises(BufferError):
            x.__dlpack__(**options)
    assert_close(np.from_dlpack(x, device="cpu"), np.eye(2))
    with_stream = types.SimpleNamespace(
        __dlpack__=lambda **_: x.__dlpack__(stream=1, dl_device=(1, 0), max_version=(1, 0))
    )
    assert_close(np.from_dlpack(with_stream), np.eye(2))
    y = shoal.zeros(2, device="cpu")
    assert not np.shares_memory(np.from_dlpack(y, copy=True), np.asarray(y))
    assert not np.shares_memory(np.array(y), np.asarray(y))


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_the_operator_multiplies(device, rng):
    x = random(rng, (3, 4, 4))
    a = same = shoal.to_device(x, device)
    assert_close((a @ a[0, 0]).numpy(), x @ x[0, 0])
    a @= a.mT
    assert a is same
    assert_close(a.numpy(), x @ x.mT)
    if device == "cpu":
        assert_close((x @ a).numpy(), x @ (x @ x.mT))


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_reshape_is_a_view_where_numpys_is(device, rng):
    x = random(rng, (4, 6, 2))
    s = np.s_
    for key in (
        s[:],
        s[::2],
        s[:, ::2],
        s[:, :3],
        s[..., 0],
        s[::-1, ::-1, ::-1],
        s[1, None, :, :1],
    ):
        size = x[key].size
        for shape in (-1, (2, -1), (-1, 2), (1, 3, 1, -1), (size // 6, 2, 3), (size // 6, 3, 2)):
            own, placed = x.copy(), shoal.to_device(x, device)
            expected, result = own[key].reshape(shape), placed[key].reshape(shape)
            assert_close(result.numpy(), expected)
            result[...] = expected[...] = 0
            assert_close(placed.numpy(), own)
    assert shoal.zeros((0, 3), device=device).reshape(3, 0, 2).shape == (3, 0, 2)
    for shape in ((5, -1), (-1, -1), (7,)):
        with pytest.raises(ValueError, match="shape"):
            shoal.to_device(x, device).reshape(shape)


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_assignment_broadcasts_and_converts(device, dtype):
    x = np.zeros((3, 4), dtype)
    placed = shoal.to_device(x, device)
    for key, value in ((0, 1), (np.s_[:, 1], [2, 3, 4]), (np.s_[1:, ::-2], np.ones((1, 1, 2)) / 4)):
        x[key] = placed[key] = value
    x[1:], placed[1:] = x[:-1], placed[:-1]
    x[0], placed[0] = 5, shoal.to_device(np.full(4, 5.0), device)
    assert_close(placed.numpy(), x)
    for error, value in ((ValueError, [1, 2]), (TypeError, "1"), (TypeError, None)):
        with pytest.raises(error):
            placed[0] = value
    integers = shoal.zeros(2, "int32", device=device)
    integers[0] = 7
    for error, value in ((OverflowError, 2**40), (TypeError, 0.5), (TypeError, 1j)):
        with pytest.raises(error):
            integers[1] = value
    assert integers.numpy().tolist() == [7, 0]


def test_repr_shows_the_elements_as_numpy_does():
    small = shoal.to_device(np.eye(2, dtype="f"), "sim")
    assert repr(small) == (
        "shoal.Array([[1., 0.],\n"
        "             [0., 1.]], shape=(2, 2), dtype=float32, device='sim:0')"
    )
    x = np.arange(9 * 7 * 300.0).reshape(9, 7, 300)
    assert np.array2string(x, separator=", ", prefix="shoal.Array(") in repr(
        shoal.to_device(x, "sim")
    )
    assert "shape=(3,)" in repr(shoal.empty(3, device="sim"))
