"""What the functions with NumPy's names accept beyond arrays of one dtype, and what they give."""

import array
import ctypes

import numpy as np
import pytest
import torch
from support import assert_close, definite, random, slow_calls

import shoal

FUNCTIONS = {
    "det": 1, "slogdet": 1, "inv": 1, "cholesky": 1, "eigvalsh": 1, "eigh": 1, "svdvals": 1,
    "svd": 1, "qr": 1, "pinv": 1, "lstsq": 2, "solve": 2, "matmul": 2, "solve_triangular": 2,
}  # fmt: skip


def parts(result):
    return list(result) if isinstance(result, tuple) else [result]


def test_nested_lists_and_buffers_are_arrays():
    a = [[2, 0], (0, 4)]
    assert shoal.solve(a, [2, 2]).tolist() == [1, 0.5]
    assert shoal.solve(a, array.array("h", [2, 2])).tolist() == [1, 0.5]
    assert shoal.solve(a, range(2)).tolist() == [0, 0.25]
    assert shoal.det([a, a]).tolist() == [8, 8]
    assert shoal.det([[np.float32(3)]]).dtype == np.float32
    assert shoal.inv([np.array(row) for row in a]).tolist() == [[0.5, 0], [0, 0.25]]
    assert shoal.det([np.array([a, a])] * 3).shape == (3, 2)
    blocks = [(ctypes.c_double * n * n)(*map(tuple, 2 * np.eye(n))) for n in (1, 2)]
    assert shoal.det([*blocks, a]) == [2, 4, 8]


def test_an_array_that_has_only_dlpack_is_of_its_own_dtype(dtype, rng):
    class Bare:
        dtype = "of another library"

        def __dlpack__(self, **options):
            return a.__dlpack__(**options)

        def __dlpack_device__(self):
            return a.__dlpack_device__()

    a = definite(rng, (2, 3, 3), dtype) * (1j if dtype.kind == "c" else 1)
    assert_close(shoal.inv(Bare()), np.linalg.inv(a))
    assert_close(shoal.det(Bare()), np.linalg.det(a))
    assert_close(shoal.fuse(lambda x: x.conj())(Bare()), a.conj())


def test_a_product_of_integers_is_exact():
    a, out = np.array([[2**31 + 1]]), np.zeros((1, 1), int)
    assert shoal.matmul(a, a).tolist() == [[(2**31 + 1) ** 2]]
    assert shoal.matmul(a, a, out) is out
    assert out.item() == (2**31 + 1) ** 2
    assert shoal.matmul([[True, True]], [[True], [True]]).dtype == bool
    assert shoal.matmul(torch.tensor([1, 2]), torch.tensor([3, 4], dtype=torch.int8)) == 11


def test_a_subclass_comes_back():
    class Tagged(np.ndarray):
        pass

    a = np.eye(2).view(Tagged)
    for result in (
        shoal.inv(a),
        shoal.solve(np.eye(2), a),
        shoal.matmul(a, np.eye(2)),
        *shoal.qr(a),
    ):
        assert type(result) is Tagged


def test_tensors_are_converted_by_pytorch():
    a = torch.tensor([[2, 0], [0, 4]])
    x = shoal.solve(a, (1j * torch.ones(2)).conj())
    assert (x.dtype, x.tolist()) == (torch.complex128, [-0.5j, -0.25j])
    assert shoal.inv((1j * a).conj().imag).tolist() == [[-0.5, 0], [0, -0.25]]
    with torch.no_grad():
        assert shoal.pinv(torch.eye(2, requires_grad=True)).tolist() == [[1, 0], [0, 1]]


def test_an_input_is_converted_only_once_the_queue_has_written_it():
    with shoal.Queue("reference") as queue:
        slow_calls(queue, 3)
        narrow = shoal.matmul(np.eye(2, dtype="f"), np.full((2, 2), 3, "f"), queue=queue)
        wide = shoal.matmul(narrow, np.eye(2, dtype="D"), queue=queue)
        slow_calls(queue, 3)
        rows = [shoal.matmul(np.eye(2), row, queue=queue) for row in 2 * np.eye(2)]
        inverse = shoal.inv(rows, queue=queue)
        slow_calls(queue, 3)
        tensor = shoal.matmul(np.eye(1), torch.full((1, 1), 2j), queue=queue)
        square = shoal.matmul(tensor.mH, tensor, queue=queue)
        slow_calls(queue, 3)
        nested = shoal.inv([[shoal.det(4 * np.eye(1), queue=queue)]], queue=queue)
    assert (square.item(), nested.item()) == (4, 0.25)
    assert (wide.dtype, wide.tolist()) == ("D", [[3, 3], [3, 3]])
    assert inverse.tolist() == [[0.5, 0], [0, 0.5]]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_lists_out_and_queues_give_what_single_matrices_give(place, dtype, rng, name):
    function = getattr(shoal, name)
    blocks = place.put([definite(rng, (n, n), dtype) for n in (3, 0, 1, 3, 6)])

    def host(x):
        return np.asarray(x) if place.device is None else x.numpy()

    singles = [parts(function(*[block] * FUNCTIONS[name])) for block in blocks]
    outs = tuple(
        [place.put(np.full_like(host(x), 7)) for x in each] for each in zip(*singles, strict=True)
    )
    arguments = [blocks] * FUNCTIONS[name]
    with shoal.Queue(place.device or "cpu") as queue:
        queued = parts(function(*arguments, queue=queue))
    given = parts(function(*arguments, out=outs if len(outs) > 1 else outs[0]))
    assert all(x is y for x, y in zip(given, outs, strict=True))
    for results in (parts(function(*arguments)), queued, outs):
        for single, listed in zip(singles, zip(*results, strict=True), strict=True):
            for x, y in zip(single, listed, strict=True):
                assert_close(abs(host(y)) * 1.0, abs(host(x)) * 1.0)
    assert all(each == [] for each in parts(function(*[[]] * FUNCTIONS[name])))


def test_an_out_may_be_the_input_of_a_decomposition(place, rng):
    values = definite(rng, (5, 3, 3))
    a, w = place.put(values.copy()), place.put(np.zeros((5, 3)))
    shoal.eigh(a, out=(w, a))
    assert_close(values @ place.get(a), place.get(a) * place.get(w)[:, None])
    a = place.put(values.copy())
    assert_close(place.get(shoal.pinv(a, out=a)), np.linalg.inv(values))


@pytest.mark.parametrize("name", ["eigh", "eigvalsh", "svd", "svdvals", "pinv", "lstsq"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_an_item_that_is_not_finite_is_named_and_out_is_untouched(place, dtype, rng, name, bad):
    function, a = getattr(shoal, name), random(rng, (2, 3, 4, 4), dtype)
    arguments = [place.put(a)] * FUNCTIONS[name]
    outs = [place.put(np.full_like(place.get(x), 7)) for x in parts(function(*arguments))]
    a[1, 2, 3, 0] = bad
    with pytest.raises(np.linalg.LinAlgError, match=r"\[1, 2\] holds an infinity") as caught:
        function(*[place.put(a)] * FUNCTIONS[name], out=tuple(outs) if len(outs) > 1 else outs[0])
    assert caught.value.indices == [(1, 2)]
    assert all((place.get(x) == 7).all() for x in outs)


@pytest.mark.parametrize("order", [3, 40])
def test_check_finite_names_the_item_and_skips_what_is_never_read(place, dtype, order):
    good, out = np.tile(np.eye(order, dtype=dtype), (9, 1, 1)), np.full((9, order, order), 7, dtype)
    good[:, 0, 0] = np.finfo(dtype).max
    bad, placed = good.copy(), place.put(out)
    bad[4, 2, 1] = np.inf if dtype.kind == "f" else complex(0, np.nan)
    a, b = place.put(good), place.put(bad)
    for name, call in (
        ("a", lambda: shoal.solve_triangular(b, a, lower=True, unit_diagonal=True, out=placed)),
        ("b", lambda: shoal.solve_triangular(a, b, out=placed)),
        ("a", lambda: shoal.cho_factor(b, out=placed)),
        ("c", lambda: shoal.cho_solve((b, True), a, out=placed)),
        ("a", lambda: shoal.lu_factor(b, out=placed)),
        ("b", lambda: shoal.lu_solve(shoal.lu_factor(a), b, out=placed)),
        ("a", lambda: shoal.inv(b, check_finite=True, out=placed)),
    ):
        with pytest.raises(ValueError, match=rf"{name}\[4\] must not contain infs") as caught:
            call()
        assert not isinstance(caught.value, np.linalg.LinAlgError)
        assert (place.get(placed) == 7).all()
    assert np.isfinite(place.get(shoal.solve_triangular(b, a))).all()
    assert not np.isfinite(place.get(shoal.solve_triangular(a, b, check_finite=False))).all()


@pytest.mark.parametrize("count", [1, 5, 600])
def test_short_calls_and_long_ones_give_the_same_bits(dtype, rng, count):
    a, b = definite(rng, (count, 4, 4), dtype), random(rng, (count, 4, 6), dtype)[..., ::-2]
    for function, *arrays in (
        *(
            (f, x, y)
            for f in (shoal.matmul, shoal.solve)
            for x in (a, a[0])
            for y in (b, b[0], b[0, :, 0])
        ),
        (shoal.inv, a.swapaxes(1, 2)),
        (shoal.cholesky, a),
    ):
        result = function(*arrays)
        np.testing.assert_array_equal(result, function(*arrays, out=np.empty_like(result)))


def test_the_blas_names_take_the_letters_of_blas(rng):
    a, b = random(rng, (2, 3, 3), "D")
    words = shoal.trsm(a, b, side="right", uplo="upper", trans="C", diag="unit")
    for letters in ("RUCU", "rucu"):
        options = dict(zip(("side", "uplo", "trans", "diag"), letters, strict=True))
        assert (shoal.trsm(a, b, **options) == words).all()
    assert (shoal.trmm(a, b, side="L", uplo="L", diag="N") == shoal.trmm(a, b)).all()
