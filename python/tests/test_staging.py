"""Arrays that are misaligned, or whose strides are no whole number of elements."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from support import assert_close, definite, random

import shoal


def field(x):
    """The values in a record array, behind half an element of something else."""
    records = np.zeros(x.shape, [("other", f"V{x.itemsize // 2}"), ("x", x.dtype)])
    records["x"] = x
    return records["x"]


def misaligned(x):
    view = np.zeros(x.nbytes + 1, "B")[1:].view(x.dtype).reshape(x.shape)
    view[...] = x
    return view


def reversed_field(x):
    return field(x[::-1].T).T[::-1]


@pytest.fixture(params=[field, misaligned, reversed_field])
def odd(request):
    return request.param


@pytest.mark.parametrize("queued", [False, True])
def test_every_routine_takes_them_as_inputs_and_as_out(odd, dtype, queued, rng):
    a, b, c = definite(rng, (2, 3, 3), dtype), *random(rng, (2, 2, 3, 3), dtype)
    lu, pivots = shoal.getrf(a)
    queue = shoal.Queue("cpu") if queued else None
    for routine, arrays, options in (
        *((each, (a, b), {"beta": 2}) for each in (shoal.gemm, shoal.hemm, shoal.syr2k)),
        *((each, (a, b), {}) for each in (shoal.trmm, shoal.solve_triangular, shoal.solve)),
        *((each, (a,), {}) for each in (shoal.herk, shoal.cholesky, shoal.potri, shoal.inv)),
        (shoal.potrs, (a, b), {}),
        (shoal.getrs, (lu, pivots, b), {}),
        (shoal.getri, (lu, pivots), {}),
    ):
        expected = routine(*arrays, out=c.copy(), **options)
        out, outs = odd(c), [*odd(c)]
        routine(*map(odd, arrays), out=out, queue=queue, **options)
        routine(*([*odd(x)] for x in arrays), out=outs, queue=queue, **options)
        queue and queue.sync()
        assert_close(out, expected)
        assert_close(np.array(outs), expected)


def test_the_other_fields_of_a_record_stay(rng):
    records = np.zeros(5, [("a", "complex128", (2, 2)), ("info", "int32"), ("tag", "int32")])
    a = definite(rng, (5, 2, 2), "complex128")
    a[3] = 0
    records["a"], records["info"], records["tag"] = a, -1, 7
    assert records["a"].strides[0] == 72
    shoal.potrf(records["a"], out=records["a"], info=records["info"])
    assert records["info"].tolist() == [0, 0, 0, 1, 0]
    assert (records["tag"] == 7).all()
    assert_close(np.tril(records["a"][:3]), np.linalg.cholesky(a[:3]))


def test_info_may_have_any_strides(place):
    table = place.put(np.full((2, 2), -1, "int32"))
    shoal.getrf(place.put(np.array([np.eye(2), np.zeros((2, 2))])), info=table[::-1, 1])
    assert place.get(table).tolist() == [[-1, 1], [-1, 0]]


def test_they_are_read_and_written_in_the_order_of_the_queue(odd):
    x = odd(np.eye(2))
    with shoal.Queue("cpu") as queue:
        for _ in range(10):
            shoal.gemm(np.eye(2), x, alpha=2, out=x, queue=queue)
    assert_close(x, 1024 * np.eye(2))


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_they_are_copied_to_and_from_a_device(odd, device, rng):
    x, out = random(rng, (3, 4)), odd(np.zeros((2, 3, 4)))
    with shoal.Queue(device) as queue:
        there = shoal.to_device(np.broadcast_to(odd(x), (2, 3, 4)), queue=queue)
        shoal.copy(there, out=out, queue=queue)
    assert (out == x).all()
    assert (shoal.copy(there[0, 0], out=out) == x[0]).all()


def test_a_bad_item_leaves_out_untouched(odd):
    out = odd(np.full((2, 2, 2), 7.0))
    with pytest.raises(shoal.LinAlgError):
        shoal.inv(np.array([np.eye(2), np.zeros((2, 2))]), out=out)
    assert (out == 7).all()


def test_an_out_that_overlaps_is_refused_where_it_lies(odd):
    a, out = np.eye(2), odd(np.zeros((2, 2)))
    with pytest.raises(ValueError, match=r"out\[0\] overlaps out\[1\]"):
        shoal.inv([a, a], out=[out, out])
    for strides in ((0, 12), (12, 12), (12, 4)):
        with pytest.raises(ValueError, match="out overlaps itself"):
            shoal.copy(a, out=as_strided(field(np.zeros(9)), (2, 2), strides))
